#include "doctor/checks.h"

#include <math.h>
#include <string.h>

#include "hwtop/memory.h"
#include "hwtop/text.h"

#define ABOUT(count) 0.99 * (count), 1.01 * (count)
#define AT_LEAST(low) low, INFINITY
#define AT_MOST(high) 0, high

static const struct check checks[] = {
    {"PAPI_TOT_INS", LOOP_ADD, ABOUT(8)},
    {"PAPI_TOT_INS", LOOP_GUESS, ABOUT(5.5)},
    {"PAPI_TOT_INS", LOOP_CHASE, 2.97, 3.2}, /* it is short, so the calls around it show */
    {"PAPI_TOT_INS", LOOP_MULTIPLY, ABOUT(4)},
    {"PAPI_TOT_INS", LOOP_JUMP, ABOUT(LOOP_JUMPS + 2)},
    {"PAPI_BR_INS", LOOP_ADD, ABOUT(1)},
    {"PAPI_BR_INS", LOOP_GUESS, ABOUT(2)},
    {"PAPI_BR_MSP", LOOP_GUESS, 0.4, 0.7},
    {"PAPI_LD_INS", LOOP_CHASE, 0.95, 1.5},
    {"PAPI_FP_OPS", LOOP_MULTIPLY, 1.9, 2.1},
    {"PAPI_FP_OPS", LOOP_ADD, AT_MOST(0.01)},

    {"ghz", LOOP_ADD, 0.3, 7},
    {"ipc", LOOP_ADD, 0.9, 8.1},
    {"ipc", LOOP_CHASE, AT_MOST(0.2)},
    {"cpi", LOOP_CHASE, AT_LEAST(5)},
    {"flops_per_cycle", LOOP_MULTIPLY, 0.1, 2},
    {"vector_pct", LOOP_MULTIPLY, AT_MOST(5)},

    {"branch_pki", LOOP_ADD, ABOUT(125)},
    {"branch_miss_pct", LOOP_ADD, AT_MOST(1)},
    {"branch_miss_pct", LOOP_GUESS, 20, 35},
    {"branch_mpki", LOOP_GUESS, 70, 130},
    {"conditional_miss_pct", LOOP_GUESS, 20, 35},

    {"cache_miss_pct", LOOP_CHASE, AT_LEAST(20)},
    {"cache_mpki", LOOP_ADD, AT_MOST(1)},
    {"cache_mpki", LOOP_CHASE, AT_LEAST(150)},
    {"l1d_miss_pct", LOOP_CHASE, AT_LEAST(30)},
    {"l1d_mpki", LOOP_ADD, AT_MOST(1)},
    {"l1d_mpki", LOOP_CHASE, AT_LEAST(150)},
    {"l2_miss_pct", LOOP_CHASE, AT_LEAST(20)},
    {"l2_mpki", LOOP_ADD, AT_MOST(1)},
    {"l2_mpki", LOOP_CHASE, AT_LEAST(150)},
    {"llc_miss_pct", LOOP_CHASE, AT_LEAST(20)},
    {"llc_mpki", LOOP_ADD, AT_MOST(1)},
    {"llc_mpki", LOOP_CHASE, AT_LEAST(150)},
    {"dram_fill_pki", LOOP_CHASE, AT_LEAST(150)},
    {"l1i_mpki", LOOP_ADD, AT_MOST(1)},
    {"l1i_mpki", LOOP_JUMP, AT_LEAST(10)},
    {"l1_dtlb_mpki", LOOP_CHASE, AT_LEAST(50)},
    {"dtlb_mpki", LOOP_ADD, AT_MOST(1)},

    {"retiring_pct", LOOP_ADD, AT_LEAST(25)},
    {"retiring_pct", LOOP_CHASE, AT_MOST(10)},
    {"bad_spec_pct", LOOP_ADD, AT_MOST(10)},
    {"bad_spec_pct", LOOP_GUESS, AT_LEAST(15)},
    {"mispredict_pct", LOOP_GUESS, AT_LEAST(15)},
    {"machine_clear_pct", LOOP_ADD, AT_MOST(10)},
    {"frontend_pct", LOOP_CHASE, AT_MOST(20)},
    {"frontend_pct", LOOP_JUMP, AT_LEAST(30)},
    {"frontend_stall_pct", LOOP_JUMP, AT_LEAST(15)},
    {"fetch_latency_pct", LOOP_JUMP, AT_LEAST(10)},
    {"backend_pct", LOOP_CHASE, AT_LEAST(40)},
    {"backend_pct", LOOP_JUMP, AT_MOST(40)},
    {"backend_stall_pct", LOOP_CHASE, AT_LEAST(40)},
    {"memory_bound_pct", LOOP_CHASE, AT_LEAST(30)},
    {"memory_bound_pct", LOOP_ADD, AT_MOST(10)},
    {"heavy_ops_pct", LOOP_ADD, AT_MOST(10)},
    {"light_ops_pct", LOOP_ADD, AT_LEAST(25)},
    {"load_stall_pct", LOOP_CHASE, AT_LEAST(40)},
    {"load_stall_pct", LOOP_ADD, AT_MOST(10)},
    {"dram_stall_pct", LOOP_CHASE, AT_LEAST(25)},

    {"tma_retiring", LOOP_ADD, AT_LEAST(25)},
    {"tma_bad_speculation", LOOP_GUESS, AT_LEAST(15)},
    {"tma_frontend_bound", LOOP_JUMP, AT_LEAST(30)},
    {"tma_backend_bound", LOOP_CHASE, AT_LEAST(40)},
};

const struct check *check_at(size_t index)
{
    return index < LENGTH(checks) ? &checks[index] : NULL;
}

bool check_is_per_iteration(const struct check *check)
{
    return text_starts_with(check->metric, "PAPI_");
}
