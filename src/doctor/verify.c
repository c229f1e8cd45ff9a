/* Counts the known loops with this machine's CPU file, and holds each metric against its range. */
#include "doctor/report.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "doctor/checks.h"
#include "hwtop/value.h"
#include "machine/topology.h"
#include "os/os.h"
#include "perf/group.h"

/* Each takes a few milliseconds. */
static const struct {
    const char *name;
    uint64_t iterations;
} loops[LOOP_COUNT] = {
    [LOOP_ADD] = {"add", 2000000},
    [LOOP_GUESS] = {"guess", 500000},
    [LOOP_CHASE] = {"chase", LOOP_CHAIN_LENGTH},
    [LOOP_MULTIPLY] = {"multiply", 1000000},
    [LOOP_JUMP] = {"jump", 500},
};

struct verifier {
    struct plan *plan;
    struct os_chain *chain;
    json_t *rows, *failed_events;
    int passed, failed, skipped;
};

/* The loops are all in user mode, so interrupts are left out of the counts. */
static struct plan *plan_checks(struct machine *machine, struct catalog *catalog,
                                struct error *error)
{
    ARRAY(const char *) names = {0};
    const struct preset *preset;
    struct plan *plan = NULL;

    for (size_t i = 0; check_at(i); i++)
        *array_push(&names) = check_at(i)->metric;
    const struct selection selection = {.metrics = names.at, .metric_count = names.count};
    if (catalog_select(catalog, machine, &selection, &preset, error) == 0 &&
        plan_build(machine, catalog, preset, (struct plan_use){0}, &plan, error) == 0)
        array_each (counter, &plan->counters)
            counter->encoding.exclude_kernel = true;
    array_free(&names);
    return plan;
}

/* Returns how long the loop ran. A group that fails is left unscheduled. */
static uint64_t count_group(const struct verifier *verifier, const struct group *group,
                            enum os_loop loop, struct row *row)
{
    const struct place self = {.pid = 0, .cpu = -1, .disabled = true};
    size_t descriptors = GROUP_MAX_COUNTERS;
    struct reading reading = {0};
    struct perf_group open;
    int status = perf_group_open(&open, verifier->plan, group, &self, &descriptors);

    if (loop == LOOP_CHASE)
        os_chain_flush(verifier->chain);
    if (status == 0 && (status = perf_group_enable(&open)) == 0) {
        os_loop_run(loop, verifier->chain, loops[loop].iterations);
        perf_group_disable(&open);
        status = perf_group_read(&open, &reading);
    }
    perf_group_close(&open);
    if (status)
        reading = (struct reading){.enabled = 1};
    row_add_reading(row, verifier->plan, group, &reading);
    return reading.enabled;
}

/* The loop runs once for each group, so that nothing is multiplexed. */
static struct frame *count_loop(const struct verifier *verifier, int core_type, int cpu,
                                enum os_loop loop)
{
    const struct plan *plan = verifier->plan;
    struct frame *frame = frame_new(verifier->plan, ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, cpu, 0);

    array_each (group, &plan->groups)
        if (group->core_type == core_type)
            frame->interval +=
                count_group(verifier, group, loop, row) / plan_group_count(plan, core_type);
    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type == ANY_CORE_TYPE) /* the clocks that GHz divides by */
            row->counts[i] = count_scaled((double)frame->interval, 1, 1);
    return frame;
}

static json_t *describe_range(const struct check *check)
{
    const char *unit = check_is_per_iteration(check) ? " per iteration" : "";

    if (isinf(check->high))
        return json_sprintf("at least %.4g%s", check->low, unit);
    if (check->low == 0)
        return json_sprintf("at most %.4g%s", check->high, unit);
    return json_sprintf("%.4g to %.4g%s", check->low, check->high, unit);
}

/* The codes and counts behind a failure tell a wrong event from a wrong formula. */
static void list_events(json_t *rows, const struct check *check, const struct frame *frame,
                        int core_type)
{
    const struct plan *plan = frame->plan;
    const struct binding *binding = &plan_column(plan, check->metric)->bindings[core_type];

    for (size_t i = 0; i < binding->operand_count; i++) {
        int index = binding->operands[i].counter;
        const struct counter *counter = &plan->counters.at[index];
        const struct count *count = &frame->rows[ROW_CPU].at[0]->counts[index];

        json_array_append_new(
            rows,
            json_pack("{ss ss ss ss si so so}", "pmu", plan->machine->core_types[core_type].name,
                      "metric", check->metric, "loop", loops[check->loop].name, "event",
                      counter->name, "type", (int)counter->encoding.type, "config",
                      json_sprintf("0x%" PRIx64, counter->encoding.config), "count",
                      count->missing ? json_null() : json_integer(llround(count->value))));
    }
}

/* A metric that cannot be counted is skipped. One that is counted and makes no sense fails. */
static void judge(struct verifier *verifier, const struct check *check, const struct frame *frame,
                  int core_type)
{
    const char *pmu = frame->plan->machine->core_types[core_type].name;
    struct value value = value_named(frame, frame->rows[ROW_CPU].at[0], check->metric);
    double number =
        value.number / (check_is_per_iteration(check) ? (double)loops[check->loop].iterations : 1);
    bool is_skipped =
        value.missing && value.missing != MISSING_IDLE && value.missing != MISSING_IMPLAUSIBLE;
    bool passes = !value.missing && number >= check->low && number <= check->high;
    const char *result;

    if (is_skipped) {
        result = "skipped";
        verifier->skipped++;
    } else if (passes) {
        result = "pass";
        verifier->passed++;
    } else {
        result = "FAIL";
        verifier->failed++;
        list_events(verifier->failed_events, check, frame, core_type);
    }
    json_t *measured =
        value.missing ? json_string(missing_name(value.missing)) : json_sprintf("%.4g", number);
    json_array_append_new(verifier->rows,
                          json_pack("{ss ss ss so so ss}", "pmu", pmu, "metric", check->metric,
                                    "loop", loops[check->loop].name, "expected",
                                    describe_range(check), "measured", measured, "result", result));
}

static void verify_core_type(struct verifier *verifier, int core_type)
{
    const struct machine *machine = verifier->plan->machine;
    int cpu = topology_first_cpu(machine, core_type);
    struct frame *frames[LOOP_COUNT];

    /* With one core type any CPU will do, and in a container the first may be out of reach. */
    if (machine->core_types[core_type].hardware ||
        (machine->core_type_count > 1 && os_run_on(cpu) != 0))
        return;
    for (enum os_loop loop = 0; loop < LOOP_COUNT; loop++)
        frames[loop] = count_loop(verifier, core_type, cpu, loop);
    os_run_on(-1);
    for (size_t i = 0; check_at(i); i++)
        judge(verifier, check_at(i), frames[check_at(i)->loop], core_type);
    for (enum os_loop loop = 0; loop < LOOP_COUNT; loop++)
        frame_unref(frames[loop]);
}

static bool uses_core_events(const struct plan *plan, const struct column *column)
{
    for (int type = 0; type < plan->machine->core_type_count; type++)
        for (size_t i = 0; i < column->bindings[type].operand_count; i++)
            if (plan->counters.at[column->bindings[type].operands[i].counter].core_type == type)
                return true;
    return false;
}

/* The hardware metrics of the built-in presets that work here, and that no loop tests. */
static json_t *list_unchecked(const struct plan *checked, const struct catalog *catalog)
{
    json_t *seen = json_object(), *names = json_array();
    const struct preset *preset;

    for (size_t i = 0; (preset = catalog_preset_at(catalog, i)); i++) {
        struct plan *plan;

        if (preset->path || plan_build(checked->machine, catalog, preset, (struct plan_use){0},
                                       &plan, &(struct error){0}))
            continue;
        array_each (column, &plan->columns) {
            const char *name = column->metric.name;

            if (column->role != COLUMN_METRIC || !uses_core_events(plan, column) ||
                plan_column(checked, name) || json_object_get(seen, name))
                continue;
            json_object_set_new(seen, name, json_true());
            json_array_append_new(names, json_string(name));
        }
        plan_unref(plan);
    }
    json_decref(seen);
    return names;
}

/* Fills in the summary. Fails unless some checks ran and all of those passed. */
static int conclude(json_t *summary, const struct verifier *verifier, const struct catalog *catalog,
                    struct error *error)
{
    int ran = verifier->passed + verifier->failed;

    if (!ran) {
        const struct diagnosis diagnosis = machine_diagnose(verifier->plan->machine, false);
        const char *reason = diagnosis.count    ? diagnosis.lines[0]
                             : !verifier->chain ? "The loops exist only for x86-64 and arm64"
                                                : "No counter was free";

        json_object_set_new(summary, "reason", json_string(reason));
        return failure(error, EIO, "nothing can be verified here. %s", reason);
    }
    json_object_set_new(summary, "result", json_string(verifier->failed ? "FAIL" : "pass"));
    json_object_set_new(summary, "metrics_with_no_check", list_unchecked(verifier->plan, catalog));
    if (!verifier->failed)
        return 0;
    return failure(error, EIO,
                   "%d of %d checks failed; if they fail on a quiet machine too, please report it "
                   "with the output of: hwtop --doctor --verify --format markdown",
                   verifier->failed, ran);
}

int report_verification(json_t *report, struct machine *machine, struct catalog *catalog,
                        struct error *error)
{
    struct verifier verifier = {.plan = plan_checks(machine, catalog, error),
                                .chain = os_chain_new(),
                                .rows = json_array(),
                                .failed_events = json_array()};

    for (int type = 0; verifier.plan && verifier.chain && type < machine->core_type_count; type++)
        verify_core_type(&verifier, type);
    json_t *summary =
        json_pack("{ss si si si}", "result", "nothing verified", "passed", verifier.passed,
                  "failed", verifier.failed, "skipped", verifier.skipped);
    int status = verifier.plan ? conclude(summary, &verifier, catalog, error) : -EIO;

    json_object_set_new(report, "checks", verifier.rows);
    if (verifier.failed)
        json_object_set(report, "events_of_failed_checks", verifier.failed_events);
    json_object_set_new(report, "summary", summary);
    json_decref(verifier.failed_events);
    os_chain_free(verifier.chain);
    plan_unref(verifier.plan);
    return status;
}
