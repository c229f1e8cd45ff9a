/* The events that perf names on every CPU: hardware, software and cache events. */
#include "event/lookup.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"
#include "machine/pmu.h"

#define EXTENDED_TYPE_SHIFT 32

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* clang-format off */
#define ACCESSES(name, cache, operation, one, many, what, arm_access, arm_miss)                    \
    {name "-" many, "", CACHE(cache, operation, ACCESS), what " " many, arm_access, FIGURE_NONE},  \
    {name "-" one "-misses", "", CACHE(cache, operation, MISS), what " " many " that missed",      \
     arm_miss, FIGURE_NONE}
#define LOADS(name, cache, what, arm_access, arm_miss)                                             \
    ACCESSES(name, cache, READ, "load", "loads", what, arm_access, arm_miss)
#define STORES(name, cache, what) ACCESSES(name, cache, WRITE, "store", "stores", what, NULL, NULL)
#define PREFETCHES(name, cache, what)                                                              \
    ACCESSES(name, cache, PREFETCH, "prefetch", "prefetches", what, NULL, NULL)

static const struct generic_event events[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES),
     "Core clock cycles while not halted", "cpu_cycles", FIGURE_NONE},
    {"instructions", "", HARDWARE(INSTRUCTIONS),
     "Instructions retired", "inst_retired", FIGURE_NONE},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS),
     "Branches retired", "br_retired", FIGURE_NONE},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES),
     "Mispredicted branches", "br_mis_pred", FIGURE_NONE},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES),
     "Cache accesses: L3 on Intel, L2 on AMD, L1D on Arm", "l1d_cache", FIGURE_NONE},
    {"cache-misses", "", HARDWARE(CACHE_MISSES),
     "Cache misses: L3 on Intel, L2 on AMD, L1D on Arm", "l1d_cache_refill", FIGURE_NONE},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end delivered nothing", "stall_frontend", FIGURE_NONE},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end accepted nothing", "stall_backend", FIGURE_NONE},
    {"ref-cycles", "ref-cpu-cycles", HARDWARE(REF_CPU_CYCLES),
     "Cycles at the base frequency while not halted", NULL, FIGURE_NONE},
    {"bus-cycles", "", HARDWARE(BUS_CYCLES),
     "Cycles of the bus clock", "bus_cycles", FIGURE_NONE},

    LOADS("L1-dcache", L1D, "Level 1 data cache", "l1d_cache", "l1d_cache_refill"),
    STORES("L1-dcache", L1D, "Level 1 data cache"),
    PREFETCHES("L1-dcache", L1D, "Level 1 data cache"),
    LOADS("L1-icache", L1I, "Level 1 instruction cache", "l1i_cache", "l1i_cache_refill"),
    PREFETCHES("L1-icache", L1I, "Level 1 instruction cache"),
    LOADS("LLC", LL, "Last-level cache", "ll_cache_rd", "ll_cache_miss_rd"),
    STORES("LLC", LL, "Last-level cache"),
    PREFETCHES("LLC", LL, "Last-level cache"),
    LOADS("dTLB", DTLB, "Data TLB", "l1d_tlb", "l1d_tlb_refill"),
    STORES("dTLB", DTLB, "Data TLB"),
    PREFETCHES("dTLB", DTLB, "Data TLB"),
    LOADS("iTLB", ITLB, "Instruction TLB", "l1i_tlb", "l1i_tlb_refill"),
    LOADS("branch", BPU, "Branch predictor", "br_pred", "br_mis_pred"),
    LOADS("node", NODE, "Local memory", NULL, NULL),
    STORES("node", NODE, "Local memory"),
    PREFETCHES("node", NODE, "Local memory"),

    {"task-clock", "", SOFTWARE(TASK_CLOCK),
     "Nanoseconds that a task ran", NULL, FIGURE_BUSY_TIME},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK),
     "Nanoseconds on a CPU's clock", NULL, FIGURE_NONE},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES),
     "Switches from one task to another", NULL, FIGURE_SWITCHES},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
     "Moves of a task to another CPU", NULL, FIGURE_MIGRATIONS},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS),
     "Page faults", NULL, FIGURE_FAULTS},
    {"minor-faults", "page-faults-min", SOFTWARE(PAGE_FAULTS_MIN),
     "Page faults served from memory", NULL, FIGURE_MINOR_FAULTS},
    {"major-faults", "page-faults-maj", SOFTWARE(PAGE_FAULTS_MAJ),
     "Page faults that waited for a disk", NULL, FIGURE_MAJOR_FAULTS},
    {"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses that the kernel fixed", NULL, FIGURE_NONE},
    {"emulation-faults", "", SOFTWARE(EMULATION_FAULTS),
     "Instructions that the kernel emulated", NULL, FIGURE_NONE},
    {"cgroup-switches", "", PERF_TYPE_SOFTWARE, 11, /* in the headers since Linux 5.13 */
     "Switches to a task of another cgroup", NULL, FIGURE_NONE},
};

/* The words of a cache event's name, by the number that each stands for. */
static const char *const cache_words[] = {
    " l1-dcache l1-d l1d l1-data ", " l1-icache l1-i l1i l1-instruction ", " llc ll ",
    " dtlb d-tlb data-tlb ", " itlb i-tlb instruction-tlb ", " branch bpu btb bpc ", " node ", NULL};
static const char *const operation_words[] = {
    " loads load read ", " stores store write ", " prefetches prefetch ", NULL};
static const char *const result_words[] = {" refs reference ops access ", " misses miss ", NULL};
/* clang-format on */

const struct generic_event *generic_event_at(size_t index)
{
    return index < LENGTH(events) ? &events[index] : NULL;
}

/* Passes the word that the name starts with, and returns its number; or -1. */
static int take_word(const char **name, const char *const *words)
{
    for (int number = 0; words[number]; number++) {
        for (const char *word = words[number] + 1; *word; word = strchr(word, ' ') + 1) {
            size_t length = strcspn(word, " ");

            if (strncmp(*name, word, length) == 0 && strchr("-", (*name)[length])) {
                *name += length + ((*name)[length] == '-');
                return number;
            }
        }
    }
    return -1;
}

/* perf's other spellings, such as l1d-read-miss and LLC-misses. Loads go without saying. */
static const struct generic_event *cache_event_named(const char *name)
{
    int cache = take_word(&name, cache_words), operation = take_word(&name, operation_words);
    int result = take_word(&name, result_words);

    if (cache < 0 || *name || (operation < 0 && result < 0))
        return NULL;
    int config = cache | (operation < 0 ? 0 : operation << 8) | (result < 0 ? 0 : result << 16);
    for (size_t i = 0; i < LENGTH(events); i++)
        if (events[i].type == PERF_TYPE_HW_CACHE && events[i].config == (uint32_t)config)
            return &events[i];
    return NULL;
}

/* In lower case; and libpfm4's PERF_COUNT_HW_CPU_CYCLES becomes cpu-cycles. */
static const char *normalize(char *name)
{
    static const char *const prefixes[] = {"perf_count_hw_", "perf_count_sw_"};

    text_lower(name);
    if (text_starts_with(name, "perf::"))
        name += strlen("perf::");
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        if (!text_starts_with(name, prefixes[i]))
            continue;
        name += strlen(prefixes[i]);
        for (char *at = name; (at = strpbrk(at, "_:"));)
            *at = '-';
    }
    return name;
}

const struct generic_event *generic_event_named(const char *name)
{
    char copy[64];

    if (snprintf(copy, sizeof copy, "%s", name) >= (int)sizeof copy)
        return NULL;
    name = normalize(copy);
    if (!*name)
        return NULL;
    for (size_t i = 0; i < LENGTH(events); i++)
        if (strcasecmp(events[i].name, name) == 0 || strcmp(events[i].alias, name) == 0)
            return &events[i];
    return cache_event_named(text_starts_with(name, "cache-") ? name + 6 : name);
}

const char *event_generic_name(const char *name)
{
    const struct generic_event *generic = generic_event_named(name);

    return generic ? generic->name : NULL;
}

bool generic_event_is_in_kernel(const struct generic_event *generic)
{
    return strstr(generic->name, "-switches") || strstr(generic->name, "-migrations");
}

bool generic_event_always_counts(const struct generic_event *generic)
{
    return fnmatch("@(?(ref-)cycles|instructions|branches|*-clock)", generic->name, FNM_EXTMATCH) ==
           0;
}

int generic_event_encode(const struct event_query *query, const struct generic_event *generic)
{
    const struct pmu *pmu = query->core_type->pmu;
    bool is_hybrid = query->machine->core_type_count > 1;
    struct event *event = query->event;

    event->always_counts =
        generic->type == PERF_TYPE_HARDWARE && generic_event_always_counts(generic);
    if (generic->type == PERF_TYPE_SOFTWARE)
        pmu = pmu_named(query->machine, "software");
    /* Before Linux 6.6, an Arm PMU cannot be named in a generic event. */
    else if (pmu && is_hybrid && generic->arm_name &&
             sysfs_encode_alias(query, pmu, generic->arm_name) == 0)
        return 0;
    int status = event_set_pmu(query, pmu);
    event->encoding.type = generic->type;
    event->encoding.config = generic->config;
    event->figure = generic->figure;
    event->kernel_only = generic_event_is_in_kernel(generic);
    if (pmu && pmu->kind == PMU_CORE && is_hybrid)
        event->encoding.config |= (uint64_t)pmu->type << EXTENDED_TYPE_SHIFT;
    return status;
}
