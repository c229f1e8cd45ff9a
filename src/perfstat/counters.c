#include "perfstat/counters.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "event/event.h"
#include "event/figure.h"
#include "event/spec.h"
#include "hwtop/text.h"

#define HASH_STEP UINT64_C(0x9e3779b97f4a7c15)

/* Counters */

static bool is_hardware(const struct event_spec *spec, const char *unit)
{
    static const char software[] = "@(@(context|cgroup)-switches|cpu-migrations|@(page|minor|major|"
                                   "alignment|emulation)-faults|"
                                   "dummy|bpf-output|@(duration|user|system)_time|unc_*|*:*)";
    const char *generic = event_generic_name(spec->event);

    if (*spec->pmu)
        return event_spec_has_core_pmu(spec);
    return !*unit && !event_spec_is_clock(spec) &&
           fnmatch(software, generic ? generic : spec->event, FNM_EXTMATCH | FNM_CASEFOLD) != 0;
}

/* "uncore_imc_3" is of the family "uncore_imc", whose members are summed. */
static void drop_instance(char *pmu)
{
    char *mark = strrchr(pmu, '_');

    if (mark && isdigit((unsigned char)mark[1]) && !mark[1 + strspn(mark + 1, DIGITS)])
        *mark = '\0';
}

/* As perf printed it, less the PMU where that says no more than the core type does. */
static const char *name_of(struct event_spec *spec, bool pmu_is_apart, struct arena *arena)
{
    bool is_core = event_spec_has_core_pmu(spec);

    if (!is_core)
        drop_instance(spec->pmu);
    if (pmu_is_apart || !*spec->pmu || (is_core && !strpbrk(spec->event, ",=")))
        return arena_printf(arena, "%s%s%s", spec->event, *spec->modifiers ? ":" : "",
                            spec->modifiers);
    return arena_printf(arena, "%s/%s/%s", spec->pmu, spec->event, spec->modifiers);
}

/* ANY_CORE_TYPE for no PMU or "cpu"; MAX_CORE_TYPES if there are too many. */
static int core_type_of(struct capture_counters *counters, const struct event_spec *spec)
{
    int type = 0;

    if (!event_spec_has_core_pmu(spec) || strcmp(spec->pmu, "cpu") == 0)
        return ANY_CORE_TYPE;
    while (type < counters->core_type_count && strcmp(counters->core_types[type], spec->pmu) != 0)
        type++;
    if (type == counters->core_type_count && type < MAX_CORE_TYPES)
        counters->core_types[counters->core_type_count++] =
            arena_strdup(&counters->arena, spec->pmu);
    return type;
}

static struct capture_counter counter_of(struct capture_counters *counters,
                                         const struct capture_reading *reading, size_t occurrence)
{
    struct event_spec spec;

    event_spec_parse(reading->event, &spec, &(struct error){0});
    bool pmu_is_apart = *reading->pmu && !*spec.pmu;
    if (pmu_is_apart)
        snprintf(spec.pmu, sizeof spec.pmu, "%s", reading->pmu);
    /* Core types are told apart by this name, which the kernel spells in lower case. */
    if (event_spec_has_core_pmu(&spec))
        text_lower(spec.pmu);
    struct capture_counter counter = {.occurrence = occurrence,
                                      .core_type = core_type_of(counters, &spec),
                                      .is_hardware = is_hardware(&spec, reading->unit),
                                      .is_clock = event_spec_is_clock(&spec),
                                      .mode = event_spec_sole_mode(&spec),
                                      .share = reading->share};
    counter.name = name_of(&spec, pmu_is_apart, &counters->arena);
    counter.unit =
        counter.is_clock ? "" : text_clean(arena_strdup(&counters->arena, reading->unit));
    *spec.modifiers = '\0';
    counter.name_in_all_modes = name_of(&spec, pmu_is_apart, &counters->arena);
    return counter;
}

static int add_counter(struct capture_counters *counters, const struct capture_counter *counter,
                       size_t *index, struct error *error)
{
    for (*index = 0; *index < counters->list.count; ++*index) {
        const struct capture_counter *old = &counters->list.at[*index];

        if (old->occurrence == counter->occurrence && old->core_type == counter->core_type &&
            strcmp(old->name, counter->name) == 0)
            return 0;
    }
    if (counter->core_type == MAX_CORE_TYPES)
        return failure(error, E2BIG, "more than %d core types", MAX_CORE_TYPES);
    if (*index == PLAN_MAX_COUNTERS)
        return failure(error, E2BIG, "more than %d events", PLAN_MAX_COUNTERS);
    *array_push(&counters->list) = *counter;
    counters->changed = true;
    return 0;
}

/* How often this key has come up before. */
static size_t count_occurrence(struct map *seen, uint64_t key, struct arena *arena)
{
    size_t *times = map_get(seen, key);

    if (!times)
        map_put(seen, key, times = arena_alloc(arena, 1, sizeof *times));
    return (*times)++;
}

static int find_counter(struct capture_counters *counters, struct block *block, struct map *seen,
                        struct capture_reading *reading, struct error *error)
{
    uint64_t event = hash_text(reading->event) * HASH_STEP + hash_text(reading->pmu);
    size_t occurrence = count_occurrence(seen, reading_hash(reading), &block->arena);
    uint64_t key = event * HASH_STEP + occurrence;
    const size_t *known = map_get(&counters->known, key);

    if (known) {
        reading->counter = *known;
        return 0;
    }
    struct capture_counter counter = counter_of(counters, reading, occurrence);
    int status = add_counter(counters, &counter, &reading->counter, error);
    if (status == 0)
        map_put(&counters->known, key,
                arena_copy(&counters->arena, &reading->counter, 1, sizeof reading->counter));
    return status;
}

static bool are_halves(const struct capture_counter *user, const struct capture_counter *kernel)
{
    return kernel->mode == MODE_KERNEL && user->occurrence == kernel->occurrence &&
           user->core_type == kernel->core_type &&
           strcmp(user->name_in_all_modes, kernel->name_in_all_modes) == 0;
}

/* An event that a block counts in user mode and in kernel mode apart gets a counter for both. */
static void add_sums(struct capture_counters *counters, const struct block *block)
{
    bool printed[PLAN_MAX_COUNTERS] = {false};
    size_t count = counters->list.count, at;

    array_each (reading, &block->readings)
        printed[reading->counter] = true;
    for (size_t user = 0; user < count; user++) {
        if (!printed[user] || counters->list.at[user].mode != MODE_USER)
            continue;
        for (size_t kernel = 0; kernel < count; kernel++) {
            if (!printed[kernel] ||
                !are_halves(&counters->list.at[user], &counters->list.at[kernel]))
                continue;
            struct capture_counter sum = counters->list.at[user];

            sum.name = sum.name_in_all_modes;
            sum.mode = 0;
            if (add_counter(counters, &sum, &at, &(struct error){0}) < 0)
                return;
            counters->list.at[at].is_sum = true;
            counters->list.at[at].user_part = user;
            counters->list.at[at].kernel_part = kernel;
        }
    }
}

/* The footer of a command's report tells what this event would have. */
static void add_duration(struct capture_counters *counters, const struct block *block)
{
    const char *name = figure_name(FIGURE_DURATION);
    const struct capture_counter duration = {.name = name,
                                             .name_in_all_modes = name,
                                             .unit = "ns",
                                             .core_type = ANY_CORE_TYPE,
                                             .is_implied = true,
                                             .share = 1};

    if (block_is_whole_command(block) && block->interval && block->readings.at->kind == ROW_TOTAL &&
        !block_counted_duration(block))
        add_counter(counters, &duration, &(size_t){0}, &(struct error){0});
}

/* What the counts tell */

static int note_cpu(struct capture_counters *counters, const struct capture_reading *reading,
                    struct error *error)
{
    int type = counters->list.at[reading->counter].core_type;
    int cpu = capture_label_number(reading);

    if (cpu < 0 || cpu >= INTSET_MAX)
        return failure(error, E2BIG, "'%s' is not a CPU below %d", reading->label, INTSET_MAX);
    counters->changed |= !intset_has(&counters->cpus, cpu);
    intset_add(&counters->cpus, cpu);
    if (type != ANY_CORE_TYPE && !reading->missing) {
        counters->changed |= !intset_has(&counters->cpus_of_type[type], cpu);
        intset_add(&counters->cpus_of_type[type], cpu);
    }
    return 0;
}

static void note_value(struct capture_counters *counters, const struct capture_reading *reading)
{
    bool was_all_zero = counters_are_all_zero(counters);

    if (counters->list.at[reading->counter].is_hardware && !reading->missing) {
        counters->hardware_ran = true;
        counters->hardware_counted |= strpbrk(reading->value, "123456789") != NULL;
    }
    counters->changed |= was_all_zero != counters_are_all_zero(counters);
}

bool counters_are_all_zero(const struct capture_counters *counters)
{
    return counters->hardware_ran && !counters->hardware_counted;
}

int counters_add_block(struct capture_counters *counters, struct block *block,
                       const struct input *input, struct error *error)
{
    struct map seen = {0};
    int status = 0;

    counters->changed |= block->interval && !counters->has_length;
    counters->has_length |= block->interval != 0;
    counters->maybe_cpus |= block_scope(block) != RUN_TASKS;
    for (size_t i = 0; status == 0 && i < block->readings.count; i++) {
        struct capture_reading *reading = &block->readings.at[i];

        status = find_counter(counters, block, &seen, reading, error);
        if (status == 0 && reading->kind == ROW_CPU)
            status = note_cpu(counters, reading, error);
        if (status == 0)
            note_value(counters, reading);
        else
            status = input_blame(input, reading->line, error);
    }
    if (status == 0) {
        add_sums(counters, block);
        add_duration(counters, block);
    }
    map_free(&seen);
    return status;
}

void counters_free(struct capture_counters *counters)
{
    array_free(&counters->list);
    array_free(&counters->cpus);
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        array_free(&counters->cpus_of_type[type]);
    free(counters->modes_note);
    map_free(&counters->known);
    arena_free(&counters->arena);
}
