/*
 * loop [-w] INSTRUCTIONS [CPU]... runs that many instructions, in a loop of two: once, or once on
 * each CPU named. With -w it prints "ready PID", then does so at each SIGUSR1 and prints "done".
 */
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE 300 /* seconds after which a forgotten one ends */

static void spin(uint64_t instructions)
{
    uint64_t rounds = instructions / 2;

#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    while (--rounds) /* two instructions on most machines */
        __asm__ volatile("" : "+r"(rounds));
#endif
}

static void move_to(const char *cpu)
{
    cpu_set_t set = {0};

    CPU_SET(strtoul(cpu, NULL, 10), &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0) {
        perror("loop: sched_setaffinity");
        exit(1);
    }
}

static void run(uint64_t instructions, char **cpus)
{
    if (!*cpus)
        spin(instructions);
    for (; *cpus; cpus++) {
        move_to(*cpus);
        spin(instructions);
    }
}

static void run_on_request(uint64_t instructions, char **cpus)
{
    sigset_t go;

    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("ready %d\n", getpid());
    for (;;) {
        if (sigwaitinfo(&go, NULL) == SIGUSR1) {
            run(instructions, cpus);
            puts("done");
        }
    }
}

int main(int argc, char **argv)
{
    bool waits = argc > 1 && strcmp(argv[1], "-w") == 0;
    char **words = argv + 1 + waits;
    uint64_t instructions = *words ? strtoull(*words, NULL, 10) : 0;

    if (instructions < 2) {
        fputs("usage: loop [-w] INSTRUCTIONS [CPU]...\n", stderr);
        return 2;
    }
    alarm(PATIENCE);
    (waits ? run_on_request : run)(instructions, words + 1);
    return 0;
}
