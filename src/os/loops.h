/*
 * Short loops whose instructions, branches and cache misses are known, for hwtop --doctor --verify.
 * They are written in assembly, so that no compiler can change those numbers, and exist for x86-64
 * and arm64 alone. The simulator replaces them with workloads of the same description.
 */
#pragma once

#include <stdint.h>

/* What one iteration does. Each also counts down and branches back: two more instructions. */
enum os_loop {
    LOOP_ADD,      /* six independent additions */
    LOOP_GUESS,    /* a random number, a branch on its top bit, and half the time an addition */
    LOOP_CHASE,    /* one load, from a page of its own, of the address of the next */
    LOOP_MULTIPLY, /* a scalar double-precision multiplication and addition */
    LOOP_JUMP,     /* LOOP_JUMPS jumps, each to the next line of 64 bytes */
    LOOP_COUNT,
};

#define LOOP_JUMPS 2048
#define LOOP_CHAIN_LENGTH 8192 /* no address recurs within this many iterations of LOOP_CHASE */

struct os_chain; /* the memory that LOOP_CHASE walks */

/* NULL on other architectures, and if there is no memory for it. */
struct os_chain *os_chain_new(void);
void os_chain_free(struct os_chain *chain);

/* Evicts it from every cache. */
void os_chain_flush(struct os_chain *chain);

/* iterations is at least 1. */
void os_loop_run(enum os_loop loop, struct os_chain *chain, uint64_t iterations);
