#include "collect/switches/switches.h"

#include <string.h>

#include "collect/switches/task_rows.h"
#include "os/os.h"

/* New tasks are looked up this often, so that few are gone before their turn. */
#define IDENTIFY_EVERY (250 * NS_PER_MS)

void census_start(struct census *census, struct run *run, const struct cgroup_mounts *mounts)
{
    struct os_self self;

    os_describe_self(&self);
    census->run = run;
    census->cgroups.mounts = mounts;
    census->ledger =
        (struct ledger){.plan = run->plan, .tasks = &census->tasks, .own_pid = self.pid};
    census->partial = xcalloc(run->plan->groups.count + 1, sizeof *census->partial);
    census->tasks.cgroups = cgroup_rows_wanted(run) ? &census->cgroups : NULL;
    census->tasks.doubted_at = os_now();
    census->identify_at = os_now() + IDENTIFY_EVERY;
}

void census_join(struct census *census, struct sampler *sampler)
{
    *array_push(&census->rings) = &sampler->ring;
}

void census_leave(struct census *census, const struct sampler *sampler)
{
    array_each (ring, &census->rings)
        if ((*ring)->owner == sampler)
            *ring = census->rings.at[--census->rings.count];
}

uint64_t census_watch(const struct census *census, poll_list *fds)
{
    uint64_t deadline = census->rings.count ? census->identify_at : OS_FOREVER;

    array_each (ring, &census->rings) {
        const struct sampler *sampler = (*ring)->owner;
        uint64_t due = pace_deadline(&sampler->pace);

        *array_push(fds) = (struct pollfd){.fd = sampler->hung_up ? -1 : sampler_ring_fd(sampler),
                                           .events = POLLIN};
        deadline = due < deadline ? due : deadline;
    }
    return deadline;
}

static void identify(struct census *census)
{
    census->cgroups.is_fresh = false;
    task_table_identify(&census->tasks);
    census->identify_at = os_now() + IDENTIFY_EVERY;
}

void census_serve(struct census *census, const struct pollfd *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fds[i].revents & ~POLLIN)
            ((struct sampler *)census->rings.at[i]->owner)->hung_up = true;
    rings_drain(&census->rings, sampler_take_record);
    if (os_now() >= census->identify_at) {
        identify(census);
        task_rows_prepare(census->run, &census->ledger);
    }
    uint64_t now = os_now();
    array_each (ring, &census->rings)
        sampler_keep_pace((*ring)->owner, now);
}

/* What was missed may be any task's, so every row may be short. */
static void doubt_rows(struct frame *frame)
{
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_CGROUP; kind++)
        array_each (row, &frame->rows[kind])
            (*row)->estimated |= kind != frame->whole;
}

static void note_doubts(const struct census *census, struct frame *frame)
{
    bool estimated = false;

    array_each (account, &census->ledger.accounts)
        estimated |= (*account)->estimated;
    if (estimated)
        frame_note(frame, "tasks switch too often to follow cheaply, so some of their rows are "
                          "estimated from short bursts");
    if (census->ledger.fell_behind)
        frame_note(frame, "hwtop fell behind the kernel, so some counts are " UNATTRIBUTED);
}

void census_collect(struct census *census, struct frame *frame)
{
    uint64_t now = os_now();

    rings_drain(&census->rings, sampler_take_record);
    array_each (ring, &census->rings)
        sampler_close_books((*ring)->owner);
    array_each (account, &census->ledger.accounts)
        if ((*account)->task)
            task_table_review(&census->tasks, (*account)->task->leader, now);
    identify(census);
    task_rows_add(frame, census->run, &census->ledger, &census->cgroups, census->partial);
    note_doubts(census, frame);
    if (census->ledger.lost_counts || census->ledger.fell_behind)
        doubt_rows(frame);
    ledger_clear(&census->ledger);
    task_table_retire(&census->tasks);
    memset(census->partial, 0, frame->plan->groups.count * sizeof *census->partial);
}

void census_stop(struct census *census)
{
    ledger_clear(&census->ledger);
    array_free(&census->rings);
    free(census->partial);
    census->partial = NULL;
}

void census_free(struct census *census)
{
    census_stop(census);
    task_table_free(&census->tasks);
    cgroup_index_free(&census->cgroups);
}
