#include "collect/cpus/cgroup_rows.h"

#include <math.h>
#include <string.h>

#include "proc/cgroup_names.h"

/* Less time than this in a cgroup that was guessed is not worth a search of all cgroups. */
#define WORTH_A_SEARCH NS_PER_MS

/* Two times match if one is this share of the other: the scheduler's clock and perf's differ. */
#define MOSTLY 0.8

/* A cgroup that ran, by its files, for much longer than its row shows. */
struct unseen_cgroup {
    const char *id;
    uint64_t busy; /* the time that its row lacks */
};

struct search {
    struct frame *frame;
    ARRAY(struct unseen_cgroup) unseen;
};

static double sampled_time(const struct row *row, const struct plan *plan)
{
    double time = 0;

    array_each (group, &plan->groups)
        for (size_t i = group->first; row && i < group->first + group->count; i++)
            if (group->pmu)
                time = fmax(time, (double)row->counts[i].enabled * NS_PER_SECOND);
            else if (plan->counters.at[i].figure == FIGURE_BUSY_TIME)
                time = fmax(time, row->counts[i].value);
    return time;
}

static void note_if_unseen(void *context, const char *id, uint64_t busy)
{
    struct search *search = context;
    double seen = sampled_time(frame_find(search->frame, ROW_CGROUP, id, 0), search->frame->plan);

    if (seen <= MOSTLY * (double)busy)
        *array_push(&search->unseen) = (struct unseen_cgroup){id, busy - (uint64_t)seen};
}

static void add_uncounted_row(struct frame *frame, const char *id, enum missing lack)
{
    struct row *row = frame_cgroup_row(frame, id);

    if (!lack)
        return;
    array_each (group, &frame->plan->groups)
        if (group->pmu && group->pmu->kind != PMU_PACKAGE)
            row_lack_group(row, group, lack);
    row_lack_stand_ins(row, frame, lack);
}

/* Time that no sample saw is taken to be like the rest of the row, if it has any. */
static void add_unseen_time(struct frame *frame, const struct unseen_cgroup *cgroup)
{
    struct row *row = frame_cgroup_row(frame, cgroup->id);
    struct count unseen = count_scaled(0, cgroup->busy, 0);

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        if (frame->plan->counters.at[i].figure)
            row->counts[i] = (struct count){.missing = MISSING_UNSCHEDULED};
        else
            count_add(&row->counts[i], &unseen);
    }
}

static struct count share_of(struct count count, double share)
{
    count.value = round(count.value * share);
    count.enabled *= (float)share;
    count.running *= (float)share;
    count.blind *= (float)share;
    return count;
}

static void move_share(struct row *from, struct row *to, const struct plan *plan, double share)
{
    uint64_t time = (uint64_t)((double)from->busy_time * share);

    for (size_t i = 0; i < plan->counters.count; i++) {
        struct count part = share_of(from->counts[i], share);

        count_add(&to->counts[i], &part);
        from->counts[i] = share_of(from->counts[i], 1 - share);
    }
    to->core_type =
        !to->busy_time || to->core_type == from->core_type ? from->core_type : ANY_CORE_TYPE;
    to->busy_time += time;
    from->busy_time -= time;
    to->estimated = true;
}

/*
 * A sample names the cgroup in which its slice ended. If a row has more time than its cgroup's
 * files, and another lacks as much, a task moved in mid-slice. Its counts are split by time.
 */
static void give_back_excess(void *context, const char *id, uint64_t busy)
{
    struct search *search = context;
    struct frame *frame = search->frame;
    double seen = sampled_time(frame_find(frame, ROW_CGROUP, id, 0), frame->plan);
    double excess = seen - (double)busy;

    if (!busy || excess < WORTH_A_SEARCH || MOSTLY * seen < (double)busy)
        return;
    struct row *row = frame_cgroup_row(frame, id);
    row->estimated = true;
    array_each (cgroup, &search->unseen) {
        if (fmin(excess, (double)cgroup->busy) < MOSTLY * fmax(excess, (double)cgroup->busy))
            continue;
        move_share(row, frame_cgroup_row(frame, cgroup->id), frame->plan, excess / seen);
        cgroup->busy = 0;
        return;
    }
}

static bool is_a_guess(const unplaced_list *unplaced, const char *id)
{
    array_each (task, unplaced)
        if (task->counts->id && strcmp(task->counts->id, id) == 0)
            return true;
    return false;
}

/*
 * Samples name perf's hierarchy only, so a brief task may have moved unseen in another one of
 * version 1. If one cgroup ran unseen for as long as all such tasks did, they were there.
 */
static void place(const struct search *search, const unplaced_list *unplaced, uint64_t time)
{
    const char *found = NULL;
    bool is_doubtful = false;

    array_each (cgroup, &search->unseen) {
        if (cgroup->busy < WORTH_A_SEARCH || (double)cgroup->busy * MOSTLY > (double)time ||
            is_a_guess(unplaced, cgroup->id))
            continue;
        is_doubtful = true;
        if (!found && (double)cgroup->busy >= MOSTLY * (double)time)
            found = cgroup->id;
        else
            add_unseen_time(search->frame, cgroup);
    }
    array_each (task, unplaced)
        task_rows_add_to_cgroup(search->frame, found ? found : task->counts->id, task->counts)
            ->estimated |= is_doubtful;
}

void cgroup_rows_collect(struct cgroup_tree *tree, const struct cpu_groups *groups,
                         struct frame *frame)
{
    const unplaced_list *unplaced = &groups->switches.unplaced;
    bool has_all_cpus =
        groups->collector.monitor->target->cpus.count == 0; /* as a cgroup's files do */
    uint64_t unplaced_time = 0;
    struct search search = {.frame = frame};

    array_each (task, unplaced)
        unplaced_time += task->time;
    bool searches =
        !groups->sampling || unplaced_time >= WORTH_A_SEARCH || groups->switches.may_span_moves;
    if (has_all_cpus) {
        array_each (row, &frame->rows[ROW_CGROUP])
            cgroup_tree_mark(tree, (*row)->id);
        cgroup_tree_update(tree, searches);
        cgroup_tree_each(tree, note_if_unseen, &search);
        if (groups->switches.may_span_moves)
            cgroup_tree_each(tree, give_back_excess, &search);
    } else if (!groups->sampling) {
        frame_note(frame, "cgroups cannot be narrowed to some CPUs without counting on them");
    }
    place(&search, unplaced, unplaced_time);
    if (!groups->sampling)
        array_each (cgroup, &search.unseen)
            add_uncounted_row(frame, cgroup->id, groups->refusal);
    if (has_all_cpus)
        array_each (row, &frame->rows[ROW_CGROUP])
            cgroup_tree_fill_row(tree, *row, frame);
    array_free(&search.unseen);
}
