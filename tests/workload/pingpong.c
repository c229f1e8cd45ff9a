/*
 * pingpong MILLISECONDS has two processes on one CPU pass a byte to and fro for that long. Each
 * then prints its PID, context switches and CPU time as JSON.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long nanoseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int report(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    printf("{\"id\": \"%d\", \"switches\": %ld, \"time\": %lld}\n", getpid(),
           usage.ru_nvcsw + usage.ru_nivcsw, nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}

int main(int argc, char **argv)
{
    int there[2], back[2];
    cpu_set_t here = {0};
    char byte = 0;

    if (argc != 2) {
        fputs("usage: pingpong MILLISECONDS\n", stderr);
        return 2;
    }
    long long end = nanoseconds(CLOCK_MONOTONIC) + strtoll(argv[1], NULL, 10) * 1000000;
    CPU_SET((size_t)sched_getcpu(), &here);
    if (sched_setaffinity(0, sizeof here, &here) != 0 || pipe(there) != 0 || pipe(back) != 0) {
        perror("pingpong");
        return 1;
    }
    if (fork() == 0) {
        close(there[1]);
        while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
            continue;
        return report();
    }
    close(back[1]);
    while (nanoseconds(CLOCK_MONOTONIC) < end && write(there[1], &byte, 1) == 1 &&
           read(back[0], &byte, 1) == 1)
        continue;
    close(there[1]);
    wait(NULL);
    return report();
}
