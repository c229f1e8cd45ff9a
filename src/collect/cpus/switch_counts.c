#include "collect/cpus/switch_counts.h"

#include <math.h>
#include <sys/param.h>

#include "os/kernel_file.h"
#include "proc/figure_set.h"

/* Counting costs a switch about 0.15 microseconds: at this many a second, 0.4% of a CPU. */
#define HEAVY 25000.0

/* The first check comes after an interval divided by this. */
#define FIRST_CHECK 20
#define SHORTEST_INTERVAL (200 * NS_PER_MS) /* In less, reopening costs too much. */

struct cpu_switches {
    int cpu;
    struct perf_group open;
    uint64_t last, count; /* the event's value, and its growth in this interval */
    bool is_whole;        /* the event was open when the interval began, and every read worked */
};

static uint64_t read_total(void)
{
    char *stat = kernel_read_all("/proc/stat");
    uint64_t total = 0;

    if (stat)
        kernel_field_number(stat, "ctxt", &total);
    free(stat);
    return total;
}

static const struct counter *switch_counter(const struct plan *plan)
{
    array_each (group, &plan->groups)
        for (size_t i = group->first; !group->pmu && i < group->first + group->count; i++)
            if (plan->counters.at[i].figure == FIGURE_SWITCHES)
                return &plan->counters.at[i];
    return NULL;
}

/* Returns the most switches that any CPU has made in this interval. */
static uint64_t read_cpus(const struct switch_counts *counts)
{
    struct cpu_switches *cpu;
    uint64_t most = 0;

    for (size_t cursor = 0; (cpu = map_next(&counts->cpus, &cursor));) {
        if (!cpu->open.fd_count)
            continue;
        if (perf_group_read(&cpu->open, &(struct reading){0}) ||
            cpu->open.leader_count < cpu->last) {
            perf_group_close(&cpu->open);
            cpu->is_whole = false;
            continue;
        }
        cpu->count += cpu->open.leader_count - cpu->last;
        cpu->last = cpu->open.leader_count;
        most = MAX(cpu->count, most);
    }
    return most;
}

static void open_cpus(struct switch_counts *counts)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_CONTEXT_SWITCHES);

    attr.exclude_kernel = false;
    array_each (id, &counts->monitor->online) {
        struct cpu_switches *cpu = map_get(&counts->cpus, (uint64_t)*id);

        if (intset_has(counts->skipped, *id))
            continue;
        if (!cpu)
            map_put(&counts->cpus, (uint64_t)*id, cpu = xcalloc(1, sizeof *cpu));
        if (!cpu->open.fd_count) {
            monitor_open_group(
                counts->monitor, &cpu->open, &bare_clock,
                &(struct place){.pid = -1, .cpu = *id, .leader = &attr, .disabled = true});
            if (cpu->open.fd_count && perf_group_enable(&cpu->open))
                perf_group_close(&cpu->open);
            cpu->last = 0;
        }
        cpu->cpu = *id;
    }
    counts->is_closed = false;
}

static void begin_interval(struct switch_counts *counts, bool may_be_heavy)
{
    struct cpu_switches *cpu;

    for (size_t cursor = 0; (cpu = map_next(&counts->cpus, &cursor));) {
        cpu->count = 0;
        cpu->is_whole = cpu->open.fd_count > 0;
    }
    counts->began = os_now();
    counts->total =
        may_be_heavy && counts->may_close && counts->monitor->interval >= SHORTEST_INTERVAL
            ? read_total()
            : 0;
    counts->next_check =
        counts->total ? counts->began + counts->monitor->interval / FIRST_CHECK : OS_FOREVER;
}

void switch_counts_start(struct switch_counts *counts, struct monitor *monitor,
                         const intset *skipped)
{
    const struct counter *counter = switch_counter(monitor->plan);

    if (!counter || !monitor->machine->access.cpus)
        return;
    const struct column *column = plan_column(monitor->plan, counter->name);
    /*
     * The events stay open for a subset of CPUs, since /proc/stat has only the total of all, and
     * for a user who names the event.
     */
    *counts = (struct switch_counts){.monitor = monitor,
                                     .skipped = skipped,
                                     .next_check = OS_FOREVER,
                                     .may_close = !monitor->target->cpus.count && !skipped->count &&
                                                  !(column && column->role == COLUMN_EVENT)};
    open_cpus(counts);
}

void switch_counts_begin(struct switch_counts *counts)
{
    if (!counts->monitor)
        return;
    read_cpus(counts);
    begin_interval(counts, true);
}

uint64_t switch_counts_deadline(const struct switch_counts *counts)
{
    return counts->monitor ? counts->next_check : OS_FOREVER;
}

static bool is_heavy(uint64_t switches, uint64_t time)
{
    return (double)switches > HEAVY * (double)time / NS_PER_SECOND;
}

void switch_counts_check(struct switch_counts *counts)
{
    uint64_t now = os_now(), passed = now - counts->began;
    struct cpu_switches *cpu;

    if (now < switch_counts_deadline(counts))
        return;
    counts->next_check = 4 * passed < counts->monitor->interval ? now + 2 * passed : OS_FOREVER;
    if (!is_heavy(read_total() - counts->total, passed) || !is_heavy(read_cpus(counts), passed))
        return;
    for (size_t cursor = 0; (cpu = map_next(&counts->cpus, &cursor));)
        perf_group_close(&cpu->open);
    counts->is_closed = true;
    counts->open_for = passed;
    counts->next_check = OS_FOREVER;
}

/* By how much all switches outnumber those that the events saw; 0 if that is not known. */
static double factor_to_total(const struct switch_counts *counts)
{
    const struct cpu_switches *cpu;
    uint64_t seen = 0, total = read_total();

    for (size_t cursor = 0; (cpu = map_next(&counts->cpus, &cursor));) {
        if (!cpu->is_whole && intset_has(&counts->monitor->online, cpu->cpu))
            return 0;
        seen += cpu->count;
    }
    return total > counts->total ? (double)(total - counts->total) / (double)seen : 0;
}

void switch_counts_collect(struct switch_counts *counts, struct frame *frame)
{
    if (!counts->monitor)
        return;
    bool was_heavy = counts->is_closed || is_heavy(read_cpus(counts), frame->interval);
    double stretch = counts->is_closed ? factor_to_total(counts) : 1;
    uint64_t running = counts->is_closed ? counts->open_for : frame->interval;

    array_each (row, &frame->rows[ROW_CPU]) {
        const struct cpu_switches *cpu = map_get(&counts->cpus, (uint64_t)(*row)->number);
        bool is_known = cpu && cpu->is_whole && stretch > 0;
        struct count count = count_scaled(0, frame->interval, is_known ? running : 0);

        count.value = is_known ? round((double)cpu->count * stretch) : 0;
        for (size_t i = 0;
             !intset_has(counts->skipped, (*row)->number) && i < frame->plan->counters.count; i++)
            if (frame->plan->counters.at[i].figure == FIGURE_SWITCHES)
                (*row)->counts[i] = count;
    }
    open_cpus(counts);
    begin_interval(counts, was_heavy);
}

void switch_counts_stop(struct switch_counts *counts)
{
    struct cpu_switches *cpu;

    for (size_t cursor = 0; (cpu = map_next(&counts->cpus, &cursor));) {
        perf_group_close(&cpu->open);
        free(cpu);
    }
    map_free(&counts->cpus);
    *counts = (struct switch_counts){0};
}
