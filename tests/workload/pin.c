/*
 * pin COUNTERS plays another user of the PMU: it pins that many instruction counters on CPU 0,
 * prints "ready PID" and holds them until it is killed.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATIENCE 300 /* seconds after which a forgotten one ends */

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_INSTRUCTIONS,
                                   .pinned = 1};

    if (argc != 2) {
        fputs("usage: pin COUNTERS\n", stderr);
        return 2;
    }
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        if (syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) < 0) {
            perror("pin: perf_event_open");
            return 1;
        }
    }
    printf("ready %d\n", getpid());
    fflush(stdout);
    sleep(PATIENCE);
    return 0;
}
