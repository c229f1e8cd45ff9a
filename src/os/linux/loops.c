#include "os/loops.h"

#include <stddef.h>
#include <sys/mman.h>

#define QUOTE(text) #text
#define JUMPS(count, jump) ".rept " QUOTE(count) "\n" jump " 2f\n.p2align 6\n2:\n.endr\n"

/* Operand 0 counts down. 1 to 6 are integers, 7 to 9 are doubles, and 10 is a multiplier. */
#if defined(__x86_64__)
#define FLOAT "x"
#define FLUSH "clflush (%0)"
#define FENCE "mfence"
#define AGAIN "sub $1, %0\njnz 1b"
#define ADD "add %0, %1\nadd %0, %2\nadd %0, %3\nadd %0, %4\nadd %0, %5\nadd %0, %6\n"
#define GUESS "imul %10, %2\nadd $1, %2\njs 2f\nadd $1, %3\n2:\n"
#define CHASE "mov (%1), %1\n"
#define MULTIPLY "mulsd %9, %7\naddsd %9, %8\n"
#define JUMP JUMPS(LOOP_JUMPS, "jmp")
#elif defined(__aarch64__)
#define FLOAT "w"
#define FLUSH "dc civac, %0"
#define FENCE "dsb ish"
#define AGAIN "subs %0, %0, 1\nb.ne 1b"
#define ADD                                                                                        \
    "add %1, %1, %0\nadd %2, %2, %0\nadd %3, %3, %0\nadd %4, %4, %0\nadd %5, %5, %0\n"             \
    "add %6, %6, %0\n"
#define GUESS "mul %2, %2, %10\nadd %2, %2, 1\ntbnz %2, 63, 2f\nadd %3, %3, 1\n2:\n"
#define CHASE "ldr %1, [%1]\n"
#define MULTIPLY "fmul %d7, %d7, %d9\nfadd %d8, %d8, %d9\n"
#define JUMP JUMPS(LOOP_JUMPS, "b")
#endif

#ifdef AGAIN

/* A link is a page and a line long, so that the links spread over the sets of each cache. */
struct os_chain {
    struct {
        void *next;
        char gap[4096 + 64 - sizeof(void *)];
    } links[LOOP_CHAIN_LENGTH];
};

struct os_chain *os_chain_new(void)
{
    struct os_chain *chain =
        mmap(NULL, sizeof *chain, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (chain == MAP_FAILED)
        return NULL;
    madvise(chain, sizeof *chain, MADV_NOHUGEPAGE);
    /* This generator visits every link once, with no stride that a prefetcher could follow. */
    for (size_t i = 0; i < LOOP_CHAIN_LENGTH; i++)
        chain->links[i].next = &chain->links[(5421 * i + 1) % LOOP_CHAIN_LENGTH];
    return chain;
}

void os_chain_free(struct os_chain *chain)
{
    if (chain)
        munmap(chain, sizeof *chain);
}

void os_chain_flush(struct os_chain *chain)
{
    for (size_t i = 0; i < LOOP_CHAIN_LENGTH; i++)
        __asm__ volatile(FLUSH : : "r"(&chain->links[i]) : "memory");
    __asm__ volatile(FENCE : : : "memory");
}

#define RUN(body)                                                                                  \
    __asm__ volatile(".p2align 6\n1:\n" body AGAIN                                                 \
                     : "+&r"(iterations), "+&r"(n[0]), "+&r"(n[1]), "+&r"(n[2]), "+&r"(n[3]),      \
                       "+&r"(n[4]), "+&r"(n[5]), "+&" FLOAT(product), "+&" FLOAT(sum)              \
                     : FLOAT(1.0), "r"(UINT64_C(6364136223846793005))                              \
                     : "cc", "memory")

void os_loop_run(enum os_loop loop, struct os_chain *chain, uint64_t iterations)
{
    uint64_t n[6] = {(uintptr_t)chain->links};
    double product = 1, sum = 0;

    switch (loop) {
    case LOOP_ADD: RUN(ADD); break;
    case LOOP_GUESS: RUN(GUESS); break;
    case LOOP_CHASE: RUN(CHASE); break;
    case LOOP_MULTIPLY: RUN(MULTIPLY); break;
    default: RUN(JUMP);
    }
}

#else

struct os_chain *os_chain_new(void)
{
    return NULL;
}

void os_chain_free(__attribute__((unused)) struct os_chain *chain)
{
}

void os_chain_flush(__attribute__((unused)) struct os_chain *chain)
{
}

void os_loop_run(__attribute__((unused)) enum os_loop loop,
                 __attribute__((unused)) struct os_chain *chain,
                 __attribute__((unused)) uint64_t iterations)
{
}

#endif
