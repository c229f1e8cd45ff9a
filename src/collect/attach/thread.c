#include "collect/attach/thread.h"

#include <errno.h>

#include "probe/probe.h"
#include "proc/task_figures.h"

#define OPEN_TRIES 8
#define LIFETIME_DISCOUNT 4096 /* so that a few frames outweigh it */

struct row *row_scratch(const struct plan *plan)
{
    struct row *row = xcalloc(1, sizeof *row + plan->counters.count * sizeof *row->counts);

    row->kind = ROW_THREAD;
    row_clear(row, plan);
    return row;
}

void row_clear(struct row *row, const struct plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        row->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
}

/* Those that no perf event gives. */
static unsigned figures_lacking(const struct plan *plan)
{
    unsigned lacking = 0;

    array_each (group, &plan->groups)
        for (size_t i = 0; !group->pmu && i < group->count; i++)
            lacking |= 1U << plan->counters.at[group->first + i].figure;
    return lacking;
}

void pursuit_start(struct pursuit *pursuit, bool gated, bool needs_busy_time)
{
    const struct run *run = pursuit->run;
    /* /proc cannot tell one CPU from another. */
    unsigned readable = run->target->cpus.count ? 0 : PROCESS_FIGURES | THREAD_ONLY_FIGURES;
    unsigned lacking = figures_lacking(run->plan) & readable & ~BUSY;

    pursuit->gated = gated;
    pursuit->figures = lacking || needs_busy_time ? lacking | BUSY : 0;
    pursuit->stand_ins = (figures_wanted(run->plan) & readable) | BUSY;
    pursuit->part = row_scratch(run->plan);
    pursuit->inherited = row_scratch(run->plan);
}

void pursuit_stop(struct pursuit *pursuit)
{
    free(pursuit->part);
    free(pursuit->inherited);
    pursuit->part = pursuit->inherited = NULL;
}

/* Opening */

static void note_refusal(struct thread *thread, int status)
{
    thread->refusal = status == -EMFILE ? 0 : status; /* descriptors may come free */
    thread->is_running = true;
}

/* These come of a clone that overtakes the opens; a gate makes them rare. */
static bool is_worth_retrying(int status)
{
    return status == -EINVAL || status == -ENODEV;
}

void thread_open_lineage(struct thread *thread, struct pursuit *pursuit, bool on_exec)
{
    struct place place = {.pid = thread->tid, .inherit = true, .on_exec = on_exec};
    int status;

    for (int tries = 1;; tries++) {
        thread_close(thread);
        gate_open(&thread->gate, thread->tid);
        status = tap_open(&thread->lineage, pursuit->run, place);
        thread->news = gate_news(&thread->gate);
        if (tries == OPEN_TRIES || !(status ? is_worth_retrying(status) : thread->gate.spawned))
            break;
    }
    thread->is_covered = status == 0;
    note_refusal(thread, status);
}

void thread_open_own(struct thread *thread, struct pursuit *pursuit, bool on_exec)
{
    struct place place = {.pid = thread->tid, .on_exec = on_exec};
    int status, tries = 0;

    while (is_worth_retrying(status = tap_open(&thread->own, pursuit->run, place)) &&
           ++tries < OPEN_TRIES)
        continue;
    note_refusal(thread, status);
}

void thread_close(struct thread *thread)
{
    tap_close(&thread->own);
    tap_close(&thread->lineage);
    gate_close(&thread->gate);
}

/* Until it starts a task, what its lineage tap counts is all its own. That saves counters. */
static bool is_alone_in_lineage(const struct thread *thread)
{
    return tap_is_open(&thread->lineage) && gate_is_childless(&thread->gate);
}

static bool has_counts(const struct thread *thread)
{
    return tap_is_open(&thread->own) || is_alone_in_lineage(thread);
}

bool thread_needs_own(const struct thread *thread, bool thread_rows)
{
    return !thread->is_gone && !thread->refusal && !is_alone_in_lineage(thread) &&
           (thread_rows || !thread->is_covered);
}

/* Reading */

static unsigned figures_to_read(const struct thread *thread, const struct pursuit *pursuit,
                                bool is_shown)
{
    bool lacks_counts = !has_counts(thread) && (is_shown || !thread->is_covered);

    return pursuit->figures | (lacks_counts ? pursuit->stand_ins : 0);
}

static struct figures read_figures(struct thread *thread, unsigned wanted)
{
    struct figures before = thread->figures;

    thread->figures.known = 0;
    if (wanted && !thread->is_gone &&
        thread_figures_read(&thread->figures, thread->pid, thread->tid, wanted) == -ESRCH)
        thread->news |= GATE_EXIT;
    thread->figures.known &= wanted;
    return figures_since(&thread->figures, &before);
}

void thread_rebase(struct thread *thread, struct pursuit *pursuit)
{
    uint64_t time;

    if (tap_is_open(&thread->lineage))
        tap_read(&thread->lineage, pursuit->part, NULL, &time);
    if (tap_is_open(&thread->own))
        tap_read(&thread->own, pursuit->part, NULL, &time);
    read_figures(thread, figures_to_read(thread, pursuit, false));
    thread->is_running = true;
}

void thread_weigh_by_lifetime(struct thread *thread)
{
    thread->weight = thread->figures.values[FIGURE_BUSY_TIME] / LIFETIME_DISCOUNT;
}

static void harvest_counts(struct harvest *harvest, const struct row *part, uint64_t time,
                           bool is_whole)
{
    row_add(harvest->total, part, harvest->frame->plan);
    harvest->tapped_time += time;
    harvest->is_spoiled |= !is_whole;
}

static void add_thread_row(struct thread *thread, struct pursuit *pursuit, struct harvest *harvest)
{
    const struct task_name *name = task_names_recent(&pursuit->names, thread->tid);
    const struct task_name *process = task_names_get(&pursuit->names, thread->pid);
    const struct task_name *known = name ? name : process; /* it was gone before it was looked up */
    uid_t user = pursuit->run->target->user;

    if (harvest->named)
        row_add(harvest->named, pursuit->part, harvest->frame->plan);
    if (user != ANY_USER && (!known || known->uid != user))
        return;
    struct row *row =
        frame_numbered_row(harvest->frame, ROW_THREAD, thread->tid, name ? name->birth : 0);
    if (known)
        row_label_task(row, harvest->frame, known);
    row->pid = thread->pid;
    row->exited = thread->news & GATE_EXIT;
    row_add(row, pursuit->part, harvest->frame->plan);
}

/* Leaves the thread's own counts in pursuit->part. Returns their CPU time. */
static uint64_t read_taps(struct thread *thread, struct pursuit *pursuit, struct harvest *harvest)
{
    const struct plan *plan = harvest->frame->plan;
    uint64_t time = 0;
    bool is_whole = true;

    row_clear(pursuit->part, plan);
    if (tap_is_open(&thread->lineage)) {
        row_clear(pursuit->inherited, plan);
        is_whole = tap_read(&thread->lineage, pursuit->inherited, harvest->by_cpu, &time);
        harvest_counts(harvest, pursuit->inherited, time, is_whole);
    }
    thread->news |= gate_news(&thread->gate); /* after the read, or a birth could slip between */
    if (tap_is_open(&thread->own)) {
        is_whole = tap_read(&thread->own, pursuit->part,
                            thread->is_covered ? NULL : harvest->by_cpu, &time);
        if (!thread->is_covered)
            harvest_counts(harvest, pursuit->part, time, is_whole);
    } else if (is_alone_in_lineage(thread)) {
        row_add(pursuit->part, pursuit->inherited, plan);
    }
    thread->is_running = time > 0 || !is_whole;
    if (!is_whole)
        row_spoil_taps(pursuit->part, pursuit->run);
    return is_whole ? time : 0;
}

/* Where only the total matters, a busy thread is read whatever its gate says. */
static void add_to_total(struct thread *thread, struct harvest *harvest)
{
    uint64_t time;

    harvest->is_spoiled |= !tap_read(&thread->lineage, harvest->total, harvest->by_cpu, &time);
    harvest->tapped_time += time;
    harvest->has_taps = true;
    thread->is_running = time > 0;
}

void thread_collect(struct thread *thread, struct pursuit *pursuit, struct harvest *harvest)
{
    if (thread->is_running && thread->is_covered && tap_is_open(&thread->lineage) &&
        !harvest->thread_rows && !pursuit->figures) {
        add_to_total(thread, harvest);
        return;
    }
    bool may_have_run = !thread->is_gone && (gate_passed(&thread->gate) || thread->is_running);
    bool has_heirs = tap_is_open(&thread->lineage) && !is_alone_in_lineage(thread);

    thread->weight /= 2;
    harvest->has_taps |= tap_is_open(&thread->lineage) || tap_is_open(&thread->own);
    if (!may_have_run && !has_heirs)
        return;
    uint64_t time = read_taps(thread, pursuit, harvest);
    if (!may_have_run)
        return;

    unsigned wanted = figures_to_read(thread, pursuit, harvest->thread_rows);
    struct figures delta = read_figures(thread, wanted);
    enum missing lack = thread->refusal ? probe_classify(thread->refusal) : MISSING_UNSCHEDULED;
    figures_add(&harvest->figures, &delta);
    harvest->has_gaps |= (figures_to_read(thread, pursuit, false) & ~delta.known) != 0;
    if (!has_counts(thread)) {
        time = delta.values[FIGURE_BUSY_TIME];
        thread->is_running = time > 0 || !(delta.known & BUSY);
        row_add_untapped(pursuit->part, pursuit->run, time, lack);
    }
    if (!has_counts(thread) && !thread->is_covered) {
        row_add_untapped(harvest->total, pursuit->run, time, lack);
        harvest->untapped_time += time;
    }
    thread->weight += time;

    if (!time || !harvest->thread_rows || (!has_counts(thread) && pursuit->run->target->cpus.count))
        return;
    figures_set(&delta, FIGURE_BUSY_TIME, time);
    row_fill_figures(pursuit->part, harvest->frame, &delta);
    row_miss_figures(pursuit->part, harvest->frame, pursuit->figures);
    add_thread_row(thread, pursuit, harvest);
}
