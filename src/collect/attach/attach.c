/* The collector for -p, -t and a command. */
#include <errno.h>
#include <string.h>

#include "collect/attach/targets.h"
#include "collect/attach/unattributed.h"
#include "probe/probe.h"

/* Between frames, the gates are looked at for births: more rarely, the more there are. */
#define LOOK_SOONEST (50 * NS_PER_MS)
#define LOOK_PER_THREAD (200 * NS_PER_US)
#define SHARE_STEP 5 /* percent; a note that holds steady is repeated less */

struct attachment {
    struct collector collector;
    struct pursuit pursuit;
    struct targets targets;
    bool is_held;     /* the command has yet to exec */
    bool thread_rows; /* the screen may ask for them at any moment */
    bool follows;     /* tasks born later are looked for */
    size_t unseated;  /* the threads that lack a tap of their own and could do with one */
    uint64_t next_look;
    double *debts;
};

/* Starting */

/* Whether a thread's two taps would run side by side, and so lose nothing by multiplexing. */
static bool fits_twice(const struct plan *plan)
{
    array_each (group, &plan->groups)
        if (group->core_type != ANY_CORE_TYPE &&
            (group->led_by_slots || plan_group_count(plan, group->core_type) > 1 ||
             2 * group->counters_taken > plan->capacity[group->core_type].general))
            return false;
    return true;
}

static void hold_election(struct attachment *attachment)
{
    struct election election = {.pursuit = &attachment->pursuit};

    if (!attachment->pursuit.gated)
        return;
    array_each (quarry, &attachment->targets.all)
        array_each (member, &quarry->family.members)
            election_enter(&election, member, attachment->thread_rows, false);
    attachment->unseated = election_hold(&election, SIZE_MAX);
}

static void schedule_look(struct attachment *attachment)
{
    uint64_t period = 0;

    array_each (quarry, &attachment->targets.all)
        array_each (member, &quarry->family.members)
            period += member->threads.count * LOOK_PER_THREAD;
    attachment->next_look = os_now() + (period > LOOK_SOONEST ? period : LOOK_SOONEST);
}

/* Without its own tap, a thread's first child costs it the counts since the last frame. */
static void open_own_taps(struct attachment *attachment, struct family *family)
{
    each_thread (thread, family)
        if (tap_is_open(&thread->lineage))
            thread_open_own(thread, &attachment->pursuit, attachment->is_held);
}

static void weigh_by_lifetime(struct attachment *attachment, struct family *family)
{
    each_thread (thread, family) {
        thread_rebase(thread, &attachment->pursuit);
        thread_weigh_by_lifetime(thread);
    }
}

static int start(struct collector *collector, struct error *error)
{
    struct attachment *attachment = (struct attachment *)collector;
    const struct run *run = collector->run;
    bool may_count = run->machine->access.tasks;
    size_t descriptors = 0;

    (void)error;
    array_each (quarry, &attachment->targets.all)
        descriptors += family_muster(&quarry->family) * tap_cost(run);
    bool inherits = may_count && descriptors <= run->spare_descriptors;
    bool taps_twice = fits_twice(run->plan) && 2 * descriptors <= run->spare_descriptors;

    pursuit_start(&attachment->pursuit, may_count, !inherits);
    attachment->thread_rows = run->interactive || run_wants(run, ROW_THREAD);
    attachment->follows = attachment->thread_rows || attachment->pursuit.figures;
    attachment->debts = xcalloc(run->plan->counters.count + 1, sizeof *attachment->debts);
    array_each (quarry, &attachment->targets.all) {
        struct family *family = &quarry->family;

        if (inherits && !family->handpicked.count)
            family_tap(family, attachment->is_held);
        family_watch(family);
        if (attachment->thread_rows && taps_twice)
            open_own_taps(attachment, family);
        if (!inherits)
            weigh_by_lifetime(attachment, family);
    }
    hold_election(attachment);
    array_each (quarry, &attachment->targets.all)
        family_rebase(&quarry->family);
    schedule_look(attachment);
    return 0;
}

static int launch(struct collector *collector, struct error *error)
{
    struct attachment *attachment = (struct attachment *)collector;
    int status = attachment->is_held ? os_child_release(&attachment->targets.child) : 0;

    attachment->is_held = false;
    if (status == 0)
        return 0;
    os_child_reap(&attachment->targets.child, true);
    return failure(error, -status, "cannot run '%s': %s", *collector->run->target->command,
                   strerror(-status));
}

static void stop(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    array_each (quarry, &attachment->targets.all)
        family_stop(&quarry->family);
    pursuit_stop(&attachment->pursuit);
    free(attachment->debts);
    attachment->debts = NULL;
}

/* Between frames */

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    const struct attachment *attachment = (struct attachment *)collector;
    bool looks = attachment->follows && attachment->pursuit.gated;

    array_each (quarry, &attachment->targets.all) {
        *array_push(fds) =
            (struct pollfd){.fd = quarry->family.is_over ? -1 : quarry->pidfd, .events = POLLIN};
        looks |= quarry->pidfd < 0;
    }
    return looks ? attachment->next_look : OS_FOREVER;
}

static void notice_ends(struct attachment *attachment)
{
    bool all_are_over = true;

    array_each (quarry, &attachment->targets.all) {
        if (quarry->pidfd < 0 && !quarry->family.is_over)
            quarry->family.is_over = !family_is_alive(&quarry->family);
        all_are_over &= quarry->family.is_over;
    }
    attachment->collector.ended = all_are_over;
}

static bool find_newcomers(struct attachment *attachment)
{
    bool found = false;

    array_each (quarry, &attachment->targets.all)
        if (attachment->follows)
            found |= family_find_newcomers(&quarry->family, attachment->thread_rows) ||
                     quarry->family.births_are_unseen;
    return found;
}

static void serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    struct attachment *attachment = (struct attachment *)collector;

    for (size_t i = 0; i < count; i++)
        attachment->targets.all.at[i].family.is_over |= fds[i].revents != 0;
    notice_ends(attachment);
    /* Seats change hands only at the end of a frame, when their holders have just been read. */
    if (attachment->pursuit.gated && find_newcomers(attachment) && !attachment->unseated)
        hold_election(attachment);
    schedule_look(attachment);
}

/* Frames */

static void note_refusals(const struct family *family, struct frame *frame)
{
    const struct task_names *names = &family->pursuit->names;

    each_thread (thread, family) {
        if (!thread->refusal || thread->refusal == -ESRCH || thread->is_covered)
            continue;
        const struct task_name *task = task_names_get(names, thread->pid);
        if (probe_classify(thread->refusal) == MISSING_FORBIDDEN)
            frame_note(frame,
                       "process %d%s%s may not be counted by this user, so only /proc is read; "
                       "run hwtop with sudo",
                       thread->pid, task ? " of " : "", task ? task->user : "");
        else
            frame_note(frame, "cannot open counters on process %d: %s", thread->pid,
                       strerror(-thread->refusal));
        return;
    }
}

static void note_gaps(const struct attachment *attachment, const struct family *family,
                      const struct harvest *harvest)
{
    uint64_t time = harvest->tapped_time + harvest->untapped_time;
    uint64_t share = time ? 100 * harvest->tapped_time / time : 100;

    if (harvest->untapped_time || !harvest->has_taps)
        note_refusals(family, harvest->frame);
    if (family->is_doubtful)
        frame_note(harvest->frame,
                   "process %d started threads during the attach or changed its user, so its total "
                   "may lack some",
                   family->members.at->pid);
    if (attachment->unseated && !family->inherits)
        frame_note(harvest->frame,
                   "too few file descriptors for every thread: the busiest are counted, and cover "
                   "at least %d%% of the CPU time; raise ulimit -Hn",
                   (int)(share / SHARE_STEP * SHARE_STEP));
    else if (attachment->unseated)
        frame_note(harvest->frame, "too few file descriptors for every thread: the total is whole, "
                                   "but only the busiest are told apart; raise ulimit -Hn");
}

static void label(struct attachment *attachment, struct family *family, struct row *row,
                  struct frame *frame)
{
    struct task_names *names = &attachment->pursuit.names;
    pid_t pid = family->members.at->pid;
    bool is_in_proc = !family->is_over || family->is_launched;
    const struct task_name *task =
        (is_in_proc ? task_names_recent(names, pid) : task_names_get(names, pid));

    if (task)
        row_label_task(row, frame, task);
    row->pid = pid;
    if (family->is_launched)
        row->command = frame->target;
}

static void collect_family(struct attachment *attachment, struct family *family,
                           struct harvest harvest)
{
    bool was_over = family->was_reported_over;

    family->was_reported_over = family->is_over;
    if (was_over && !family_has_heirs(family))
        return;
    row_clear(harvest.total, harvest.frame->plan);
    struct row *row = family_collect(family, &harvest);
    row->estimated |= attachment->unseated && !family->inherits;
    label(attachment, family, row, harvest.frame);
    note_gaps(attachment, family, &harvest);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct attachment *attachment = (struct attachment *)collector;
    const struct run *run = collector->run;
    struct harvest harvest = {.frame = frame,
                              .by_cpu = run_wants(run, ROW_CPU) ? frame : NULL,
                              .thread_rows = attachment->thread_rows,
                              .total = row_scratch(frame->plan),
                              .named = row_scratch(frame->plan)};
    bool has_grown = false;

    frame->target = frame_text(frame, attachment->targets.title);
    notice_ends(attachment);
    array_each (quarry, &attachment->targets.all) {
        collect_family(attachment, &quarry->family, harvest);
        has_grown |= quarry->family.has_grown;
    }
    if (attachment->thread_rows)
        frame_add_remainder(frame, harvest.named, attachment->debts, has_grown);
    free(harvest.total);
    free(harvest.named);
    if (collector->ended)
        return;
    if (find_newcomers(attachment) || attachment->unseated || has_grown)
        hold_election(attachment);
    schedule_look(attachment);
}

/* Ending */

static int finish_command(struct collector *collector, int signal)
{
    struct os_child *child = &((struct attachment *)collector)->targets.child;

    if (signal && !collector->ended)
        os_child_signal(child, signal);
    int status = os_child_reap(child, true);
    return status < 0 ? 0 : status;
}

static void destroy(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    stop(collector);
    if (attachment->is_held)
        os_child_reap(&attachment->targets.child, true);
    targets_free(&attachment->targets);
    task_names_free(&attachment->pursuit.names);
    free(attachment);
}

int attach_collector_new(struct run *run, struct collector **collector, struct error *error)
{
    static const struct collector_ops ops = {.start = start,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve,
                                             .launch = launch,
                                             .finish_command = finish_command};
    struct attachment *attachment = xcalloc(1, sizeof *attachment);

    attachment->collector = (struct collector){.ops = &ops, .run = run};
    attachment->pursuit.run = run;
    attachment->is_held = run->target->command != NULL;
    int status = targets_find(&attachment->targets, &attachment->pursuit, error);
    if (status)
        destroy(&attachment->collector);
    else
        *collector = &attachment->collector;
    return status;
}
