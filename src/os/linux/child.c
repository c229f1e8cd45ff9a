/*
 * The child is held on a socket pair. The child sends its usage once it is waiting, and a byte
 * releases it. It then answers with the errno of its exec, or with nothing when the exec closes its
 * end. Capabilities that hwtop has from its file need no dropping: an exec works them out afresh
 * from the new file.
 */
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/linux/self.h"

#define LAST_STANDARD_SIGNAL 31 /* hwtop leaves the real-time ones alone */
#define STATUS_NOT_RUN 127
#define STATUS_SIGNALLED 128

static sigset_t first_blocked, first_ignored;

/* Before main, which blocks and handles signals long before it starts a command. */
__attribute__((constructor)) static void remember_signals(void)
{
    struct sigaction action;

    sigprocmask(SIG_SETMASK, NULL, &first_blocked);
    for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&first_ignored, number);
}

static void restore_signals(void)
{
    for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++)
        signal(number, sigismember(&first_ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &first_blocked, NULL);
}

/*
 * By way of copies, since one of fds may stand where another must go. hwtop's own descriptors close
 * on exec; its caller's stay open, for a jobserver or a process substitution.
 */
static void arrange_descriptors(const int fds[3])
{
    int copies[3];

    for (int fd = 0; fd < 3; fd++)
        copies[fd] = fds[fd] == fd ? fd : fcntl(fds[fd], F_DUPFD_CLOEXEC, 3);
    for (int fd = 0; fd < 3; fd++)
        if (copies[fd] != fd && dup2(copies[fd], fd) < 0)
            close(fd);
}

static _Noreturn void become_command(char *const *argv, const int fds[3], const int ends[2])
{
    struct rusage usage;
    char go;

    close(ends[0]);
    restore_signals();
    arrange_descriptors(fds);
    os_restore_descriptor_limit();
    getrusage(RUSAGE_SELF, &usage);
    send(ends[1], &usage, sizeof usage, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(ends[1], &go, 1)) == 1) {
        execvp(argv[0], argv);
        send(ends[1], &errno, sizeof errno, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_RUN);
}

int os_child_start(struct os_child *child, char *const *argv, const int fds[3])
{
    struct rusage held = {0};
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -errno;
    if (sigismember(&first_ignored, SIGCHLD))
        signal(SIGCHLD, SIG_DFL); /* or the kernel would throw the status away */

    pid_t pid = fork();
    int status = pid < 0 ? -errno : 0;

    if (pid == 0)
        become_command(argv, fds, ends);
    close(ends[1]);
    TEMP_FAILURE_RETRY(read(ends[0], &held, sizeof held));
    if (status == 0)
        *child = (struct os_child){
            .state = CHILD_HELD, .pid = pid, .socket = ends[0], .held_usage = held};
    else
        close(ends[0]);
    return status;
}

static void stop_holding(struct os_child *child)
{
    close(child->socket);
    child->state = CHILD_RUNNING;
}

int os_child_release(struct os_child *child)
{
    int refusal = 0;

    if (send(child->socket, "", 1, MSG_NOSIGNAL) < 0 ||
        TEMP_FAILURE_RETRY(read(child->socket, &refusal, sizeof refusal)) < 0)
        refusal = errno;
    stop_holding(child);
    return -refusal;
}

void os_child_signal(const struct os_child *child, int signal)
{
    if (child->state == CHILD_HELD || child->state == CHILD_RUNNING)
        kill(child->pid, signal);
}

int os_child_reap(struct os_child *child, bool block)
{
    int status;

    if (child->state == CHILD_NONE || child->state == CHILD_REAPED)
        return child->state == CHILD_NONE ? -ECHILD : child->status;
    if (child->state == CHILD_HELD && !block)
        return -EAGAIN;
    if (child->state == CHILD_HELD)
        stop_holding(child);

    long reaped =
        TEMP_FAILURE_RETRY(wait4(child->pid, &status, block ? 0 : WNOHANG, &child->usage));
    if (reaped <= 0)
        return reaped == 0 ? -EAGAIN : -errno;
    child->state = CHILD_REAPED;
    child->status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    return child->status;
}
