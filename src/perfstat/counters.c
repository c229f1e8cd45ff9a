#include "perfstat/counters.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "event/event.h"
#include "event/label.h"

#define HASH_STEP UINT64_C(0x9e3779b97f4a7c15)

/* Counters */

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

static bool is_clock(const struct event_label *label)
{
    static const char *const clocks[] = {"task-clock", "cpu-clock", "task-clock-msecs",
                                         "cpu-clock-msecs", NULL};

    return is_one_of(label->event, clocks);
}

static bool is_hardware(const struct event_label *label, const char *unit)
{
    static const char *const others[] = {"context-switches",
                                         "cpu-migrations",
                                         "page-faults",
                                         "minor-faults",
                                         "major-faults",
                                         "alignment-faults",
                                         "emulation-faults",
                                         "cgroup-switches",
                                         "dummy",
                                         "bpf-output",
                                         "duration_time",
                                         "user_time",
                                         "system_time",
                                         NULL};
    const char *generic = event_generic_name(label->event);

    if (*label->pmu)
        return event_label_has_core_pmu(label);
    return !*unit && !is_clock(label) && !is_one_of(generic ? generic : label->event, others) &&
           !strchr(label->event, ':') && strncasecmp(label->event, "unc_", strlen("unc_")) != 0;
}

/* "uncore_imc_3" is of the family "uncore_imc", whose members are summed. */
static void drop_instance(char *pmu)
{
    char *mark = strrchr(pmu, '_');

    if (mark && isdigit((unsigned char)mark[1]) && !mark[1 + strspn(mark + 1, "0123456789")])
        *mark = '\0';
}

/* As perf printed it, less the PMU where that says no more than the core type does. */
static const char *name_of(struct event_label *label, bool pmu_is_apart, struct arena *arena)
{
    bool is_core = event_label_has_core_pmu(label);

    if (!is_core)
        drop_instance(label->pmu);
    if (pmu_is_apart || !*label->pmu || (is_core && !strpbrk(label->event, ",=")))
        return arena_printf(arena, "%s%s%s", label->event, *label->modifiers ? ":" : "",
                            label->modifiers);
    return arena_printf(arena, "%s/%s/%s", label->pmu, label->event, label->modifiers);
}

/* ANY_CORE_TYPE for no PMU or "cpu"; MAX_CORE_TYPES if there are too many. */
static int core_type_of(struct inventory *inventory, const struct event_label *label)
{
    int type = 0;

    if (!event_label_has_core_pmu(label) || strcmp(label->pmu, "cpu") == 0)
        return ANY_CORE_TYPE;
    while (type < inventory->core_type_count &&
           strcmp(inventory->core_types[type], label->pmu) != 0)
        type++;
    if (type == inventory->core_type_count && type < MAX_CORE_TYPES)
        inventory->core_types[inventory->core_type_count++] =
            arena_strdup(&inventory->arena, label->pmu);
    return type;
}

static struct stock stock_of(struct inventory *inventory, const struct reading *reading,
                             size_t occurrence)
{
    struct event_label label;

    event_label_parse(reading->event, &label);
    bool pmu_is_apart = *reading->pmu && !*label.pmu;
    if (pmu_is_apart)
        snprintf(label.pmu, sizeof label.pmu, "%s", reading->pmu);
    struct stock stock = {.occurrence = occurrence,
                          .core_type = core_type_of(inventory, &label),
                          .is_hardware = is_hardware(&label, reading->unit),
                          .is_clock = is_clock(&label),
                          .is_user_only = event_label_is_user_only(&label),
                          .share = reading->share};
    stock.name = name_of(&label, pmu_is_apart, &inventory->arena);
    return stock;
}

static int add_stock(struct inventory *inventory, const struct stock *stock, size_t *counter,
                     struct error *error)
{
    for (*counter = 0; *counter < inventory->stocks.count; ++*counter) {
        const struct stock *old = &inventory->stocks.at[*counter];

        if (old->occurrence == stock->occurrence && old->core_type == stock->core_type &&
            strcmp(old->name, stock->name) == 0)
            return 0;
    }
    if (stock->core_type == MAX_CORE_TYPES)
        return failure(error, E2BIG, "more than %d core types", MAX_CORE_TYPES);
    if (*counter == PLAN_MAX_COUNTERS)
        return failure(error, E2BIG, "more than %d events", PLAN_MAX_COUNTERS);
    *array_push(&inventory->stocks) = *stock;
    inventory->changed = true;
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

static int find_counter(struct inventory *inventory, struct block *block, struct map *seen,
                        struct reading *reading, struct error *error)
{
    uint64_t event = hash_text(reading->event) * HASH_STEP + hash_text(reading->pmu);
    uint64_t row = hash_text(reading->label) * HASH_STEP + hash_text(reading->cgroup);
    size_t occurrence = count_occurrence(seen, event * HASH_STEP * HASH_STEP + row, &block->arena);
    uint64_t key = event * HASH_STEP + occurrence;
    const size_t *known = map_get(&inventory->known, key);

    if (known) {
        reading->counter = *known;
        return 0;
    }
    struct stock stock = stock_of(inventory, reading, occurrence);
    int status = add_stock(inventory, &stock, &reading->counter, error);
    if (status == 0)
        map_put(&inventory->known, key,
                arena_copy(&inventory->arena, &reading->counter, 1, sizeof reading->counter));
    return status;
}

/* What the counts tell */

static int note_cpu(struct inventory *inventory, const struct reading *reading, struct error *error)
{
    int type = inventory->stocks.at[reading->counter].core_type;
    int cpu = capture_label_number(reading);

    if (cpu < 0 || cpu >= INTSET_MAX)
        return failure(error, E2BIG, "'%s' is not a CPU below %d", reading->label, INTSET_MAX);
    inventory->changed |= !intset_has(&inventory->cpus, cpu);
    intset_add(&inventory->cpus, cpu);
    if (type != ANY_CORE_TYPE && !reading->missing) {
        inventory->changed |= !intset_has(&inventory->cpus_of_type[type], cpu);
        intset_add(&inventory->cpus_of_type[type], cpu);
    }
    return 0;
}

static void note_value(struct inventory *inventory, const struct reading *reading)
{
    bool was_all_zero = inventory_is_all_zero(inventory);

    if (inventory->stocks.at[reading->counter].is_hardware && !reading->missing) {
        inventory->hardware_ran = true;
        inventory->hardware_counted |= strpbrk(reading->value, "123456789") != NULL;
    }
    inventory->changed |= was_all_zero != inventory_is_all_zero(inventory);
}

bool inventory_is_all_zero(const struct inventory *inventory)
{
    return inventory->hardware_ran && !inventory->hardware_counted;
}

int inventory_take(struct inventory *inventory, struct block *block, const struct input *input,
                   struct error *error)
{
    struct map seen = {0};
    int status = 0;

    inventory->changed |= block->interval && !inventory->has_length;
    inventory->has_length |= block->interval != 0;
    inventory->maybe_cpus |= block_scope(block) != RUN_TASKS;
    for (size_t i = 0; status == 0 && i < block->readings.count; i++) {
        struct reading *reading = &block->readings.at[i];

        status = find_counter(inventory, block, &seen, reading, error);
        if (status == 0 && reading->kind == ROW_CPU)
            status = note_cpu(inventory, reading, error);
        if (status == 0)
            note_value(inventory, reading);
        else
            status = input_blame(input, reading->line, error);
    }
    map_free(&seen);
    return status;
}

void inventory_free(struct inventory *inventory)
{
    array_free(&inventory->stocks);
    array_free(&inventory->cpus);
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        array_free(&inventory->cpus_of_type[type]);
    map_free(&inventory->known);
    arena_free(&inventory->arena);
}
