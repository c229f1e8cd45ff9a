/* What a CPU really does, in nobody's event names. Every simulated count derives from it. */
#pragma once

struct sim_traffic {
    double accesses, l1_misses, l2_misses, l3_misses;
};

struct sim_translations {
    double misses, walks; /* of the first level; of both */
    double cycles;        /* spent walking */
};

enum sim_precision { SIM_DOUBLE, SIM_SINGLE, SIM_PRECISIONS };
enum sim_width { SIM_SCALAR, SIM_128_BIT, SIM_256_BIT, SIM_512_BIT, SIM_WIDTHS };

#define SIM_SVE_SHARE 0.4 /* of vector work on Arm */

/* Amounts per nanosecond. It holds nothing but doubles, and all of them can be summed. */
struct sim_work {
    double busy, system, wait, throttled; /* nanoseconds */
    double cycles, reference_cycles, instructions;
    double lone_cycles;                /* with the SMT sibling idle */
    double core_cycles, core_bad_spec; /* of both siblings together */

    /* Pipeline slots: this thread's own, and those that its sibling took. */
    double slots, sibling_slots;
    double retiring, bad_spec, frontend, backend;
    double heavy, mispredict, fetch_latency, memory; /* a part of each of those four */

    /* Cycles stalled, by cause. */
    struct {
        double frontend, icache, core, store, l1, l2, l3, dram;
        double load_queue, retire_queue; /* these overlap the others */
    } stalls;

    struct {
        double all, conditional, conditional_taken, taken, calls, returns, indirect;
    } branches;
    struct {
        double all, conditional, returns, indirect;
    } mispredicts;
    double machine_clears;
    double decoded; /* the code accesses that missed the cache of operations */

    struct sim_traffic load, store, code, prefetch; /* the hardware's prefetches start at L2 */
    struct sim_translations load_tlb, store_tlb, code_tlb;
    struct {
        double nta, t0, t1, write, wasted;
    } software_prefetches;
    double dram_reads, dram_writes; /* lines of 64 bytes */

    double fp[SIM_PRECISIONS][SIM_WIDTHS]; /* instructions; a fused multiply-add is two */

    double switches, migrations, minor_faults, major_faults;
    double core_energy, package_energy, dram_energy; /* nanojoules, so watts */
};

void sim_work_add(struct sim_work *sum, const struct sim_work *part, double weight);

/* Loads, stores, code and prefetches together. */
struct sim_traffic sim_all_traffic(const struct sim_work *work);

double sim_load_stalls(const struct sim_work *work);
double sim_fp_instructions(const struct sim_work *work, enum sim_width width);
double sim_flops(const struct sim_work *work, enum sim_precision precision);
double sim_all_flops(const struct sim_work *work);
