/* The live source: keeps the time, and has its collectors fill each frame. */
#include "source/source_ops.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "collect/collector.h"
#include "collect/replan.h"
#include "collect/samples/samples.h"
#include "collect/task_status.h"
#include "os/os.h"
#include "proc/task_search.h"
#include "source/command_usage.h"
#include "source/kept_events.h"
#include "source/online_cpus.h"
#include "source/passes.h"

#define MAX_COLLECTORS 5
#define RESERVED_DESCRIPTORS 48 /* for files, the terminal and the probe */
#define FOREIGN_PROC "/proc is not that of this PID namespace; mount its own (unshare --mount-proc)"
#define FROM_PROCESSES (1U << ROW_NAME | 1U << ROW_ANCESTOR)
#define SUMMED_FROM_CPUS (1U << ROW_CORE | 1U << ROW_L3 | 1U << ROW_NODE | 1U << ROW_SOCKET)

struct live {
    struct source source;
    struct monitor monitor;
    struct replanner replanner;
    const struct preset *preset;
    struct passes passes;
    struct kept_events kept;
    unsigned row_kinds; /* as asked for */
    enum row_kind whole;
    struct collector *collectors[MAX_COLLECTORS];
    size_t collector_count;
    struct collector *samples; /* the last of the collectors */
    struct diagnosis diagnosis;
    uint64_t started, opened, due; /* the current interval began at opened */
    uint64_t own_time;
    uint64_t gap_began; /* if the counters were closed before the current interval; else 0 */
    struct frame *held; /* the frame that a switch cut short */
    struct task_names ancestors;
    poll_list fds;
    bool frame_went_last, ended, has_foreign_proc;
    int failure; /* of a restart that left nothing running */
    struct error error;
};

/* Starting and stopping */

static unsigned measured_kinds(unsigned row_kinds)
{
    if (row_kinds & 1U << ROW_LINE)
        row_kinds |= 1U << ROW_FUNCTION;
    if (row_kinds & FROM_PROCESSES)
        row_kinds = (row_kinds & ~FROM_PROCESSES) | 1U << ROW_PROCESS;
    return row_kinds & SUMMED_FROM_CPUS ? (row_kinds & ~SUMMED_FROM_CPUS) | 1U << ROW_CPU
                                        : row_kinds;
}

static void stop(struct live *live)
{
    for (size_t i = 0; i < live->collector_count; i++)
        live->collectors[i]->ops->stop(live->collectors[i]);
}

/* The first readings follow the clock's, as they do at the end of every interval. */
static void begin_counting(struct live *live)
{
    for (size_t i = 0; i < live->collector_count; i++)
        if (live->collectors[i]->ops->enable)
            live->collectors[i]->ops->enable(live->collectors[i]);
    os_process_cpu_time(0, &live->own_time);
    live->opened = os_now();
    live->due = live->opened + live->monitor.interval;
    for (size_t i = 0; i < live->collector_count; i++)
        if (live->collectors[i]->ops->first_read)
            live->collectors[i]->ops->first_read(live->collectors[i]);
}

/* Opens the counters of the plan that is in force. */
static int start_collectors(struct live *live, unsigned row_kinds, struct error *error)
{
    struct monitor *monitor = &live->monitor;
    int status = 0;

    plan_unref(monitor->plan);
    monitor->plan = passes_plan(&live->passes);
    monitor->row_kinds = measured_kinds(row_kinds);
    if (live->has_foreign_proc)
        monitor->row_kinds &= ~(1U << ROW_PROCESS | 1U << ROW_THREAD);
    monitor->starvation = (struct starvation){0};
    online_cpus_refresh(monitor);
    for (size_t i = 0; !status && i < live->collector_count; i++)
        status = live->collectors[i]->ops->start(live->collectors[i], error);
    if (status) {
        stop(live);
        return status;
    }
    live->row_kinds = row_kinds;
    begin_counting(live);
    return 0;
}

static int start(struct live *live, const struct preset *preset, unsigned row_kinds,
                 struct error *error)
{
    struct plan *plan;
    int status = replanner_plan(&live->replanner, &live->monitor, preset, row_kinds, &plan, error);

    if (status)
        return status;
    plan_unref(live->passes.plan);
    live->passes.plan = plan;
    status = start_collectors(live, row_kinds, error);
    if (status == 0)
        live->preset = preset;
    return status;
}

/* Frames */

static bool target_is_gone(const struct live *live)
{
    for (size_t i = 0; i < live->collector_count; i++)
        if (live->collectors[i]->ended)
            return true;
    return false;
}

/* What happened while the counters were closed is in no frame, so sums over frames fall short. */
static void mark_gap(struct frame *frame, uint64_t gap)
{
    frame_note(frame, "The counters were closed for %.1f ms to change the plan",
               (double)gap / NS_PER_MS);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        array_each (row, &frame->rows[kind])
            (*row)->estimated = true;
}

static struct frame *collect(struct live *live)
{
    struct frame *frame = frame_new(live->monitor.plan, live->whole);
    uint64_t gap = live->gap_began ? live->opened - live->gap_began : 0, own_time;

    if (online_cpus_matter(&live->monitor))
        online_cpus_refresh(&live->monitor);
    uint64_t now = os_now();
    frame->timestamp = os_wall_clock();
    frame->time = now - live->started;
    frame->interval = now > live->opened ? now - live->opened : 1;
    live->opened = now;
    /* Keep to the schedule, unless a stall has made the next interval too short to mean much. */
    live->due += live->monitor.interval;
    if (live->due < now + live->monitor.interval / 2 || live->due > now + live->monitor.interval)
        live->due = now + live->monitor.interval;
    if (os_process_cpu_time(0, &own_time) == 0 && own_time >= live->own_time) {
        frame->own_cpu = (double)(own_time - live->own_time) / (double)frame->interval;
        live->own_time = own_time;
    }
    if (live->monitor.row_kinds != measured_kinds(live->row_kinds))
        frame_note(frame, "No task rows: " FOREIGN_PROC);
    note_preset_mistakes(frame, live->preset);
    for (size_t i = 0; i < live->diagnosis.count; i++)
        frame_note(frame, "%s", live->diagnosis.lines[i]);
    live->monitor.starvation = (struct starvation){0};
    for (size_t i = 0; i < live->collector_count; i++)
        live->collectors[i]->ops->collect(live->collectors[i], frame);
    task_status_add(frame, &live->monitor,
                    live->row_kinds & 1U << ROW_ANCESTOR ? &live->ancestors : NULL);
    replanner_review(&live->replanner, &live->monitor, frame);
    if (live->gap_began)
        mark_gap(frame, gap);
    live->gap_began = 0;
    live->ended = target_is_gone(live);
    frame->one_user = live->monitor.target->user != ANY_USER;
    frame->ends_command = live->ended && os_child_reap(&live->monitor.child, false) >= 0;
    command_usage_add(frame, &live->monitor);
    passes_complete_frame(&live->passes, frame);
    return frame;
}

/* The frame that was just taken is good even if the counters cannot be opened again. */
static int end_interval(struct live *live, struct frame **frame)
{
    *frame = collect(live);
    if (!live->ended && replanner_is_due(&live->replanner, &live->monitor)) {
        live->gap_began = live->opened;
        stop(live);
        replanner_probe(&live->replanner, &live->monitor);
        live->failure = start(live, live->preset, live->row_kinds, &live->error);
    }
    return SOURCE_FRAME;
}

/* Waits once, and lets the collectors do what has come up. Returns whether the caller was woken. */
static int wait_and_serve(struct live *live, struct pollfd *watched, size_t watched_count)
{
    size_t firsts[MAX_COLLECTORS + 1] = {0};
    uint64_t deadlines[MAX_COLLECTORS] = {0}, deadline = target_is_gone(live) ? 0 : live->due;
    bool woken = false;

    live->fds.count = 0;
    for (size_t i = 0; i < live->collector_count; i++) {
        struct collector *collector = live->collectors[i];

        deadlines[i] =
            collector->ops->watch ? collector->ops->watch(collector, &live->fds) : OS_FOREVER;
        deadline = MIN(deadlines[i], deadline);
        firsts[i + 1] = live->fds.count;
    }
    for (size_t i = 0; i < watched_count; i++)
        *array_push(&live->fds) = (struct pollfd){watched[i].fd, watched[i].events, 0};
    int ready = os_wait(live->fds.at, live->fds.count, deadline);
    for (size_t i = 0; i < watched_count; i++)
        woken |=
            (watched[i].revents = live->fds.at[live->fds.count - watched_count + i].revents) != 0;
    if (ready < 0)
        return ready == -EINTR ? true : ready;
    for (size_t i = 0; i < live->collector_count; i++) {
        bool has_work = deadlines[i] != OS_FOREVER && deadlines[i] <= os_now();

        for (size_t at = firsts[i]; at < firsts[i + 1]; at++)
            has_work |= live->fds.at[at].revents != 0;
        if (has_work)
            live->collectors[i]->ops->serve(live->collectors[i], live->fds.at + firsts[i],
                                            firsts[i + 1] - firsts[i]);
    }
    return woken;
}

static int next(struct source *source, struct pollfd *watched, size_t watched_count,
                struct frame **frame, struct error *error)
{
    struct live *live = (struct live *)source;

    for (size_t i = 0; i < watched_count; i++)
        watched[i].revents = 0;
    if (live->held) {
        *frame = live->held;
        live->held = NULL;
        return SOURCE_FRAME;
    }
    if (live->failure && !target_is_gone(live)) {
        *error = live->error;
        return live->failure;
    }
    while (!live->ended && !live->failure) {
        int woken = wait_and_serve(live, watched, watched_count);
        bool is_due = os_now() >= live->due || target_is_gone(live);

        if (woken < 0)
            return failure(error, -woken, "cannot wait: %s", strerror(-woken));
        /* When both are always ready, the frames and the caller take turns. */
        if (is_due && !(woken && live->frame_went_last)) {
            live->frame_went_last = true;
            return end_interval(live, frame);
        }
        if (woken) {
            live->frame_went_last = false;
            return SOURCE_WOKEN;
        }
    }
    return SOURCE_ENDED;
}

/* Changes */

static int restart(struct live *live, const struct preset *preset, unsigned row_kinds,
                   struct error *error)
{
    /* A command's summary must miss nothing. Elsewhere a sliver of an interval is only noise. */
    if (live->monitor.target->command && !live->ended && !live->failure) {
        struct frame *frame = collect(live);

        live->gap_began = live->opened;
        frame_accumulate(&live->held, frame);
        frame_unref(frame);
    }
    if (live->ended || target_is_gone(live))
        return failure(error, ESRCH, "the target has ended");
    stop(live);
    int status = start(live, preset, row_kinds, error);
    live->failure = status ? start(live, live->preset, live->row_kinds, &live->error) : 0;
    return status;
}

static int preview(struct source *source, const struct preset *preset, struct plan **plan,
                   struct error *error)
{
    struct live *live = (struct live *)source;

    return replanner_preview(&live->replanner, &live->monitor, preset, live->row_kinds, plan,
                             error);
}

static int switch_preset(struct source *source, const struct preset *preset, struct error *error)
{
    struct live *live = (struct live *)source;

    return restart(live, preset, live->row_kinds, error);
}

static int set_row_kinds(struct source *source, unsigned row_kinds, struct error *error)
{
    struct live *live = (struct live *)source;
    bool was_by_core = monitor_plan_use(&live->monitor, live->row_kinds).whole_cores;

    if (!live->ended && (measured_kinds(row_kinds) != measured_kinds(live->row_kinds) ||
                         monitor_plan_use(&live->monitor, row_kinds).whole_cores != was_by_core))
        return restart(live, live->preset, row_kinds, error);
    live->row_kinds = row_kinds;
    return 0;
}

static struct plan *current_plan(struct source *source)
{
    return ((struct live *)source)->passes.plan;
}

static void set_interval(struct source *source, uint64_t interval)
{
    struct live *live = (struct live *)source;

    live->monitor.interval = interval;
    live->due = live->opened + interval;
}

static void hurry(struct source *source, uint64_t within)
{
    struct live *live = (struct live *)source;
    uint64_t due = os_now() + within;

    live->due = MIN(due, live->due);
}

static void set_focus(struct source *source, const struct focus *focus)
{
    struct monitor *monitor = &((struct live *)source)->monitor;

    monitor->opened = focus->opened;
    monitor->focus.count = 0;
    for (size_t i = 0; i < focus->count; i++)
        intset_add(&monitor->focus, focus->ids[i]);
}

static int set_sampled(struct source *source, struct frame *frame, const struct row *row,
                       struct error *error)
{
    struct live *live = (struct live *)source;

    sample_subject_set(&live->monitor.subject, frame, row);
    return monitor_wants(&live->monitor, ROW_FUNCTION)
               ? restart(live, live->preset, live->row_kinds, error)
               : 0;
}

static int annotate(struct source *source, const struct row *function, enum row_kind kind,
                    struct frame **frame, struct error *error)
{
    return samples_annotate(((struct live *)source)->samples, function, kind, frame, error);
}

static bool command_is_running(struct source *source)
{
    return os_child_reap(&((struct live *)source)->monitor.child, false) == -EAGAIN;
}

static void signal_command(struct source *source, int signal)
{
    os_child_signal(&((struct live *)source)->monitor.child, signal);
}

static int finish_command(struct source *source, int signal)
{
    if (signal)
        signal_command(source, signal);
    int status = os_child_reap(&((struct live *)source)->monitor.child, true);
    return status < 0 ? 0 : status;
}

/* Opening and closing */

static void remove_collectors(struct live *live)
{
    stop(live);
    for (size_t i = 0; i < live->collector_count; i++)
        live->collectors[i]->ops->destroy(live->collectors[i]);
    if (live->monitor.child.state == CHILD_HELD)
        os_child_reap(&live->monitor.child, true);
    live->collector_count = 0;
}

static void close_live(struct source *source)
{
    struct live *live = (struct live *)source;

    remove_collectors(live);
    kept_events_close(&live->kept);
    task_names_free(&live->ancestors);
    frame_unref(live->held);
    plan_unref(live->monitor.plan);
    plan_unref(live->passes.plan);
    machine_unref(live->monitor.machine);
    array_free(&live->monitor.online);
    array_free(&live->monitor.focus);
    array_free(&live->monitor.pids);
    array_free(&live->fds);
    free(live);
}

static int add_counting_collectors(struct live *live, struct error *error)
{
    struct monitor *monitor = &live->monitor;

    if (live->has_foreign_proc && target_is_tasks(monitor->target))
        return failure(error, EIO, "cannot follow tasks: " FOREIGN_PROC);
    if (monitor->target->command && !target_is_command(monitor->target))
        live->collectors[live->collector_count++] = command_collector_new(monitor);
    if (target_is_tasks(monitor->target) || monitor->target->cgroup) {
        struct collector **collector = &live->collectors[live->collector_count];
        int status = (monitor->target->cgroup ? cgroup_collector_new
                                              : attach_collector_new)(monitor, collector, error);

        live->whole = monitor->target->cgroup ? ROW_CGROUP : ROW_PROCESS;
        live->collector_count += status == 0;
        return status;
    }
    live->whole = ROW_CPU;
    live->collectors[live->collector_count++] = cpus_collector_new(monitor);
    live->collectors[live->collector_count++] = packages_collector_new(monitor);
    if (!monitor->machine->access.cpus)
        live->collectors[live->collector_count++] = own_tasks_collector_new(monitor);
    return 0;
}

static int add_collectors(struct live *live, struct error *error)
{
    int status = add_counting_collectors(live, error);

    live->collectors[live->collector_count++] = live->samples =
        samples_collector_new(&live->monitor);
    return status;
}

static int hold_command(struct monitor *monitor, struct error *error)
{
    char *const *command = monitor->target->command;
    int status =
        command ? os_child_start(&monitor->child, command, monitor->target->command_fds) : 0;

    return status ? failure(error, EIO, "cannot start '%s': %s", *command, strerror(-status)) : 0;
}

static int release_command(struct monitor *monitor, struct error *error)
{
    int status = monitor->target->command ? os_child_release(&monitor->child) : 0;

    if (status == 0)
        return 0;
    os_child_reap(&monitor->child, true);
    return failure(error, -status, "cannot run '%s': %s", *monitor->target->command,
                   strerror(-status));
}

static int rerun(struct source *source, size_t pass, struct error *error)
{
    struct live *live = (struct live *)source;
    int status;

    kept_events_open(&live->kept, live->passes.plan);
    remove_collectors(live);
    live->monitor.pids.count = 0;
    live->passes.current = pass;
    live->ended = false;
    live->failure = 0;
    if ((status = hold_command(&live->monitor, error)) || (status = add_collectors(live, error)) ||
        (status = start_collectors(live, live->row_kinds, error)) ||
        (status = release_command(&live->monitor, error)))
        remove_collectors(live);
    live->started = live->opened;
    return status;
}

static struct monitor monitor_of(struct machine *machine, const struct live_request *request)
{
    return (struct monitor){.machine = machine,
                            .target = request->target,
                            .interactive = request->interactive,
                            .summary_only = request->summary_only,
                            .interval = request->interval};
}

int source_preview_live(struct machine *machine, const struct catalog *catalog,
                        const struct live_request *request, struct plan **plan, struct error *error)
{
    struct monitor monitor = monitor_of(machine, request);
    struct replanner replanner = replanner_new(machine, catalog);
    int status = online_cpus_check_target(&monitor, error);

    return status ? status
                  : replanner_plan(&replanner, &monitor, request->preset, request->row_kinds, plan,
                                   error);
}

int source_open_live(struct machine *machine, const struct catalog *catalog,
                     const struct live_request *request, struct source **source,
                     struct error *error)
{
    static const struct source_ops ops = {.next = next,
                                          .plan = current_plan,
                                          .preview = preview,
                                          .switch_preset = switch_preset,
                                          .close = close_live,
                                          .set_interval = set_interval,
                                          .hurry = hurry,
                                          .set_row_kinds = set_row_kinds,
                                          .set_focus = set_focus,
                                          .set_sampled = set_sampled,
                                          .annotate = annotate,
                                          .rerun = rerun,
                                          .command_is_running = command_is_running,
                                          .signal_command = signal_command,
                                          .finish_command = finish_command};
    struct live *live = xcalloc(1, sizeof *live);
    size_t limit = os_raise_descriptor_limit();
    int status;

    *live = (struct live){.source.ops = &ops,
                          .monitor = monitor_of(machine_ref(machine), request),
                          .has_foreign_proc = proc_is_foreign(),
                          .passes.runs = request->runs,
                          .replanner = replanner_new(machine, catalog)};
    live->monitor.spare_descriptors =
        limit > RESERVED_DESCRIPTORS ? limit - RESERVED_DESCRIPTORS : 0;
    live->diagnosis = machine_diagnose(machine, !target_is_tasks(request->target));
    if ((status = online_cpus_check_target(&live->monitor, error)) ||
        (status = hold_command(&live->monitor, error)) || (status = add_collectors(live, error)) ||
        (status = start(live, request->preset, request->row_kinds, error)) ||
        (status = release_command(&live->monitor, error))) {
        close_live(&live->source);
        return status;
    }
    live->started = live->opened;
    *source = &live->source;
    return 0;
}
