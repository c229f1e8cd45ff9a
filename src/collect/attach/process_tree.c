#include "collect/attach/process_tree.h"

#include <errno.h>

#include "os/os.h"
#include "proc/task_figures.h"

#define ATTACH_ROUNDS 8
#define ATTACH_PATIENCE (50 * NS_PER_MS) /* after which it does not start over */

/* Finding tasks */

static bool is_member(const struct family *family, pid_t pid)
{
    array_each (member, &family->members)
        if (member->pid == pid && !member->is_gone)
            return true;
    return false;
}

static void adopt(struct family *family, const intset *children)
{
    struct process child;

    array_each (pid, children)
        if (!intset_has(&family->elders, *pid) && !is_member(family, *pid) &&
            process_find(&child, *pid) == 0)
            *array_push(&family->members) = child;
}

/* Without a gate, any thread that ran may have started a task. */
static bool may_have_spawned(struct thread *thread)
{
    thread->news |= gate_news(&thread->gate);
    bool spawned = thread->gate.page ? thread->news & GATE_BIRTH : thread->is_running;

    thread->news &= ~(unsigned)GATE_BIRTH;
    return spawned && !thread->is_gone;
}

/* Appends a member's unknown threads to it, and its unknown children to the family. */
static size_t search_member(struct family *family, size_t index)
{
    struct process *member = &family->members.at[index];
    intset children = {0};

    if (member->is_handpicked || member->is_gone)
        return 0;
    array_each (thread, &member->threads) {
        if (may_have_spawned(thread)) {
            family->births_are_unseen |= thread->gate.page != NULL;
            member->is_changing = true;
            thread_children_read(&children, member->pid, thread->tid);
        }
    }
    size_t found = member->is_changing ? process_list_threads(member) : 0;
    for (size_t i = member->threads.count - found; i < member->threads.count; i++)
        thread_children_read(family->knows_elders ? &children : &family->elders, member->pid,
                             member->threads.at[i].tid);
    adopt(family, &children);
    array_free(&children);
    return found;
}

static size_t search(struct family *family)
{
    size_t found = 0;

    for (size_t i = 0; i < family->members.count; i++)
        found += search_member(family, i);
    return found;
}

size_t family_muster(struct family *family)
{
    struct process *target = family->members.at;

    family_stop(family);
    process_is_there(target);
    array_each (tid, &family->handpicked)
        process_add_thread(target, *tid);
    size_t count = family->handpicked.count + search(family);
    family->knows_elders = true;
    family->inherits = family->is_doubtful = family->has_grown = false;
    return count;
}

/* Attaching */

static bool has_spawned(struct family *family)
{
    each_thread (thread, family) {
        thread->news |= gate_news(&thread->gate);
        if (tap_is_open(&thread->lineage) && !gate_is_childless(&thread->gate))
            return true;
    }
    return false;
}

static void welcome(struct family *family, struct thread *thread)
{
    thread->is_met = true;
    thread->is_covered = family->inherits;
    if (family->pursuit->gated)
        gate_open(&thread->gate, thread->tid);
}

void family_watch(struct family *family)
{
    each_thread (thread, family)
        if (!thread->is_met)
            welcome(family, thread);
}

static void tap_unmet(struct family *family, bool on_exec)
{
    each_thread (thread, family) {
        if (!thread->is_met)
            thread_open_lineage(thread, family->pursuit, on_exec);
        thread->is_met = true;
        family->inherits |= thread->is_covered;
    }
}

static void open_witness(struct family *family)
{
    const struct perf_event_attr faults = software_attr(PERF_COUNT_SW_PAGE_FAULTS);
    const struct place place = {
        .pid = family->members.at->pid, .cpu = -1, .on_exec = true, .leader = &faults};

    run_open_group(family->pursuit->run, &family->witness, &bare_clock, &place);
}

/*
 * A task born meanwhile has inherited a tap or not, depending on whether its creator had one yet.
 * If no tapped thread has started any, it has not, and gets one. Otherwise there is no telling: all
 * start over, or in the end the newcomers go without, since to count them twice would be worse.
 */
void family_tap(struct family *family, bool on_exec)
{
    uint64_t deadline = os_now() + ATTACH_PATIENCE;

    for (int round = 1;; round++) {
        tap_unmet(family, on_exec);
        array_each (member, &family->members)
            member->is_changing = true;
        if (!search(family))
            break;
        bool is_ambiguous = has_spawned(family);
        if (round == ATTACH_ROUNDS || (is_ambiguous && os_now() > deadline)) {
            family->is_doubtful = family->has_grown = family->inherits;
            break;
        }
        if (is_ambiguous)
            family_muster(family);
    }
    if (on_exec)
        open_witness(family);
    family_watch(family);
}

bool family_find_newcomers(struct family *family, bool with_names)
{
    if (!search(family))
        return false;
    each_thread (thread, family) {
        if (thread->is_met)
            continue;
        thread->figures.known = ~0U; /* all that it has done falls in this interval */
        if (with_names)
            task_names_refresh(&family->pursuit->names, &thread->tid, 1);
    }
    family_watch(family);
    family->has_grown = true;
    return true;
}

/* Figures of whole processes */

static unsigned figures_wanted_of_processes(const struct family *family, bool is_whole)
{
    const struct pursuit *pursuit = family->pursuit;

    if (family->handpicked.count || pursuit->run->target->cpus.count)
        return 0;
    return (is_whole ? pursuit->figures & ~BUSY : pursuit->stand_ins) & PROCESS_FIGURES;
}

/* A launched child's figures pass to its parent when it is reaped; others' have to be kept. */
static struct figures sum_members(struct family *family, unsigned wanted)
{
    struct figures sum = {0}, now;

    array_each (member, &family->members) {
        if (!member->is_gone &&
            process_figures_read(&now, member->pid, wanted, family->is_launched) == 0)
            member->figures = now;
        else if (member == family->members.at)
            return (struct figures){0};
        else if (family->is_launched)
            continue;
        figures_add(&sum, &member->figures);
    }
    figures_add(&sum, &family->departed);
    sum.known &= wanted;
    return sum;
}

/* The sum dips by a tick or two when a child is reaped, and waits at its mark to be caught up. */
static struct figures read_members(struct family *family, unsigned wanted)
{
    struct figures now = wanted ? sum_members(family, wanted) : (struct figures){0};

    for (enum figure time = FIGURE_BUSY_TIME; time <= FIGURE_SYSTEM_TIME; time++)
        if (now.values[time] < family->figures.values[time] &&
            now.values[time] + TICK_SLACK >= family->figures.values[time])
            now.values[time] = family->figures.values[time];
    struct figures delta = figures_since(&now, &family->figures);
    family->figures = now;
    return delta;
}

static bool is_wholly_tapped(const struct family *family)
{
    each_thread (thread, family)
        if (!thread->is_covered && !thread->is_gone && thread->refusal != -ESRCH)
            return false;
    return family->inherits;
}

void family_rebase(struct family *family)
{
    each_thread (thread, family)
        thread_rebase(thread, family->pursuit);
    read_members(family, figures_wanted_of_processes(family, is_wholly_tapped(family)));
    family->births_are_unseen = false;
}

/* Collecting */

/* Returns whether a thread has escaped its taps. */
static bool bury(struct family *family)
{
    bool escaped = false;
    size_t kept = 0;

    array_each (member, &family->members) {
        bool is_target = member == family->members.at;

        escaped |= process_bury_threads(member, family->pursuit);
        bool is_needed = is_target || !member->is_gone;
        array_each (thread, &member->threads)
            is_needed |= tap_is_open(&thread->lineage);
        if (is_needed) {
            family->members.at[kept++] = *member;
            continue;
        }
        if (!family->is_launched)
            figures_add(&family->departed, &member->figures);
        process_drop_threads(member, family->pursuit);
        task_names_forget(&family->pursuit->names, member->pid);
    }
    family->members.count = kept;
    return escaped;
}

/*
 * A set-user-ID command loses its taps at the exec, and may be gone before that shows. Any other
 * program faults on its first instruction.
 */
static bool escaped_at_exec(struct family *family)
{
    return family->is_over && family->witness.fd_count &&
           perf_group_read(&family->witness, &(struct reading){0}) == 0 &&
           family->witness.leader_count == 0;
}

struct row *family_collect(struct family *family, struct harvest *harvest)
{
    struct pursuit *pursuit = family->pursuit;
    const struct process *target = family->members.at;
    struct row *row = frame_numbered_row(harvest->frame, ROW_PROCESS, target->pid, target->birth);
    bool is_whole = is_wholly_tapped(family);

    array_each (member, &family->members) {
        if (member != target || !pursuit->gated)
            process_is_there(member);
        array_each (thread, &member->threads) {
            if (member->is_gone && !thread->gate.page && !thread->is_gone)
                harvest->has_gaps = true;
            thread_collect(thread, pursuit, harvest);
            family->births_are_unseen |= thread->news & GATE_BIRTH;
        }
    }
    family->has_grown |= family->births_are_unseen;
    harvest->has_gaps |= family->births_are_unseen;
    family->births_are_unseen = false;

    struct figures whole = read_members(family, figures_wanted_of_processes(family, is_whole));
    if (!family->inherits)
        harvest_add_unseen_time(harvest, pursuit->run, &whole);
    if (bury(family) || escaped_at_exec(family)) {
        harvest->is_spoiled = true;
        family->is_doubtful |= family->inherits;
    }
    if (harvest->has_taps && !harvest->is_spoiled && !harvest->untapped_time)
        figures_set(&whole, FIGURE_BUSY_TIME, harvest->tapped_time);
    row_settle_harvest(row, pursuit, harvest, &whole);
    row->estimated = family->is_doubtful;
    row->exited = family->is_over;
    return row;
}

bool family_has_heirs(const struct family *family)
{
    each_thread (thread, family)
        if (tap_is_open(&thread->lineage))
            return true;
    return false;
}

bool family_is_alive(struct family *family)
{
    const struct process *target = family->members.at;
    struct task_stat stat;

    if (!process_is_there(family->members.at))
        return false;
    if (!family->handpicked.count)
        return task_stat_read(&stat, target->pid, target->pid) < 0 || !stat.exited ||
               stat.threads > 1;
    array_each (thread, &target->threads) {
        int status = thread->is_gone ? -ESRCH : task_stat_read(&stat, target->pid, thread->tid);

        if (status ? status != -ESRCH : !stat.exited)
            return true;
    }
    return false;
}

void family_stop(struct family *family)
{
    perf_group_close(&family->witness);
    array_each (member, &family->members)
        process_drop_threads(member, family->pursuit);
}

void family_free(struct family *family)
{
    family_stop(family);
    array_free(&family->members);
    array_free(&family->handpicked);
    array_free(&family->elders);
}
