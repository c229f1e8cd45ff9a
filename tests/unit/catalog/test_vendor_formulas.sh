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

test_stalls_on_full_fill_buffers_count_as_drams() {
    local counts=(cycles=1000 CYCLE_ACTIVITY.STALLS_{L1D_MISS=500,L2_MISS=300,L3_MISS=200}
        MEM_LOAD_RETIRED.{L2_HIT=20,FB_HIT=50,L1_MISS=100})
    given tgl "${counts[@]}" L1D_PEND_MISS.FB_FULL_PERIODS=90
    expect l2_stall_pct=5 l3_stall_pct=10 dram_stall_pct=35
    given skl "${counts[@]:0:4}" MEM_LOAD_RETIRED.{L2_HIT,FB_HIT,L1_MISS}=0 r1000248=0
    expect l2_stall_pct=0 dram_stall_pct=40
}

test_ice_lake_splits_retiring() {
    given icl slots=5000 topdown-{retiring=2000,bad-spec=500,fe-bound=1000,be-bound=1500} \
        UOPS_RETIRED.SLOTS=2000 UOPS_ISSUED.ANY=2500 IDQ.{MS_UOPS=250,MITE_UOPS=1000} \
        UOPS_DECODED.DEC0=300 r1000156=200
    expect heavy_ops_pct=8 light_ops_pct=32
}

test_broadwell_splits_the_backend() {
    given bdw cycles=1000 instructions=1000 UOPS_ISSUED.ANY=1000 UOPS_RETIRED.RETIRE_SLOTS=1000 \
        INT_MISC.RECOVERY_CYCLES=0 IDQ_UOPS_NOT_DELIVERED.{CORE=600,CYCLES_0_UOPS_DELIV.CORE=50} \
        CYCLE_ACTIVITY.STALLS_{MEM_ANY=350,TOTAL=500} RESOURCE_STALLS.SB=50 RS_EVENTS.EMPTY_CYCLES=90 \
        UOPS_EXECUTED.CYCLES_GE_{1_UOP_EXEC=500,2_UOPS_EXEC=250,3_UOPS_EXEC=100}
    expect backend_pct=60 memory_bound_pct=30 core_bound_pct=30
}

test_sapphire_rapids_counts_half_precision() {
    given spr cycles=1000 FP_ARITH_INST_RETIRED.{SCALAR=100,{128,256,512}B_PACKED_{SINGLE,DOUBLE}=0} \
        FP_ARITH_INST_RETIRED2.{SCALAR_HALF=20,COMPLEX_SCALAR_HALF=20} \
        FP_ARITH_INST_RETIRED2.{128B_PACKED_HALF=5,256B_PACKED_HALF=10,512B_PACKED_HALF=20}
    expect flops_per_cycle=1
}

test_nodes_answer_to_perfs_other_spellings() {
    given spr cycles=1000 MEMORY_ACTIVITY.STALLS_L3_MISS=1200 ICACHE_DATA.STALLS=70
    expect tma_dram_bound=100 tma_l3_miss_bound=100 tma_icache_misses=7 tma_divider=null
    given zen4 ls_not_halted_cyc=1000 de_no_dispatch_per_slot.backend_stalls=3000 \
        ex_no_retire.{not_complete=500,load_not_complete=400}
    expect backend_bound=50 backend_bound_memory=40 tma_backend_bound_by_cpu=10
    hwtop --replay capture.csv --cpu-model zen4 -M PipelineL2 --format json >out
    expect_json out '.[0].total.metrics | keys == ["tma_backend_bound_by_cpu", "tma_backend_bound_by_memory"]'
}

run_tests
