#!/bin/bash
# The formulas of CPUs that the simulator lacks, on counts whose results were worked out by hand.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# Writes the counts as a perf capture from that CPU.
given() { # CPU EVENT=COUNT...
    local pair
    CPU=$1
    for pair in "${@:2}"; do
        echo "${pair#*=},,${pair%=*},1000000000,100.00,,"
    done >capture.csv
}

expect() { # METRIC=VALUE|METRIC=null...
    local pair
    hwtop --replay capture.csv --cpu-model "$CPU" -M "$(printf '%s,' "${@%=*}")" --format json >out
    for pair; do
        expect_json out "${pair#*=} as \$x | .[0].total.metrics.${pair%=*} |
            . == \$x or near(\$x; 1e-6)"
    done
}

test_haswell_caps_fetch_latency_at_its_cycles() {
    given hsw cycles=1000 UOPS_ISSUED.ANY=1400 UOPS_RETIRED.RETIRE_SLOTS=1200 \
        INT_MISC.RECOVERY_CYCLES=50 IDQ_UOPS_NOT_DELIVERED.{CORE=800,CYCLES_0_UOPS_DELIV.CORE=150}
    expect retiring_pct=30 bad_spec_pct=10 frontend_pct=20 backend_pct=40 fetch_latency_pct=15
    given hsw cycles=1000 IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE=1030
    expect fetch_latency_pct=100
}

test_lion_cove_needs_no_correction_for_dropped_uops() {
    local counts=(slots=8000 topdown-retiring=2400 topdown-bad-spec=800 topdown-fe-bound=1600
        topdown-be-bound=3200 topdown-fetch-lat=1200 INT_MISC.UOP_DROPPING=80)
    given lnl_p "${counts[@]}"
    expect retiring_pct=30 bad_spec_pct=10 frontend_pct=20 backend_pct=40 fetch_latency_pct=15
    given gnr "${counts[@]}"
    expect retiring_pct=30 bad_spec_pct=11 frontend_pct=19 backend_pct=40 fetch_latency_pct=14
}

test_each_e_core_has_its_own_width() {
    local counts=(cycles=1000 TOPDOWN_RETIRING.ALL=1200 TOPDOWN_FE_BOUND.ALL=1800
        TOPDOWN_BE_BOUND.ALL=2400 TOPDOWN_BAD_SPECULATION.ALL=600
        TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS=600)
    given srf "${counts[@]}"
    expect retiring_pct=20 bad_spec_pct=10 frontend_pct=30 backend_pct=40
    expect core_bound_pct=10 resource_bound_pct=30 memory_bound_pct=null
    given lnl_e cycles=750 "${counts[@]:1}"
    expect retiring_pct=20 bad_spec_pct=10 frontend_pct=30 backend_pct=40
}

test_zen5_is_eight_wide() {
    given zen5 ls_not_halted_cyc=1000 ex_ret_ops=2400 de_src_op_disp.all=3200 \
        de_no_dispatch_per_slot.{no_ops_from_frontend=1600,backend_stalls=2800,smt_contention=400} \
        ex_ret_brn_misp=30 bp_redirects.resync=10 \
        ex_no_retire.{not_complete=500,load_not_complete=400}
    expect retiring_pct=30 bad_spec_pct=10 frontend_pct=20 backend_pct=35 smt_pct=5
    expect mispredict_pct=7.5 machine_clear_pct=2.5 memory_bound_pct=28 core_bound_pct=7
}

test_each_neoverse_charges_flushes_its_own_way() {
    local counts=(cpu_cycles=1000 op_retired=1800 op_spec=2000 br_mis_pred=10)
    given v1 "${counts[@]}" stall_slot{=4000,_frontend=1600,_backend=2400}
    expect retiring_pct=45 bad_spec_pct=9 frontend_pct=16 backend_pct=30
    given v2 "${counts[@]}" stall_slot{=4000,_frontend=1600,_backend=2400}
    expect retiring_pct=45 bad_spec_pct=9 frontend_pct=19 backend_pct=27
    given n2 "${counts[@]}" stall_slot{=2500,_frontend=1000,_backend=1500}
    expect retiring_pct=45 bad_spec_pct=9 frontend_pct=19 backend_pct=27
    given n2_r0p0 "${counts[@]}" stall_slot{=3500,_frontend=2000,_backend=1500}
    expect retiring_pct=45 bad_spec_pct=9 frontend_pct=19 backend_pct=27
}

test_scalable_operations_are_weighted_by_vector_length() {
    given v1 cycles=100 fp_fixed_ops_spec=100 fp_scale_ops_spec=300
    expect flops_per_cycle=7
    given v2 cycles=100 fp_fixed_ops_spec=100 fp_scale_ops_spec=300
    expect flops_per_cycle=4
}

test_avx512_is_weighted_by_its_elements() {
    given skx cycles=1000 FP_ARITH_INST_RETIRED.{SCALAR=10,4_FLOPS=50} \
        FP_ARITH_INST_RETIRED.{128B_PACKED_DOUBLE=10,128B_PACKED_SINGLE=20} \
        FP_ARITH_INST_RETIRED.{256B_PACKED_DOUBLE=30,256B_PACKED_SINGLE=5} \
        FP_ARITH_INST_RETIRED.{512B_PACKED_DOUBLE=15,512B_PACKED_SINGLE=10}
    expect flops_per_cycle=0.55 vector_pct=90 vector128_pct=30 vector256_pct=35 vector512_pct=25
}

test_papi_names_avoid_papis_mistakes() {
    given skl branches=1000 branch-misses=40 BR_INST_RETIRED.{CONDITIONAL=700,NOT_TAKEN=300} \
        BR_MISP_RETIRED.CONDITIONAL=25 cache-references=90 \
        L2_RQSTS.{ALL_DEMAND_DATA_RD=200,ALL_RFO=50,ALL_CODE_RD=30,CODE_RD_MISS=10}
    expect PAPI_BR_MSP=40 PAPI_BR_PRC=675 PAPI_BR_TKN=400 PAPI_BR_UCN=300
    expect PAPI_L2_DCW=50 PAPI_L2_TCA=280 PAPI_L2_DCM=80
    given zen1 branches=1000 ex_ret_cond=700 ex_ret_brn_tkn=700 fp_ret_sse_avx_ops.all=64
    expect PAPI_BR_TKN=400 PAPI_BR_NTK=300 PAPI_FP_OPS=64 PAPI_FP_INS=null
}

run_tests
