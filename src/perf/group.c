#include "perf/group.h"

#include <errno.h>

#include "os/os.h"
#include "probe/probe.h"

#define READ_TRIES 6
#define RETRY_PAUSE (100 * NS_PER_US)

/* A group's read starts with these words; each member's follow. */
enum { WORD_MEMBERS, WORD_ENABLED, WORD_RUNNING, WORD_FIRST_VALUE };

/* The same for perf_group.last. */
enum { LAST_ENABLED, LAST_RUNNING, LAST_FIRST_VALUE };

const struct group bare_clock = {.core_type = ANY_CORE_TYPE};

struct perf_event_attr software_attr(enum perf_sw_ids id)
{
    return probe_attr(
        &(struct encoding){.type = PERF_TYPE_SOFTWARE, .config = id, .exclude_kernel = true});
}

bool group_counts_on(const struct machine *machine, const struct group *group, int cpu)
{
    const struct cpu *known = machine_cpu(machine, cpu);

    return group->pmu && group->pmu->kind != PMU_PACKAGE &&
           (cpu < 0 || group->core_type == ANY_CORE_TYPE ||
            (known && known->core_type == group->core_type));
}

int perf_group_add(struct perf_group *open, const struct perf_event_attr *attr,
                   const struct place *place)
{
    int fd = *open->spare_descriptors == 0
                 ? -EMFILE
                 : os_perf_open(attr, place->pid, place->cpu, open->fd_count ? open->fds[0] : -1,
                                place->cgroup ? PERF_FLAG_PID_CGROUP : 0);

    if (fd < 0)
        return fd;
    size_t member = open->fd_count++;
    open->fds = xreallocarray(open->fds, open->fd_count, sizeof *open->fds);
    open->last = xreallocarray(open->last, LAST_FIRST_VALUE + open->fd_count, sizeof *open->last);
    open->fds[member] = fd;
    open->last[LAST_FIRST_VALUE + member] = 0;
    --*open->spare_descriptors;
    return fd;
}

/* Members are opened enabled, behind a leader that is not, so that all start together. */
static int open_member(struct perf_group *open, struct perf_event_attr attr,
                       const struct place *place)
{
    attr.inherit = place->inherit;
    attr.disabled = open->fd_count == 0;
    attr.enable_on_exec = attr.disabled && place->on_exec;
    int fd = perf_group_add(open, &attr, place);
    return fd < 0 ? fd : 0;
}

bool open_may_have_raced(int status)
{
    return status == -EINVAL || status == -ENODEV;
}

int perf_group_open(struct perf_group *open, const struct plan *plan, const struct group *group,
                    const struct place *place, size_t *spare_descriptors)
{
    const struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);
    const struct perf_event_attr *leader = place->leader || group->count ? place->leader : &dummy;
    size_t members = group->count + (leader != NULL);

    *open = (struct perf_group){0};
    if (members > *spare_descriptors)
        return -EMFILE;
    *open = (struct perf_group){.group = group,
                                .cpu = place->cpu,
                                .on_whole_cpu = place->pid < 0,
                                .is_disabled = !place->on_exec,
                                .was_disabled = place->disabled,
                                .first_counter = leader != NULL,
                                .last = xcalloc(LAST_FIRST_VALUE, sizeof *open->last)};
    open->spare_descriptors = spare_descriptors;
    int status = leader ? open_member(open, *leader, place) : 0;
    for (size_t i = 0; !status && i < group->count; i++) {
        struct perf_event_attr attr = probe_attr(&plan->counters.at[group->first + i].encoding);

        attr.type = place->pmu ? place->pmu->type : attr.type;
        status = open_member(open, attr, place);
    }
    if (!status && !place->disabled)
        status = perf_group_enable(open);
    if (status)
        perf_group_close(open);
    return status;
}

/* Members first: closing the leader would turn each of them into a running group of its own. */
void perf_group_close(struct perf_group *open)
{
    while (open->fd_count) {
        os_close(open->fds[--open->fd_count]);
        ++*open->spare_descriptors;
    }
    free(open->fds);
    free(open->last);
    *open = (struct perf_group){0};
}

int perf_group_enable(struct perf_group *open)
{
    int status = open->is_disabled ? os_perf_enable(open->fds[0]) : 0;

    open->is_disabled = status != 0;
    return status;
}

int perf_group_disable(struct perf_group *open)
{
    int status = open->is_disabled ? 0 : os_perf_disable(open->fds[0]);

    open->is_disabled = status == 0;
    open->was_disabled |= open->is_disabled;
    return status;
}

/* An inherited group cannot be read for the moment that a thread takes to exit. */
static ssize_t read_words(int fd, uint64_t *words, size_t size)
{
    ssize_t length;

    for (int tries = 1; (length = os_perf_read(fd, words, size)) == -ECHILD && tries < READ_TRIES;
         tries++)
        os_wait(NULL, 0, os_now() + RETRY_PAUSE);
    return length;
}

static bool advance(uint64_t *last, uint64_t now, uint64_t *delta)
{
    bool forwards = now >= *last;

    *delta = now - *last;
    *last = now;
    return forwards;
}

int perf_group_read(struct perf_group *open, struct reading *delta)
{
    uint64_t words[WORD_FIRST_VALUE + GROUP_MAX_MEMBERS];
    uint64_t *last = open->last + LAST_FIRST_VALUE;
    ssize_t length = read_words(open->fds[0], words, sizeof words);

    if (length < 0)
        return (int)length;
    /* Going offline breaks a group up and stops its clock for good. */
    if ((size_t)length < (WORD_FIRST_VALUE + open->fd_count) * sizeof *words ||
        (open->on_whole_cpu && !open->was_disabled &&
         words[WORD_ENABLED] == open->last[LAST_ENABLED]))
        return -ENODEV;
    open->leader_count = words[WORD_FIRST_VALUE];
    open->was_disabled = open->is_disabled;
    bool forwards = advance(&open->last[LAST_ENABLED], words[WORD_ENABLED], &delta->enabled);
    forwards &= advance(&open->last[LAST_RUNNING], words[WORD_RUNNING], &delta->running);
    for (size_t i = 0, member = open->first_counter; i < open->group->count; i++, member++)
        forwards &= advance(&last[member], words[WORD_FIRST_VALUE + member], &delta->values[i]);
    for (size_t member = 0; member < open->fd_count; member++)
        last[member] = words[WORD_FIRST_VALUE + member];
    return forwards ? 0 : -ERANGE;
}

const uint64_t *perf_group_values(const struct perf_group *open)
{
    return open->last + LAST_FIRST_VALUE;
}

void row_add_reading(struct row *row, const struct plan *plan, const struct group *group,
                     const struct reading *delta)
{
    for (size_t i = 0, at = group->first; i < group->count; i++, at++) {
        struct count count = count_scaled((double)delta->values[i], delta->enabled, delta->running);

        count.value *= plan->counters.at[at].scale;
        count_add(&row->counts[at], &count);
    }
}
