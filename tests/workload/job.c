/* A program whose work is a parameter, and which can have just that work counted. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OTHER_PAGES 3000

static const char usage[] =
    "usage: job PAGES MILLIONS [CTL ACK [REGIONS]]\n"
    "Faults in so many pages, and turns a loop so many million times. With the FIFOs of "
    "--control,\n"
    "it does so between enable and disable, REGIONS times, and faults in other pages around that.";

static void fault_in(size_t pages)
{
    size_t page = (size_t)getpagesize(), size = (pages + 1) * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise((void *)(size_t)memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
}

/* Each turn waits for the last one's result, so the speed does not depend on the alignment. */
static void spin(unsigned long turns)
{
    unsigned long state = 1;

    while (turns--) {
        state = state * state + 3;
        __asm__ volatile("" : "+r"(state));
    }
}

static void tell(int control, int acks, const char *command)
{
    char ack[5];

    if (write(control, command, strlen(command)) < 0 || read(acks, ack, sizeof ack) != sizeof ack ||
        memcmp(ack, "ack\n", sizeof ack) != 0)
        errx(1, "no ack for %s", command);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc == 4)
        errx(2, "%s", usage);
    size_t pages = strtoul(argv[1], NULL, 10);
    unsigned long turns = 1000000 * strtoul(argv[2], NULL, 10);

    if (argc == 3) {
        fault_in(pages);
        spin(turns);
        return 0;
    }
    int control = open(argv[3], O_WRONLY), acks = open(argv[4], O_RDONLY);
    for (long regions = argc > 5 ? strtol(argv[5], NULL, 10) : 1; regions > 0; regions--) {
        fault_in(OTHER_PAGES);
        tell(control, acks, "enable\n");
        fault_in(pages);
        spin(turns);
        tell(control, acks, "disable\n");
    }
    fault_in(OTHER_PAGES);
    return 0;
}
