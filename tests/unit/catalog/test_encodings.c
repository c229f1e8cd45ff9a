/* The built-in event codes, against libpfm4 and against the vendors' own lists. */
#include "support/testing.h"

#include <limits.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>

#include "catalog/scope.h"
#include "event/event.h"

/* Tables of them end with a NULL name. */
struct exception {
    const char *name;
    uint64_t code;
};

static struct catalog *catalog;

static bool is_among(const struct exception *exceptions, const char *name, uint64_t code)
{
    for (; exceptions->name; exceptions++)
        if (strcmp(name, exceptions->name) == 0 && code == exceptions->code)
            return true;
    return false;
}

/* Whether no nearer file hides or replaces it. */
static bool is_visible(const struct scope *scope, const struct named_event *event)
{
    return event->text && scope_event(scope, event->name, &(size_t){0}) == event;
}

/* Visits every event and alias that a CPU has, and returns the sum of the answers. */
static size_t each_event(const struct layer *cpu,
                         bool (*visit)(const struct scope *, const struct named_event *))
{
    const struct scope scope = scope_of(catalog, cpu, NULL);
    size_t total = 0;

    for (const struct layer *layer = cpu; layer; layer = layer->parent)
        array_each (event, &layer->events)
            total += is_visible(&scope, event) && visit(&scope, event);
    return total;
}

/* libpfm4 */

/* libpfm4 has its own names for AMD's events. The first prefix that matches is replaced. */
static const char *const amd_names[][2] = {
    {"bp_l1_tlb_miss_l2_tlb_hit", "L1_ITLB_MISS_L2_ITLB_HIT"},
    {"de_dis_dispatch_token_stalls1", "DISPATCH_RESOURCE_STALL_CYCLES_1"},
    {"de_dis_dispatch_token_stalls2", "DISPATCH_RESOURCE_STALL_CYCLES_2"},
    {"de_dis_uop_queue_empty_di0", "UOPS_QUEUE_EMPTY"},
    {"de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1:BE_STALLS"},
    {"de_no_dispatch_per_slot.no_ops_from_frontend.cycles", "DISPATCH_STALLS_1:FE_NO_OPS:c=6"},
    {"de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1:FE_NO_OPS"},
    {"de_no_dispatch_per_slot", "DISPATCH_STALLS_1"},
    {"de_op_queue_empty", "OPS_QUEUE_EMPTY"},
    {"de_src_op_disp.all", "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER"},
    {"ex_no_retire.load_not_complete", "CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD"},
    {"ex_no_retire.not_complete", "CYCLES_NO_RETIRE:NOT_COMPLETE_LOAD_AND_ALU"},
    {"ex_ret_brn_ind_misp", "RETIRED_INDIRECT_BRANCH_INSTRUCTIONS_MISPREDICTED"},
    {"ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
    {"ex_ret_brn_tkn", "RETIRED_TAKEN_BRANCH_INSTRUCTIONS"},
    {"ex_ret_brn", "RETIRED_BRANCH_INSTRUCTIONS"},
    {"ex_ret_cond", "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"},
    {"ex_ret_ind_brch_instr", "RETIRED_INDIRECT_BRANCH_INSTRUCTIONS"},
    {"ex_ret_instr", "RETIRED_INSTRUCTIONS"},
    {"ex_ret_msprd_brnch_instr_dir_msmtch", "RETIRED_BRANCH_MISPREDICTED_DIRECTION_MISMATCH"},
    {"ex_ret_near_ret_mispred", "RETIRED_NEAR_RETURNS_MISPREDICTED"},
    {"ex_ret_near_ret", "RETIRED_NEAR_RETURNS"},
    {"ex_ret_ops", "RETIRED_OPS"},
    {"ex_ret_ucode_ops", "RETIRED_UCODE_OPS"},
    {"fp_ops_retired_by_type", "RETIRED_FP_OPS_BY_TYPE"},
    {"fp_ops_retired_by_width.pack_", "RETIRED_FP_OPS_BY_WIDTH:PACK"},
    {"fp_ops_retired_by_width", "RETIRED_FP_OPS_BY_WIDTH"},
    {"fp_ret_sse_avx_ops.all", "RETIRED_SSE_AVX_FLOPS:ANY"},
    {"ic_fetch_stall", "INSTRUCTION_PIPE_STALL"},
    {"ic_fw32_miss", "32_BYTE_INSTRUCTION_CACHE_MISSES"},
    {"ic_fw32", "32_BYTE_INSTRUCTION_CACHE_FETCH"},
    {"ic_tag_hit_miss.all_instruction_cache_accesses", "IC_TAG_HIT_MISS:ALL_IC_ACCESS"},
    {"ic_tag_hit_miss.instruction_cache_miss", "IC_TAG_HIT_MISS:IC_MISS"},
    {"l2_cache_req_stat.ic_dc_miss_in_l2",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS"},
    {"l2_cache_req_stat.ic_hit_in_l2",
     "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_HIT_X:IC_FILL_HIT_S"},
    {"l2_cache_req_stat", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS"},
    {"l2_request_g1", "REQUESTS_TO_L2_GROUP1"},
    {"ls_dispatch.all", "LS_DISPATCH:LD_ST_DISPATCH:STORE_DISPATCH:LD_DISPATCH"},
    {"ls_inef_sw_pref.all", "INEFFECTIVE_SOFTWARE_PREFETCH:MAB_MCH_CNT:DATA_PIPE_SW_PF_DC_HIT"},
    {"ls_l1_d_tlb_miss.all_l2_miss", "L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:"
                                     "TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_4K_L2_MISS"},
    {"ls_not_halted_cyc", "CYCLES_NOT_IN_HALT"},
    {"ls_pref_instr_disp.prefetch_nta", "PREFETCH_INSTRUCTIONS_DISPATCHED:PREFETCHNTA"},
    {"ls_pref_instr_disp.prefetch_w", "PREFETCH_INSTRUCTIONS_DISPATCHED:PREFETCHW"},
    {"ls_pref_instr_disp.prefetch", "PREFETCH_INSTRUCTIONS_DISPATCHED:PREFETCH_T0_T1_T2"},
    {"op_cache_hit_miss.all_op_cache_accesses", "OP_CACHE_HIT_MISS:ALL_OC_ACCESS"},
    {"op_cache_hit_miss.op_cache_miss", "OP_CACHE_HIT_MISS:OC_MISS"},
    {"resyncs_or_nc_redirects", "RESYNCS"},
};

/* Where libpfm 4.13 is wrong, with the code that it gives. */
static const struct exception libpfm_mistakes[] = {
    {"INST_RETIRED.ANY", 0x100},
    {"INST_RETIRED.ANY", 0x1c0},
    {"CPU_CLK_UNHALTED.THREAD", 0x200},
    {"TOPDOWN.BACKEND_BOUND_SLOTS", 0x200},
    {"TOPDOWN.BR_MISPREDICT_SLOTS", 0x800},
    {"TOPDOWN.MEMORY_BOUND_SLOTS", 0x1000},
    {"L2_RQSTS.CODE_RD_HIT", 0x4424},
    {0},
};

static char *libpfm_name(const char *table, const char *name)
{
    for (size_t i = 0; i < LENGTH(amd_names); i++)
        if (strncmp(name, amd_names[i][0], strlen(amd_names[i][0])) == 0)
            return xasprintf("%s::%s%s", table, amd_names[i][1], name + strlen(amd_names[i][0]));
    return xasprintf("%s::%s", table, name);
}

static bool libpfm_code(const struct scope *scope, const char *name, uint64_t *code)
{
    uint64_t codes[4];
    pfm_pmu_encode_arg_t request = {.codes = codes, .count = LENGTH(codes), .size = sizeof request};
    char *full_name = libpfm_name(scope_pfm_table(scope), name);
    int status = pfm_get_os_event_encoding(full_name, PFM_PLM3, PFM_OS_NONE, &request);

    free(full_name);
    if (status != PFM_SUCCESS)
        return false;
    /* It gives the whole register, with its mode and enable bits. */
    *code = codes[0] & (strcmp(scope_vendor(scope), "arm") == 0 ? 0xffff : ~UINT64_C(0x530000));
    return true;
}

static bool agrees_with_libpfm(const struct scope *scope, const struct named_event *event)
{
    uint64_t ours, theirs;

    if (!event_raw_code(event->text, false, &ours) || !libpfm_code(scope, event->name, &theirs))
        return false;
    if (ours != theirs && !is_among(libpfm_mistakes, event->name, theirs))
        fail_msg("%s: %s is %s, but r%llx in libpfm4", scope->cpu->name, event->name, event->text,
                 (unsigned long long)theirs);
    return ours == theirs;
}

static bool libpfm_has_table(const char *name)
{
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t table = {.size = sizeof table};

        if (pfm_get_pmu_info(id, &table) == PFM_SUCCESS && strcmp(table.name, name) == 0)
            return true;
    }
    return false;
}

TEST(codes_agree_with_libpfm4)
{
    size_t total = 0;

    setenv("LIBPFM_ENCODE_INACTIVE", "1", true);
    assert_int_equal(pfm_initialize(), PFM_SUCCESS);
    array_each (cpu, &catalog->cpus) {
        const struct scope scope = scope_of(catalog, *cpu, NULL);

        /* A build of libpfm4 has the tables of its own architecture alone. */
        if (!libpfm_has_table(scope_pfm_table(&scope)))
            continue;
        size_t agreed = each_event(*cpu, agrees_with_libpfm);
        if (agreed < 15)
            fail_msg("%s: libpfm4 knows only %zu of its events", (*cpu)->name, agreed);
        total += agreed;
    }
    assert_true(total > 0);
    print_message("%zu codes agree\n", total);
}

/* The vendors' lists: $REFERENCE_DIR/facts/events.tsv */

struct listed_event {
    char cpu[16], name[96], terms[96], counters[32];
    uint64_t code;
    bool suspect;
};

static ARRAY(struct listed_event) listed;

/* Our codes that some list lacks, or has otherwise. */
static const struct exception unlisted[] = {
    /* Architectural, though not in the lists of Ice Lake clients. */
    {"LONGEST_LAT_CACHE.REFERENCE", 0x4f2e},
    {"cache-references", 0x4f2e},
    /* Architectural on Arm, and refused through sysfs on the cores that have no L3. */
    {"L3D_CACHE", 0x2b},
    {"L3D_CACHE_REFILL", 0x2a},
    /* Several unit masks at once. */
    {"fp_ret_sse_avx_ops.sp_flops", 0xf03},
    {"fp_ret_sse_avx_ops.dp_flops", 0xf003},
    {"ls_dmnd_fills_from_sys.dram_io_all", 0x4843},
    {"ls_inef_sw_pref.all", 0x352},
    /* With the width of the core as its counter mask. */
    {"de_no_dispatch_per_slot.no_ops_from_frontend.cycles", 0x1060001a0},
    {"de_no_dispatch_per_slot.no_ops_from_frontend.cycles", 0x1080001a0},
    /* On Zen 2 and 3, the code of libpfm4 and LIKWID. */
    {"fp_ret_sse_avx_ops.all", 0xf03},
    {0},
};

static void read_lists(void)
{
    const char *folder = getenv("REFERENCE_DIR");
    char path[PATH_MAX], line[1024], code[24];

    if (!folder || !*folder)
        skip();
    snprintf(path, sizeof path, "%s/facts/events.tsv", folder);
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    for (listed.count = 0; fgets(line, sizeof line, file);) {
        struct listed_event *row = array_push(&listed);

        assert_int_equal(sscanf(line, "%15s %95s %*s %95s %23s %31s", row->cpu, row->name,
                                row->terms, code, row->counters),
                         5);
        row->code = strtoull(code, NULL, 16);
        row->suspect = strstr(line, "suspect");
    }
    fclose(file);
}

static bool lists_cpu(const struct listed_event *row, const struct layer *cpu)
{
    return strcmp(row->cpu, strcmp(cpu->name, "n2_r0p0") == 0 ? "n2" : cpu->name) == 0;
}

static const struct listed_event *find_listed(const struct layer *cpu, const char *name)
{
    array_each (row, &listed)
        if (lists_cpu(row, cpu) && strcasecmp(row->name, name) == 0 && !row->suspect)
            return row;
    return NULL;
}

static bool encodes_as_listed(const char *text, const struct listed_event *row)
{
    const char *package = strchr(row->counters, ':');
    char terms[160];
    uint64_t code;

    if (event_raw_code(text, false, &code))
        return code == row->code;
    if (strcmp(text, "slots") == 0)
        return strcmp(row->counters, "fixed3") == 0;
    snprintf(terms, sizeof terms, "%s/%s/", package ? package + 1 : "cpu", row->terms);
    return strcmp(text, terms) == 0;
}

/* Whether the event goes by a listed name. The names of one event share their text. */
static bool has_listed_name(const struct layer *cpu, const char *text)
{
    for (const struct layer *layer = cpu; layer; layer = layer->parent)
        array_each (event, &layer->events)
            if (event->text == text && find_listed(cpu, event->name))
                return true;
    return false;
}

static bool agrees_with_list(const struct scope *scope, const struct named_event *event)
{
    const struct listed_event *row = find_listed(scope->cpu, event->name);
    uint64_t code;

    if (event_raw_code(event->text, false, &code) && is_among(unlisted, event->name, code))
        return false;
    if (row && !encodes_as_listed(event->text, row))
        fail_msg("%s: %s is %s, but listed as %s", scope->cpu->name, event->name, event->text,
                 row->terms);
    if (!has_listed_name(scope->cpu, event->text))
        fail_msg("%s: %s is not listed", scope->cpu->name, event->name);
    return row;
}

static bool is_checked_by_list(const struct layer *cpu)
{
    array_each (row, &listed)
        if (lists_cpu(row, cpu))
            return strstr(cpu->checked, "vendor list");
    return false;
}

TEST(codes_agree_with_the_vendors_lists)
{
    size_t total = 0;

    read_lists();
    array_each (cpu, &catalog->cpus)
        total += is_checked_by_list(*cpu) ? each_event(*cpu, agrees_with_list) : 0;
    assert_true(total > 1000);
    print_message("%zu codes agree\n", total);
}

/* The generated layers, which need no REFERENCE_DIR */

static bool agrees_with_generated(const struct scope *scope, const struct named_event *event)
{
    size_t depth = 0;
    uint64_t ours;

    while (scope->layers[depth] != catalog_generated(catalog, scope->cpu))
        depth++;
    const struct named_event *theirs = scope_event(scope, event->name, &depth);
    if (!theirs || !event_raw_code(event->text, false, &ours) ||
        is_among(unlisted, event->name, ours))
        return false;
    if (strcmp(event->text, theirs->text) != 0)
        fail_msg("%s: %s is %s, but %s in the vendor's table", scope->cpu->name, event->name,
                 event->text, theirs->text);
    return true;
}

/* A CPU file inherits its codes, and would hide those that have moved on a newer core. */
TEST(codes_agree_with_the_generated_layers)
{
    size_t total = 0;

    array_each (cpu, &catalog->cpus)
        total += (*cpu)->match_rules.count ? each_event(*cpu, agrees_with_generated) : 0;
    assert_true(total > 2000);
}

/* "2" or "0-3", with the more generous of "0-3;smt_off=0-7". */
static uint32_t listed_mask(const char *counters)
{
    const char *last_range = strpbrk(counters, "=,");
    char *end;
    unsigned long first = strtoul(last_range ? last_range + 1 : counters, &end, 10);
    unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;

    return (UINT32_C(2) << last) - (UINT32_C(1) << first);
}

static bool is_general(const struct listed_event *row)
{
    return strchr("0123456789c", *row->counters);
}

/* Broadwell lists one code under two names, with different counters. The stricter one holds. */
static uint32_t mask_of_code(const struct layer *cpu, uint64_t code)
{
    uint32_t mask = UINT32_MAX;

    array_each (row, &listed)
        if (row->code == code && is_general(row) && lists_cpu(row, cpu))
            mask &= listed_mask(row->counters);
    return mask;
}

static bool constraint_is_as_listed(const struct scope *scope, const struct listed_event *row,
                                    uint32_t all_counters)
{
    struct constraint constraint = scope_constraint(scope, row->code);
    bool is_fixed = strncmp(row->counters, "fixed", strlen("fixed")) == 0;

    if (constraint.pair != (strcmp(row->counters, "pair") == 0) ||
        constraint.needs_slots != (strcmp(row->counters, "metrics") == 0))
        return false;
    /* Skymont's fixed counters 4 to 6 are not planned for. Their events fit any general one. */
    if (is_fixed && row->counters[5] <= '3')
        return constraint.fixed == 1U << (row->counters[5] - '0');
    /* The kernel, and other events with the same unit mask, may narrow the vendor's list. */
    return !is_general(row) || !((constraint.counters ? constraint.counters : all_counters) &
                                 ~mask_of_code(scope->cpu, row->code));
}

TEST(counter_rules_agree_with_the_vendors_lists)
{
    size_t total = 0;

    read_lists();
    array_each (cpu, &catalog->cpus) {
        const struct scope scope = scope_of(catalog, *cpu, NULL);
        uint32_t all_counters = 0;

        array_each (row, &listed)
            all_counters |=
                lists_cpu(row, *cpu) && is_general(row) ? listed_mask(row->counters) : 0;
        array_each (row, &listed) {
            if (!lists_cpu(row, *cpu) || strstr(row->counters, "uncore"))
                continue;
            if (!constraint_is_as_listed(&scope, row, all_counters))
                fail_msg("%s: %s belongs on %s", row->cpu, row->name, row->counters);
            total++;
        }
    }
    assert_true(total > 1000);
    print_message("%zu events agree\n", total);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_agree_with_libpfm4),
        cmocka_unit_test(codes_agree_with_the_vendors_lists),
        cmocka_unit_test(codes_agree_with_the_generated_layers),
        cmocka_unit_test(counter_rules_agree_with_the_vendors_lists),
    };

    catalog = catalog_open();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    catalog_close(catalog);
    array_free(&listed);
    return failures;
}
