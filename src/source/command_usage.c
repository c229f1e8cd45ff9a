#include "source/command_usage.h"

#include <sys/time.h>

#include "proc/figure_set.h"

#define KIB 1024
#define EXEC_KIB 512 /* the most that a held child touches on its way to the exec */
#define MOSTLY 0.8   /* perf's clock runs on through interrupts and stolen time */
#define CLOCK_SLACK (5 * NS_PER_MS)

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

/* Until its release, the child ran hwtop's code. */
static uint64_t time_since(struct timeval held, struct timeval end)
{
    return timercmp(&end, &held, >) ? nanoseconds_of(end) - nanoseconds_of(held) : 0;
}

/* /proc rounds down to ticks of 10 ms, which leaves a brief command no time in the kernel. */
static void refine_system_time(struct row *total, const struct frame *frame, uint64_t time)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (frame->plan->counters.at[i].figure == FIGURE_SYSTEM_TIME &&
            (total->counts[i].missing || total->counts[i].value < (double)time))
            total->counts[i] = count_scaled((double)time, frame->interval, frame->interval);
}

/* The usage lacks orphans, and children that nobody waited for. */
static bool usage_is_whole(const struct row *total, uint64_t cpu_time)
{
    return (double)(cpu_time + CLOCK_SLACK) >= MOSTLY * (double)total->busy_time;
}

static bool is_asked_for(const struct plan *plan, const char *metric)
{
    const struct column *column = plan_column(plan, metric);

    return column && column_is_listed(column);
}

static void add_usage(struct figures *figures, struct frame *frame, const struct monitor *monitor)
{
    const struct rusage *usage = &monitor->child.usage, *held = &monitor->child.held_usage;
    const row_list *totals = &frame->rows[ROW_TOTAL];
    uint64_t user_time = time_since(held->ru_utime, usage->ru_utime);
    uint64_t system_time = time_since(held->ru_stime, usage->ru_stime);
    /* The kernel's peak includes the copy of hwtop that the child was before its exec. */
    long least_peak = held->ru_maxrss + EXEC_KIB;

    figures_set(figures, FIGURE_COMMAND_USER_TIME, user_time);
    figures_set(figures, FIGURE_COMMAND_SYSTEM_TIME, system_time);
    if (totals->count && frame->interval == frame->time && !monitor->target->cpus.count &&
        usage_is_whole(totals->at[0], user_time + system_time))
        refine_system_time(totals->at[0], frame, system_time);
    if (usage->ru_maxrss > least_peak)
        figures_set(figures, FIGURE_PEAK_MEMORY, (uint64_t)usage->ru_maxrss * KIB);
    else if (is_asked_for(frame->plan, "peak_memory_mib"))
        frame_note(frame,
                   "a run's peak memory is under %ld MiB, too little for the kernel to tell from "
                   "hwtop's own before the exec",
                   least_peak / KIB + 1);
}

void command_usage_add(struct frame *frame, const struct monitor *monitor)
{
    const row_list *totals = &frame->rows[ROW_TOTAL];
    struct figures figures = {0};

    figures_set(&figures, FIGURE_DURATION, frame->interval);
    /* A command that only sets how long to count is no part of the target. */
    if (frame->ends_command && target_is_command(monitor->target))
        add_usage(&figures, frame, monitor);
    if (!(figures.known & figures_wanted(frame->plan)))
        return;
    /* The total of tasks is measured. Any other is summed later, with the host rows. */
    row_fill_figures(totals->count ? totals->at[0] : frame_row(frame, ROW_HOST, "command", 0),
                     frame, &figures);
}
