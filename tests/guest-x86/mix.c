/* A workload whose functions each have known counter rates in x86-guest. See README.md. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: mix [OPTION]... FUNCTION[=WEIGHT]...\n"
    "Each worker calls the functions in turn, for times in proportion to their weights.\n"
    "  -s SECONDS   how long to run (1)\n"
    "  -t THREADS   workers in each process (1)\n"
    "  -p PROCESSES processes (1)\n"
    "  -e           give each worker one function, and that function's name\n"
    "  -c CPU,...   pin the workers to these CPUs, in turn\n"
    "  -r MICROS    length of one round through the functions (20000)\n"
    "  -d PERCENT   work for this share of each round and sleep for the rest (100)\n"
    "  -f           do each round in a new child process\n"
    "  -w SECONDS   sleep before starting the workers\n"
    "functions: chase_pointers guess_branches miss_icache crunch divide stream\n";

enum { MAX_ITEMS = 256, TSC_PER_MICROSECOND = 2000, DEFAULT_MXCSR = 0x1F80 };

/* The profile numbers are those of profiles.tsv. */
#define FUNCTIONS(X)                                                                               \
    X(chase_pointers, 1)                                                                           \
    X(guess_branches, 2) X(miss_icache, 3) X(crunch, 4) X(divide, 5) X(stream, 6)

/* The profile stays on after the return, so the code between two calls adds no third one. */
#define DEFINE(name, profile)                                                                      \
    __attribute__((noipa)) static void name(uint64_t until)                                        \
    {                                                                                              \
        __builtin_ia32_ldmxcsr(DEFAULT_MXCSR | ((profile) >> 1) << 13 | ((profile)&1) << 6);       \
        while (__builtin_ia32_rdtsc() < until)                                                     \
            __asm__ volatile("pause" : : "D"(until));                                              \
    }
FUNCTIONS(DEFINE)

typedef struct {
    const char *name;
    void (*run)(uint64_t until);
    double weight;
} Step;

#define LIST(name, profile) {#name, name, 1},
static const Step functions[] = {FUNCTIONS(LIST)};

static Step steps[MAX_ITEMS];
static int cpus[MAX_ITEMS];
static int step_count, cpu_count, threads = 1, processes = 1, one_each, fork_rounds;
static double seconds = 1, round_us = 20000, duty = 1, wait_seconds;

__attribute__((noipa)) static void run_round(const Step *first, int count)
{
    double total = 0;

    for (int i = 0; i < count; i++)
        total += first[i].weight;
    for (int i = 0; i < count; i++) {
        uint64_t ticks =
            (uint64_t)(round_us * duty * first[i].weight / total * TSC_PER_MICROSECOND);
        first[i].run(__builtin_ia32_rdtsc() + ticks);
    }
}

static void pin(int cpu)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set))
        err(1, "CPU %d", cpu);
}

static void *work(void *argument)
{
    intptr_t worker = (intptr_t)argument;
    const Step *first = one_each ? &steps[worker % step_count] : steps;
    uint64_t end = __builtin_ia32_rdtsc() + (uint64_t)(seconds * 1e6 * TSC_PER_MICROSECOND);

    first->run(0);
    if (cpu_count)
        pin(cpus[worker % cpu_count]);
    if (one_each)
        prctl(PR_SET_NAME, first->name);
    while (__builtin_ia32_rdtsc() < end) {
        pid_t child = fork_rounds ? fork() : 0;

        if (child < 0)
            err(1, "fork");
        if (child == 0)
            run_round(first, one_each ? 1 : step_count);
        if (child == 0 && fork_rounds)
            _exit(0);
        if (child > 0)
            waitpid(child, NULL, 0);
        if (duty < 1)
            usleep((useconds_t)(round_us * (1 - duty)));
    }
    return NULL;
}

static void run_process(intptr_t first_worker)
{
    pthread_t others[MAX_ITEMS] = {0};

    for (int i = 1; i < threads; i++)
        if (pthread_create(&others[i], NULL, work, (void *)(first_worker + i)))
            errx(1, "cannot start a thread");
    work((void *)first_worker);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
}

static int refuse(void)
{
    fputs(usage, stderr);
    return 2;
}

static int add_step(char *word)
{
    const char *name = strsep(&word, "=");

    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) != 0 || step_count == MAX_ITEMS)
            continue;
        steps[step_count] = functions[i];
        steps[step_count].weight = word ? strtod(word, NULL) : 1;
        return steps[step_count++].weight > 0;
    }
    return 0;
}

static void add_cpus(char *list)
{
    do
        cpus[cpu_count++ % MAX_ITEMS] = (int)strtol(strsep(&list, ","), NULL, 10);
    while (list && cpu_count < MAX_ITEMS);
}

int main(int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "s:t:p:ec:r:d:fw:")) != -1;) {
        switch (option) {
        case 's': seconds = strtod(optarg, NULL); break;
        case 't': threads = (int)strtol(optarg, NULL, 10); break;
        case 'p': processes = (int)strtol(optarg, NULL, 10); break;
        case 'e': one_each = 1; break;
        case 'r': round_us = strtod(optarg, NULL); break;
        case 'd': duty = strtod(optarg, NULL) / 100; break;
        case 'f': fork_rounds = 1; break;
        case 'w': wait_seconds = strtod(optarg, NULL); break;
        case 'c': add_cpus(optarg); break;
        default: return refuse();
        }
    }
    while (optind < argc)
        if (!add_step(argv[optind++]))
            return refuse();
    if (!step_count || threads < 1 || threads > MAX_ITEMS || processes < 1 || duty <= 0)
        return refuse();

    usleep((useconds_t)(wait_seconds * 1e6));
    for (int i = 1; i < processes; i++) {
        pid_t child = fork();

        if (child < 0)
            err(1, "fork");
        if (child == 0) {
            run_process(i * threads);
            return 0;
        }
    }
    run_process(0);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
