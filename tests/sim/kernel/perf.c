/* An open event: its group, reading it, and its ioctls. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "sim/kernel/kernel.h"

static event_list *groups_beside(const struct event *leader)
{
    return leader->thread ? &sim.task_groups : &sim_cpu(leader->cpu)->groups;
}

static void remove_from(event_list *list, const struct event *event)
{
    size_t kept = 0;

    array_each (each, list)
        if (*each != event)
            list->at[kept++] = *each;
    list->count = kept;
}

void sim_join_group(struct event *event, struct event *leader)
{
    event->leader = leader;
    *array_push(&leader->members) = event;
    if (leader == event)
        *array_push(groups_beside(event)) = event;
    sim.changes++;
}

/* Each member becomes a group of its own. */
static void split_group(struct event *leader)
{
    for (size_t i = 1; i < leader->members.count; i++)
        sim_join_group(leader->members.at[i], leader->members.at[i]);
    leader->members.count = 1;
}

void sim_release_event(struct event *event)
{
    if (!event->closed || (event->ring && event->ring->owner == event))
        return;
    if (event->leader == event) {
        split_group(event);
        remove_from(groups_beside(event), event);
    } else {
        remove_from(&event->leader->members, event);
    }
    sim.changes++;
    array_free(&event->members);
    free(event->cgroup);
    free(event);
}

/* Package events live on, as the kernel moves them to another CPU. */
void sim_unplug_events(struct processor *cpu)
{
    for (size_t i = 0; i < cpu->groups.count; i++) {
        struct event *leader = cpu->groups.at[i];
        const struct unit *unit = sim_group_unit(leader);

        if (!unit || unit->core) {
            split_group(leader);
            leader->state = EVENT_UNPLUGGED;
        }
    }
    sim.changes++;
}

static void visit_groups(const event_list *leaders,
                         void (*visit)(struct event *event, void *context), void *context)
{
    array_each (leader, leaders)
        array_each (member, &(*leader)->members)
            visit(*member, context);
}

void sim_visit_events(void (*visit)(struct event *event, void *context), void *context)
{
    array_each (cpu, &sim.cpus)
        visit_groups(&cpu->groups, visit, context);
    visit_groups(&sim.task_groups, visit, context);
}

static uint64_t whole(double amount)
{
    return (uint64_t)llround(amount);
}

size_t sim_read_event(const struct event *event, uint64_t *words)
{
    uint64_t format = event->attr.read_format, *next = words;
    bool group = format & PERF_FORMAT_GROUP;

    if (group)
        event = event->leader;
    *next++ = group ? event->members.count : whole(event->count);
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        *next++ = whole(event->enabled);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *next++ = whole(event->running);
    if (!group && format & PERF_FORMAT_ID)
        *next++ = event->id;
    for (size_t i = 0; group && i < event->members.count; i++) {
        *next++ = whole(event->members.at[i]->count);
        if (format & PERF_FORMAT_ID)
            *next++ = event->members.at[i]->id;
    }
    return (size_t)(next - words);
}

static void interrupt_cpu_of(const struct event *event)
{
    if (event && !event->thread)
        sim_cpu(event->cpu)->interrupts++;
}

size_t sim_interrupts(int cpu)
{
    return sim_cpu(cpu)->interrupts;
}

ssize_t os_perf_read(int fd, uint64_t *words, size_t size)
{
    int status = sim_enter(CALL_PERF_READ);
    const struct event *event = sim_event(fd);
    uint64_t all[READ_WORDS_MAX];

    if (status < 0 || !event)
        return status < 0 ? status : -EBADF;
    interrupt_cpu_of(event);
    if (event->state == EVENT_ERROR)
        return 0;
    size_t length = sim_read_event(event, all) * sizeof *all;
    if (length > size)
        return -ENOSPC;
    memcpy(words, all, length);
    return (ssize_t)length;
}

static int begin_ioctl(int fd, struct event **event)
{
    int status = sim_enter(CALL_IOCTL);

    *event = sim_event(fd);
    interrupt_cpu_of(*event);
    sim.changes++;
    return status < 0 ? status : *event ? 0 : -EBADF;
}

int os_perf_enable(int fd)
{
    struct event *event;
    int status = begin_ioctl(fd, &event);

    if (status == 0 && event->state != EVENT_UNPLUGGED)
        event->state = EVENT_ON;
    return status;
}

int os_perf_enable_once(int fd)
{
    int status = os_perf_enable(fd);

    if (status == 0)
        sim_event(fd)->sample_limit++;
    return status;
}

int os_perf_disable(int fd)
{
    struct event *event;
    int status = begin_ioctl(fd, &event);

    if (status == 0 && event->state == EVENT_ON)
        event->state = EVENT_OFF;
    return status;
}

int os_perf_set_period(int fd, uint64_t period)
{
    struct event *event;
    int status = begin_ioctl(fd, &event);

    if (status != 0)
        return status;
    if (!event->attr.sample_period || !period || period >> 63)
        return -EINVAL;
    event->attr.sample_period = period;
    event->next_sample = event->count + (double)period;
    return 0;
}

int os_perf_set_output(int fd, int ring_fd)
{
    struct event *event;
    int status = begin_ioctl(fd, &event);
    const struct event *output = sim_event(ring_fd);

    if (status != 0)
        return status;
    if (!output && ring_fd != -1)
        return -EBADF;
    if (event->ring && event->ring->owner == event)
        return -EINVAL;
    if (output && (!output->ring || output->cpu != event->cpu ||
                   (event->cpu < 0 && output->thread != event->thread) ||
                   output->attr.use_clockid != event->attr.use_clockid))
        return -EINVAL;
    event->ring = output ? output->ring : NULL;
    return 0;
}

int os_perf_id(int fd, uint64_t *id)
{
    struct event *event;
    int status = begin_ioctl(fd, &event);

    if (status == 0)
        *id = event->id;
    return status;
}
