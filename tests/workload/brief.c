/*
 * brief [-r] COUNT PAGES runs that many processes named "blink", one after another, each of which
 * touches PAGES fresh pages. It prints each one's PID and page faults as JSON. With -r all get the
 * same PID, which takes root.
 */
#include <linux/sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t fork_as(pid_t pid)
{
    struct clone_args args = {
        .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1};

    return (pid_t)syscall(SYS_clone3, &args, sizeof args);
}

static int blink(size_t pages)
{
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return 1;
    prctl(PR_SET_NAME, "blink");
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    return 0;
}

int main(int argc, char **argv)
{
    bool reuse = argc > 1 && strcmp(argv[1], "-r") == 0;
    pid_t pid = 0;

    if (argc != 3 + reuse) {
        fputs("usage: brief [-r] COUNT PAGES\n", stderr);
        return 2;
    }
    for (long left = strtol(argv[1 + reuse], NULL, 10); left > 0; left--) {
        struct rusage usage;
        int status;

        pid = reuse && pid ? fork_as(pid) : fork();
        if (pid == 0)
            _exit(blink(strtoul(argv[2 + reuse], NULL, 10)));
        if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status != 0) {
            perror("brief");
            return 1;
        }
        printf("{\"id\": \"%d\", \"faults\": %ld}\n", pid, usage.ru_minflt + usage.ru_majflt);
    }
    return 0;
}
