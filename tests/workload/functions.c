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

#define UNIT 400000 /* iterations */
#define PAGES_PER_ROUND 20
#define APART __attribute__((noinline))

static volatile unsigned long sink;

/* Each has its own factor, or the compiler would fold them into one. The call forces a frame. */
#define SPIN(units, factor)                                                                        \
    register unsigned long x = sink;                                                               \
    for (register long i = 0; i < (units) * (long)UNIT; i++)                                       \
        x = x * (factor) + (x >> 7);                                                               \
    sink = x + (unsigned long)getpagesize()

APART static void take_sixty(void)
{
    SPIN(6, 0x12345677); /* the line of take_sixty */
}

APART static void take_thirty(void)
{
    SPIN(3, 0x23456779);
}

APART static void take_ten(void)
{
    SPIN(1, 0x3456777b);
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
    take_sixty();
    take_thirty();
    pass_on();
    make_faults();
    sink++;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    void (*work)(void) = run_round;

    while (cpu_seconds() < seconds) {
        if (argc > 2 && work == run_round && cpu_seconds() > seconds / 2 &&
            !(work = (void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "plugin_spin"))) {
            fprintf(stderr, "functions: %s\n", dlerror());
            return 1;
        }
        work();
    }
    return 0;
}
