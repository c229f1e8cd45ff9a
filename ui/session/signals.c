#include "session/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE 2   /* seconds; timeout(1) sends every signal twice in a row */
#define BY_KEYS 0x80 /* joins the number of a signal in the byte that tells of it */

static int pipe_ends[2] = {-1, -1};
static bool is_impatient;

static void on_signal(int number, siginfo_t *info, UNUSED void *context)
{
    static time_t first; /* only this handler, which blocks the others, touches it */
    unsigned char byte = (unsigned char)number;
    int saved_errno = errno;

    first = first ? first : time(NULL);
    if (is_impatient && time(NULL) - first >= PATIENCE) {
        signal(number, SIG_DFL);
        raise(number);
    }
    if ((number == SIGINT || number == SIGQUIT) && info->si_code == SI_KERNEL)
        byte |= BY_KEYS;
    if (write(pipe_ends[1], &byte, 1) < 0)
        errno = saved_errno; /* a full pipe wakes the session anyway */
}

/* One that was ignored from the start, as under nohup, stays so. */
static void catch_unless_ignored(int number, const struct sigaction *action)
{
    struct sigaction previous;

    if (sigaction(number, NULL, &previous) == 0 && previous.sa_handler != SIG_IGN)
        sigaction(number, action, NULL);
}

int signals_catch(bool for_command, struct error *error)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (pipe_ends[0] < 0 && pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return failure(error, EIO, "cannot make a pipe: %s", strerror(errno));
    is_impatient = !for_command;
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    catch_unless_ignored(SIGHUP, &action);
    if (for_command) {
        catch_unless_ignored(SIGQUIT, &action);
        catch_unless_ignored(SIGUSR1, &action);
        catch_unless_ignored(SIGUSR2, &action);
    }
    return 0;
}

int signals_descriptor(void)
{
    return pipe_ends[0];
}

struct caught signals_take(void)
{
    unsigned char byte;

    if (read(pipe_ends[0], &byte, 1) != 1)
        return (struct caught){0};
    return (struct caught){byte & ~BY_KEYS, byte & BY_KEYS};
}
