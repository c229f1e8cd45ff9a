#include "collect/switches/slices.h"

#include <math.h>

#define LONG_STINT (500 * NS_PER_US)
#define LONG_STINT_MEMORY (200 * NS_PER_MS)

/* No slice is this long unless samples were lost: ticks come far more often. */
#define OVERDUE (50.0 * NS_PER_MS)

#define FADE 0.5        /* what each burst leaves of the weights from those before it */
#define FADED_AWAY 50.0 /* nanoseconds */

/* A gap gives no task more than this many times the rate that it showed in the bursts. */
#define PLAUSIBLE 4.0

/* What one task did in the recent bursts. */
struct weight {
    pid_t tid;
    struct tally tally;
};

static void tally_add(struct tally *sum, const struct tally *part, size_t count)
{
    sum->running += part->running;
    for (size_t i = 0; i < count; i++)
        sum->values[i] += part->values[i];
}

/* Accounts */

static struct account *account_of(struct ledger *ledger, struct task *task)
{
    struct account **account = task ? &task->account : &ledger->unattributed;
    struct arena *arena = &ledger->arena;

    if (*account)
        return *account;
    *account = arena_alloc(arena, 1, sizeof **account);
    (*account)->task = task;
    (*account)->running = arena_alloc(arena, ledger->plan->groups.count, sizeof(double));
    (*account)->values = arena_alloc(arena, ledger->plan->counters.count, sizeof(double));
    return *array_push(&ledger->accounts) = *account;
}

/* task is NULL for counts with no sure owner. */
static struct account *charge(struct ledger *ledger, const struct ledger_cpu *cpu,
                              const struct lane *lane, struct task *task, const struct tally *tally)
{
    struct account *account = account_of(ledger, task);
    const struct group *group = lane->group;

    if (lane == cpu->lanes.at)
        account->time[cpu->core_type] += tally->running;
    if (group->count > 0)
        account->running[group - ledger->plan->groups.at] += tally->running;
    for (size_t i = 0; i < group->count; i++)
        account->values[group->first + i] += tally->values[i];
    return account;
}

uint64_t account_time(const struct account *account, int core_type)
{
    double time = 0;

    for (int type = 0; type < MAX_CORE_TYPES; type++)
        if (core_type == ANY_CORE_TYPE || core_type == type)
            time += account->time[type];
    return (uint64_t)llround(time);
}

struct reading account_reading(const struct account *account, const struct plan *plan,
                               const struct group *group, bool multiplexed)
{
    uint64_t running = (uint64_t)llround(account->running[group - plan->groups.at]);
    uint64_t time = account_time(account, group->core_type);
    struct reading reading = {.enabled = running, .running = running};

    if (time > running && (multiplexed || running == 0))
        reading.enabled = time;
    for (size_t i = 0; i < group->count; i++)
        reading.values[i] = (uint64_t)llround(account->values[group->first + i]);
    return reading;
}

void ledger_clear(struct ledger *ledger)
{
    array_each (account, &ledger->accounts)
        if ((*account)->task)
            (*account)->task->account = NULL;
    array_free(&ledger->accounts);
    ledger->unattributed = NULL;
    ledger->fell_behind = ledger->lost_counts = false;
    arena_free(&ledger->arena);
}

/* Slices */

/* False if something ran backwards. */
static bool slice_between(struct tally *slice, const struct reading *from, const struct reading *to,
                          size_t count)
{
    slice->running = (double)(to->running - from->running);
    for (size_t i = 0; i < count; i++) {
        if (to->values[i] < from->values[i])
            return false;
        slice->values[i] = (double)(to->values[i] - from->values[i]);
    }
    return to->running >= from->running;
}

static void weigh(struct lane *lane, pid_t tid, const struct tally *slice)
{
    struct weight *weight = map_get(&lane->weights, (uint64_t)tid);

    if (!weight) {
        weight = xcalloc(1, sizeof *weight);
        weight->tid = tid;
        map_put(&lane->weights, (uint64_t)tid, weight);
    }
    tally_add(&weight->tally, slice, lane->group->count);
}

/* Who a sample found on the CPU. */
struct suspect {
    pid_t tid;         /* IDLE_TID, or NO_TID if that is unknown */
    struct task *task; /* NULL for those two */
    bool stays;        /* it was caught running, and not leaving */
};

static void charge_sure(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                        const struct suspect *owner, const struct tally *slice)
{
    /*
     * A slice from tick to tick is as well known in a gap, so it says nothing of what a gap hides.
     * Nor does hwtop, which is bound to run when a burst begins and ends.
     */
    bool is_own = owner->task && owner->task->name.pid == ledger->own_pid;
    bool typical = !(owner->stays && lane->ticked != NO_TID) && !is_own;

    if (owner->task && !is_own && slice->running >= LONG_STINT)
        cpu->long_stints_until = cpu->time + LONG_STINT_MEMORY;
    if (owner->task)
        charge(ledger, cpu, lane, owner->task, slice);
    if (cpu->sampling == SAMPLING_BURST && typical)
        weigh(lane, owner->tid, slice);
}

static void charge_unsure(struct ledger *ledger, const struct ledger_cpu *cpu, struct lane *lane,
                          const struct tally *slice)
{
    ledger->fell_behind |= slice->running >= OVERDUE;
    if (cpu->sampling != SAMPLING_ALL && slice->running < OVERDUE)
        tally_add(&lane->gap, slice, lane->group->count);
    else
        charge(ledger, cpu, lane, NULL, slice);
}

static void end_slice(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                      const struct snapshot *now, const struct suspect *suspect)
{
    const struct reading *from = &lane->last.reading, *to = &now->reading;
    bool sure = suspect->tid != NO_TID && now->switches - lane->last.switches == !suspect->stays;
    bool is_timeline = lane == cpu->lanes.at;
    struct tally slice;

    if (suspect->tid != cpu->sampled || (is_timeline && !sure))
        cpu->stint++;
    /*
     * A group that was off the counters for a while missed the switches in that time. Its slice is
     * dropped, unless the other groups saw none; tasks make up for it by scaling to their time.
     */
    bool interrupted = !is_timeline && to->enabled - to->running > from->enabled - from->running;
    bool forwards = slice_between(&slice, from, to, lane->group->count);
    bool usable = forwards && (!interrupted || (sure && lane->stint == cpu->stint));

    ledger->lost_counts |= !forwards;
    if (usable && sure)
        charge_sure(ledger, cpu, lane, suspect, &slice);
    else if (usable)
        charge_unsure(ledger, cpu, lane, &slice);
    cpu->sampled = suspect->tid;
    lane->ticked = suspect->stays ? suspect->tid : NO_TID;
    lane->stint = cpu->stint;
    lane->last = *now;
}

static struct suspect suspect_named(const struct ledger *ledger, pid_t tid, bool stays)
{
    struct task *task = task_table_find(ledger->tasks, tid);

    return (struct suspect){task || tid == IDLE_TID ? tid : NO_TID, task, stays};
}

void ledger_book(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                 const struct record *sample, bool is_tick)
{
    struct suspect suspect = {sample->tid, NULL, is_tick};

    if (sample->pid > 0 && sample->tid > 0)
        suspect.task = task_table_meet(ledger->tasks, sample);
    else if (sample->tid != IDLE_TID) /* it has been reaped, and has lost its ids */
        suspect = suspect_named(ledger, cpu->exited ? cpu->exited : NO_TID, is_tick);
    if (suspect.task && sample->sample.cgroup)
        suspect.task->cgroup_inode = sample->sample.cgroup;
    cpu->time = sample->time;
    end_slice(ledger, cpu, lane, &sample->sample.snapshot, &suspect);
}

void ledger_follow(struct ledger *ledger, struct ledger_cpu *cpu, const struct record *record)
{
    if (record->kind == RECORD_EXIT)
        cpu->exited = record->tid;
    else if (record->kind == RECORD_LOST)
        cpu->exited = 0;
    ledger->fell_behind |= record->kind == RECORD_LOST && cpu->sampling == SAMPLING_ALL;
    task_table_follow(ledger->tasks, record);
}

void ledger_catch_up(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                     const struct snapshot *reading)
{
    double running = (double)reading->reading.running - (double)lane->last.reading.running;
    bool stayed = lane->ticked != NO_TID && reading->switches == lane->last.switches &&
                  lane->stint == cpu->stint;
    struct suspect suspect = suspect_named(ledger, stayed ? lane->ticked : NO_TID, true);

    if (running > 0 && (stayed || running >= OVERDUE))
        end_slice(ledger, cpu, lane, reading, &suspect);
}

/* Gaps */

static struct tally weights_sum(const struct lane *lane)
{
    struct tally sum = {0};
    const struct weight *weight;

    for (size_t cursor = 0; (weight = map_next(&lane->weights, &cursor));)
        tally_add(&sum, &weight->tally, lane->group->count);
    return sum;
}

static struct tally share_of(const struct lane *lane, const struct tally *weight,
                             const struct tally *all)
{
    double stretch = lane->gap.running / all->running;
    struct tally share = {.running = weight->running * stretch};

    for (size_t i = 0; i < lane->group->count; i++)
        if (weight->values[i] > 0)
            share.values[i] =
                weight->values[i] * fmin(lane->gap.values[i] / all->values[i], PLAUSIBLE * stretch);
    return share;
}

static void settle_lane(struct ledger *ledger, const struct ledger_cpu *cpu, struct lane *lane)
{
    struct tally all = weights_sum(lane), rest = lane->gap;
    const struct weight *weight;

    for (size_t cursor = 0; all.running > 0 && (weight = map_next(&lane->weights, &cursor));) {
        struct task *task = task_table_find(ledger->tasks, weight->tid);
        struct tally share = share_of(lane, &weight->tally, &all);

        if (task && (!task->exited_at || task->exited_at > cpu->settled_at))
            charge(ledger, cpu, lane, task, &share)->estimated = true;
        else if (weight->tid != IDLE_TID)
            continue;
        rest.running = fmax(rest.running - share.running, 0);
        for (size_t i = 0; i < lane->group->count; i++)
            rest.values[i] = fmax(rest.values[i] - share.values[i], 0);
    }
    charge(ledger, cpu, lane, NULL, &rest)->estimated = true;
    lane->gap = (struct tally){0};
}

void ledger_settle(struct ledger *ledger, struct ledger_cpu *cpu)
{
    array_each (lane, &cpu->lanes)
        if (lane->gap.running > 0)
            settle_lane(ledger, cpu, lane);
    cpu->settled_at = cpu->time;
}

static void fade_weights(struct lane *lane, double factor)
{
    struct map kept = {0};
    struct weight *weight;

    for (size_t cursor = 0; (weight = map_next(&lane->weights, &cursor));) {
        weight->tally.running *= factor;
        for (size_t i = 0; i < lane->group->count; i++)
            weight->tally.values[i] *= factor;
        if (weight->tally.running > FADED_AWAY)
            map_put(&kept, (uint64_t)weight->tid, weight);
        else
            free(weight);
    }
    map_free(&lane->weights);
    lane->weights = kept;
}

void ledger_set_sampling(struct ledger *ledger, struct ledger_cpu *cpu, enum sampling sampling)
{
    cpu->sampling = sampling;
    if (sampling == SAMPLING_GAP)
        return;
    ledger_settle(ledger, cpu);
    array_each (lane, &cpu->lanes)
        fade_weights(lane, sampling == SAMPLING_BURST ? FADE : 0);
}

bool ledger_has_long_stints(const struct ledger_cpu *cpu)
{
    return cpu->time < cpu->long_stints_until;
}

void ledger_cpu_free(struct ledger_cpu *cpu)
{
    array_each (lane, &cpu->lanes)
        fade_weights(lane, 0);
    array_free(&cpu->lanes);
}
