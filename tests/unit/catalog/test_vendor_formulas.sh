#!/bin/bash
# The formulas of CPUs that the simulator lacks, on counts whose results are known.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# Writes the counts as a perf capture from that CPU.
given() { # CPU EVENT=COUNT...
    local pair
    CPU=$1
    for pair in "${@:2}"; do
        echo "${pair##*=},,${pair%=*},1000000000,100.00,,"
    done >capture.csv
}

expect_within() { # POINTS METRIC=VALUE|METRIC=null...
    local points=$1 pairs=("${@:2}") names wanted
    names=$(printf '%s,' "${pairs[@]%=*}")
    wanted=$(printf '%s,' "${pairs[@]/=/: }")
    hwtop --replay capture.csv --cpu-model "$CPU" -M "$names" --format json >out
    expect_json out ".[0].total.metrics as \$got | {${wanted%,}} | to_entries |
        all(\$got[.key] as \$x | .value == \$x or (.value - \$x | fabs) <= $points)"
}

expect() {
    expect_within 1e-6 "$@"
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
    expect_refusal 2 "did you mean 'tma_dram_bound'" \
        hwtop --replay capture.csv --cpu-model spr -M DRAM_Bound
    given zen4 ls_not_halted_cyc=1000 de_no_dispatch_per_slot.backend_stalls=3000 \
        ex_no_retire.{not_complete=500,load_not_complete=400}
    expect backend_bound=50 backend_bound_memory=40 tma_backend_bound_by_cpu=10
    hwtop --replay capture.csv --cpu-model zen4 -M PipelineL2 --format json >out
    expect_json out '.[0].total.metrics | keys == ["tma_backend_bound_by_cpu", "tma_backend_bound_by_memory"]'
}

expect_verdict() { # TEXT
    hwtop --replay capture.csv --cpu-model "$CPU" --format json >out
    expect_equal "$(jq -r .verdict.text out)" "$1"
}

test_a_part_of_the_tree_gets_no_verdict_on_the_whole() {
    given spr cycles=1000 MEMORY_ACTIVITY.STALLS_L3_MISS=10
    expect_verdict 'Only a part of top-down was measured, and it shows no bottleneck.'
    given spr cycles=1000 ARITH.DIV_ACTIVE=600
    expect_verdict 'Divider is high at 60% of cycles; the path to it was not measured.'
    given srf cycles=1000 TOPDOWN_RETIRING.ALL=600
    expect_verdict 'Only a part of top-down was measured, and it shows no bottleneck.'
    given srf cycles=1000 TOPDOWN_{RETIRING.ALL=4100,FE_BOUND.ALL=700,BE_BOUND.ALL=500} \
        TOPDOWN_BAD_SPECULATION.ALL=700
    expect_verdict 'No top-down share of lost slots is above its threshold.'
}

# Below, the counts are from real machines, and each value is the one that perf stat -M printed.

expect_as_perf() {
    expect_within 0.051 "$@"
}

# From the tutorial "Top-down analysis with the perf tool", for Linux 6.1.
test_deep_nodes_of_a_real_sunny_cove_core() {
    given tgl TOPDOWN.SLOTS=69746420 EXE_ACTIVITY.{BOUND_ON_STORES=1253770,1_PORTS_UTIL=1769443} \
        topdown-{retiring=18599045,fe-bound=17504983,be-bound=29266144,bad-spec=4376245} \
        cpu/INT_MISC.RECOVERY_CYCLES,cmask=1,edge/=55050 EXE_ACTIVITY.2_PORTS_UTIL=1775168 \
        CYCLE_ACTIVITY.STALLS_{MEM_ANY=2934845,TOTAL=6667954}
    expect_as_perf tma_core_bound=24.9 tma_memory_bound=17.5
    given tgl TOPDOWN.SLOTS=70285910 CPU_CLK_UNHALTED.THREAD=14057182 ARITH.DIVIDER_ACTIVE=9354 \
        topdown-{retiring=18467278,fe-bound=17364754,be-bound=30043781,bad-spec=4410096} \
        cpu/EXE_ACTIVITY.3_PORTS_UTIL,umask=0x80/=2165618 \
        EXE_ACTIVITY.{1_PORTS_UTIL=1754496,2_PORTS_UTIL=1767046} \
        CYCLE_ACTIVITY.STALLS_{MEM_ANY=3054356,TOTAL=6685779}
    expect_as_perf tma_ports_utilization=31.2 tma_divider=0.1
}

# From a developer's mail on perf for hybrid CPUs, after Linux 6.3.
test_deep_nodes_of_real_golden_cove_and_gracemont_cores() {
    given adl_p TOPDOWN.SLOTS=864565692 CPU_CLK_UNHALTED.{THREAD=240070549,DISTRIBUTED=137530949} \
        topdown-{retiring=100519954,bad-spec=68964454,heavy-ops=44732021} \
        topdown-{fe-bound=435618316,be-bound=262842804} UOPS_RETIRED.MS=41005510 \
        MEMORY_ACTIVITY.STALLS_{L1D_MISS=27684795,L2_MISS=26095298,L3_MISS=108516} \
        EXE_ACTIVITY.BOUND_ON_{LOADS=53037471,STORES=2207021} MEM_UOP_RETIRED.ANY=28388778 \
        IDQ.MITE_CYCLES_{ANY=16563036,OK=2307447} ICACHE_{DATA.STALLS=41928018,TAG.STALLS=14722079} \
        INT_MISC.{UNKNOWN_BRANCH_CYCLES=66509871,CLEAR_RESTEER_CYCLES=30345769}
    expect_as_perf tma_{l1_bound=10.6,l2_bound=0.7,l3_bound=10.8,dram_bound=0,store_bound=0.9} \
        tma_{icache_misses=17.5,itlb_misses=6.1,branch_resteers=40.3,mite=5.2} \
        tma_{microcode_sequencer=4.7,few_uops_instructions=0.4,memory_operations=1.8}
    given adl_p CPU_CLK_UNHALTED.THREAD=242508080 L1D_PEND_MISS.FB_FULL=605850 \
        cpu/OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD,cmask=4/=35208716 \
        UOPS_EXECUTED.CYCLES_GE_3=21418803 EXE_ACTIVITY.1_PORTS_UTIL=23904338
    expect_as_perf tma_{mem_bandwidth=14.5,fb_full=0.2,ports_utilized_1=9.9,ports_utilized_3m=8.8}
    given adl_e CPU_CLK_UNHALTED.CORE=120556998 \
        TOPDOWN_BE_BOUND.{SERIALIZATION=133962390,MEM_SCHEDULER=63876838} \
        TOPDOWN_FE_BOUND.{ITLB=11201207,ICACHE=81582687,DECODE=14514040,BRANCH_DETECT=55833686}
    expect_as_perf tma_{serialization=22.2,mem_scheduler=10.6,itlb_misses=1.9,icache_misses=13.5} \
        tma_{decode=2.4,branch_detect=9.3}
}

test_a_hybrid_capture_without_plain_cycles_names_its_core_type() {
    given adl cpu_atom/{CPU_CLK_UNHALTED.CORE/=1000,TOPDOWN_FE_BOUND.ICACHE/=10} \
        cpu_core/{TOPDOWN.SLOTS/=1000,topdown-{retiring/=300,bad-spec/=50,fe-bound/=550,be-bound/=100}}
    expect_verdict 'Bound by frontend (55%) on cpu_core'
}

run_tests
