/* What belongs to a socket rather than to a CPU: package PMUs and temperature sensors. */
#include "collect/collector.h"

#include <string.h>

#include "machine/sensors.h"
#include "perf/group.h"
#include "probe/probe.h"
#include "proc/figure_set.h"

struct box {
    struct perf_group open;
    const struct group *group;
    enum missing missing; /* why it is not open */
    int socket;
    bool is_stale; /* its last reading failed, so the next one spans more than an interval */
};

struct packages {
    struct collector collector;
    ARRAY(struct box) boxes;
};

static int socket_of(const struct monitor *monitor, int cpu)
{
    const struct cpu *known = machine_cpu(monitor->machine, cpu);

    return known && known->socket > 0 ? known->socket : 0;
}

static bool in_target(const struct monitor *monitor, int socket)
{
    array_each (cpu, &monitor->online)
        if (socket_of(monitor, *cpu) == socket)
            return true;
    return false;
}

static void open_boxes(struct packages *packages, const struct group *group, const struct pmu *pmu)
{
    struct monitor *monitor = packages->collector.monitor;

    array_each (cpu, &pmu->cpus) {
        if (!in_target(monitor, socket_of(monitor, *cpu)))
            continue;
        struct box *box = array_push(&packages->boxes);
        int status = monitor_open_group(
            monitor, &box->open, group,
            &(struct place){.pid = -1, .cpu = *cpu, .pmu = pmu, .disabled = true});

        box->group = group;
        box->missing = status ? probe_classify(status) : MISSING_NONE;
        box->socket = socket_of(monitor, *cpu);
    }
}

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct packages *packages = (struct packages *)collector;
    const struct monitor *monitor = collector->monitor;

    array_each (group, &monitor->plan->groups)
        array_each (pmu, &monitor->machine->pmus)
            if (pmu->kind == PMU_PACKAGE && (strcmp(group->pmu_name, pmu->family) == 0 ||
                                             strcmp(group->pmu_name, pmu->name) == 0))
                open_boxes(packages, group, pmu);
    return 0;
}

/* What was counted while the other collectors opened is no part of the first interval. */
static void first_read(struct collector *collector)
{
    array_each (box, &((struct packages *)collector)->boxes)
        box->is_stale = !box->missing && perf_group_read(&box->open, &(struct reading){0}) != 0;
}

static void enable(struct collector *collector)
{
    array_each (box, &((struct packages *)collector)->boxes)
        if (!box->missing)
            box->missing = probe_classify(perf_group_enable(&box->open));
}

static void stop(struct collector *collector)
{
    struct packages *packages = (struct packages *)collector;

    array_each (box, &packages->boxes)
        perf_group_close(&box->open);
    array_free(&packages->boxes);
}

/*
 * A package PMU that cannot be read adds blind time, which marks its socket's sum as an estimate.
 */
static void collect_box(struct box *box, struct frame *frame)
{
    struct row *row = frame_numbered_row(frame, ROW_PACKAGE, box->socket, 0);
    struct reading delta;
    bool failed = box->missing || perf_group_read(&box->open, &delta);

    if (failed || box->is_stale)
        delta = (struct reading){.enabled = frame->interval};
    box->is_stale = failed;
    row_add_reading(row, frame->plan, box->group, &delta);
    if (box->missing)
        row_lack_group(row, box->group, box->missing);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct packages *packages = (struct packages *)collector;

    array_each (box, &packages->boxes)
        collect_box(box, frame);
    if (!(figures_wanted(frame->plan) & 1U << FIGURE_CELSIUS_TIME))
        return;
    array_each (sensor, &collector->monitor->machine->sensors) {
        long millidegrees = sensor_read(sensor);
        struct figures figures = {0};

        if (millidegrees < 0 || !in_target(collector->monitor, sensor->socket))
            continue;
        figures_set(&figures, FIGURE_CELSIUS_TIME, frame->interval / 1000 * (uint64_t)millidegrees);
        figures_set(&figures, FIGURE_SENSOR_TIME, frame->interval);
        row_fill_figures(frame_numbered_row(frame, ROW_PACKAGE, sensor->socket, 0), frame,
                         &figures);
    }
}

static void destroy(struct collector *collector)
{
    stop(collector);
    free(collector);
}

struct collector *packages_collector_new(struct monitor *monitor)
{
    static const struct collector_ops ops = {.start = start,
                                             .enable = enable,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy};
    struct packages *packages = xcalloc(1, sizeof *packages);

    packages->collector = (struct collector){.ops = &ops, .monitor = monitor};
    return &packages->collector;
}
