/*
 * usage: functions SECONDS [LIBRARY]
 * For that much CPU time, three functions take 60, 30 and 10% of it, and a fourth makes all the
 * page faults. Each is called by run_round, and take_ten by way of pass_on. With a library, its
 * function plugin_spin is loaded halfway and takes all the rest.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define LEAST_UNIT 400        /* microseconds, for a tenth of a round */
#define SPINS_PER_LOOK 250000 /* at the clock, which takes a system call */
#define LONGEST_STEP 1000
#define PAGES_PER_ROUND 16
#define APART __attribute__((noinline))

static volatile unsigned long sink;
static clock_t unit;

/* In microseconds. A leap is time in which the host ran something else, and has no samples. */
__attribute__((always_inline)) static inline clock_t cpu_time(void)
{
    static clock_t last, total;
    clock_t step = clock() - last;

    last += step;
    return total += step < LONGEST_STEP ? step : LONGEST_STEP;
}

/*
 * Spins on the CPU clock, so that the shares hold whatever the machine's speed. What a function
 * takes too much in one round, it takes less in the next.
 */
#define SPIN(units)                                                                                \
    static clock_t owed;                                                                           \
    clock_t now = cpu_time(), end = now + owed + (units)*unit;                                     \
    for (; now < end; now = cpu_time()) {                                                          \
        register unsigned long x = sink;                                                           \
        for (register int i = 0; i < SPINS_PER_LOOK; i++)                                          \
            x = x * 0x12345677 + (x >> 7);                                                         \
        sink = x;                                                                                  \
    }                                                                                              \
    owed = end - now

APART static void take_sixty(void)
{
    SPIN(6); /* the line of take_sixty */
}

APART static void take_thirty(void)
{
    SPIN(3);
}

APART static void take_ten(void)
{
    SPIN(1);
}

APART static void pass_on(void)
{
    take_ten();
    sink++;
}

APART static void make_faults(void)
{
    size_t page = (size_t)getpagesize(), size = PAGES_PER_ROUND * page;
    volatile char *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (size_t at = 0; at < size; at += page)
        sink += (unsigned long)memory[at]; /* a read maps the zero page, which takes little time */
    munmap((void *)(size_t)memory, size);  /* NOLINT(performance-no-int-to-ptr) */
}

APART static void run_round(void)
{
    static unsigned long rounds;

    /* Rounds of one length could fall into step with the samples. */
    unit = LEAST_UNIT + (clock_t)(++rounds * 2654435761U % 65521 % LEAST_UNIT);
    take_sixty();
    take_thirty();
    pass_on();
    make_faults();
    sink++;
}

int main(int argc, char **argv)
{
    clock_t end = (clock_t)((argc > 1 ? strtod(argv[1], NULL) : 1) * CLOCKS_PER_SEC);
    void (*work)(void) = run_round;

    while (cpu_time() < end) {
        if (argc > 2 && work == run_round && cpu_time() > end / 2 &&
            !(work = (void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "plugin_spin"))) {
            fprintf(stderr, "functions: %s\n", dlerror());
            return 1;
        }
        work();
    }
    return 0;
}
