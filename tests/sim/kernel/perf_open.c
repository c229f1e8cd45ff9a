/* perf_event_open: each refusal, in the order in which the kernel checks. */
#include <errno.h>
#include <string.h>

#include "sim/kernel/kernel.h"

#define GROUP_MAX 300
#define READ_FORMATS                                                                               \
    (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID |            \
     PERF_FORMAT_GROUP)
#define SAMPLE_FIELDS                                                                              \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |               \
     PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP)

static bool is_privileged(void)
{
    return sim.uid == 0 || (sim.perfmon && sim.model->version >= LINUX(5, 8));
}

static bool may_watch_cpus(void)
{
    return is_privileged() || sim.paranoid <= 0;
}

static int check_attr(const struct perf_event_attr *attr)
{
    if (attr->read_format & ~(uint64_t)READ_FORMATS ||
        attr->sample_type & ~(uint64_t)SAMPLE_FIELDS || attr->freq)
        sim_panic("this read format or kind of sample is not simulated");
    if (sim.seccomp)
        return -EPERM;
    if (attr->inherit_thread && (!attr->inherit || sim.model->version < LINUX(5, 13)))
        return -EINVAL;
    if (attr->sample_type & PERF_SAMPLE_CGROUP && sim.model->version < LINUX(5, 7))
        return -EINVAL;
    if (sim.paranoid >= 3 && sim.uid != 0)
        return -EACCES;
    if (sim.paranoid >= 2 && !attr->exclude_kernel && !is_privileged())
        return -EACCES;
    return sim_out_of_descriptors() ? -EMFILE : 0;
}

static int find_place(struct event *event, pid_t pid, int group_fd, bool cgroup)
{
    if (group_fd != -1) {
        event->leader = sim_event(group_fd);
        if (!event->leader)
            return -EBADF;
        if (event->leader->thread && !event->leader->thread->alive)
            return -ENODEV;
    }
    if (pid != -1 && !cgroup) {
        event->thread = pid == 0 ? sim.self : sim_thread(pid);
        if (!event->thread)
            return -ESRCH;
    }
    if (event->leader && event->leader->attr.inherit != event->attr.inherit)
        return -EINVAL;
    return sim_cpu(event->cpu) || (event->cpu == -1 && event->thread) ? 0 : -EINVAL;
}

static const struct unit *unit_of_type(uint64_t type)
{
    array_each (unit, &sim.units)
        if (unit->type == type || (type == PERF_TYPE_RAW && unit == sim.units.at))
            return sim.has_pmu || (unit->device && !unit->device->reach) ? unit : NULL;
    return NULL;
}

static int decode_generic(struct event *event)
{
    uint64_t config = event->attr.config & UINT32_MAX, type = event->attr.config >> 32;

    event->unit = unit_of_type(type ? type : PERF_TYPE_RAW);
    if (!event->unit || !event->unit->core || (type && sim.model->version < LINUX(5, 13)))
        return -ENOENT;

    const struct core *core = event->unit->core;
    for (const struct generic *generic = core->vendor->generics; generic->designs; generic++) {
        if (generic->type == event->attr.type && generic->config == config &&
            generic->designs & core->design) {
            event->code = generic->code;
            return 0;
        }
    }
    bool writes_code =
        event->attr.type == PERF_TYPE_HW_CACHE &&
        (config & 0xffff) == (PERF_COUNT_HW_CACHE_L1I | PERF_COUNT_HW_CACHE_OP_WRITE << 8);
    return writes_code && core->vendor->id ? -EINVAL : -ENOENT;
}

static int decode(struct event *event)
{
    event->code = event->attr.config;
    if (event->attr.type == PERF_TYPE_SOFTWARE)
        return event->code <= PERF_COUNT_SW_BPF_OUTPUT ? 0 : -ENOENT;
    if (event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE)
        return decode_generic(event);
    event->unit = unit_of_type(event->attr.type);
    if (event->unit && event->unit->core)
        event->code &= event->unit->core->vendor->raw_bits;
    return event->unit ? 0 : -ENOENT;
}

static int check_device(const struct event *event, bool cgroup)
{
    const struct perf_event_attr *attr = &event->attr;
    const struct device *device = event->unit->device;

    if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
        attr->exclude_host || attr->exclude_guest || attr->sample_period)
        return -EINVAL;
    if (device->reach != REACH_CPU && (event->thread || cgroup))
        return -EINVAL;
    return device->count(event->code, &(struct sim_work){0}) < 0 ? -EINVAL : 0;
}

static int check_intel(const struct event *event)
{
    const struct event *leader = event->leader;
    bool metric = event->constraint.counters >= METRIC_COUNTER(0);

    if ((metric || event->constraint.counters == FIXED_COUNTER(3)) &&
        (event->code > 0xffff || event->attr.config1))
        return -EINVAL;
    if (metric && (!leader || leader->constraint.counters != FIXED_COUNTER(3) ||
                   leader->attr.sample_period || event->attr.sample_period))
        return -EINVAL;
    return event->code & INTEL_ANY_THREAD && !may_watch_cpus() ? -EACCES : 0;
}

/* Onto an empty PMU, and without the members that are disabled. */
static bool group_fits(const struct event *event)
{
    const struct event *leader = event->leader;
    constraint_list events = {0};

    *array_push(&events) = event->constraint;
    for (size_t i = 0; leader && i < leader->members.count; i++) {
        const struct event *member = leader->members.at[i];
        bool x86_leader = member == leader && event->unit->core->vendor->id;

        if (member->constraint.counters &&
            (member->state == EVENT_ON || x86_leader || member->attr.enable_on_exec))
            *array_push(&events) = member->constraint;
    }
    bool fits = sim_counters_suffice(&events);
    array_free(&events);
    return fits;
}

static int check_core(struct event *event)
{
    const struct core *core = event->unit->core;

    if (event->cpu >= 0 && sim_cpu(event->cpu)->core != core)
        return -ENOENT;
    event->constraint = core->vendor->constrain(core, event->code);
    int status = core->vendor == &sim_intel ? check_intel(event) : 0;
    return status < 0 || group_fits(event) ? status : -EINVAL;
}

static int check_access(const struct event *event)
{
    if (event->thread)
        return is_privileged() || sim_owner(event->thread) == sim.uid ? 0 : -EACCES;
    if (!may_watch_cpus())
        return -EACCES;
    return sim_cpu(event->cpu)->online ? 0 : -ENODEV;
}

static int check_sibling(const struct event *event)
{
    const struct event *leader = event->leader;
    const struct unit *unit = sim_group_unit(leader);
    bool hardware = event->unit && (event->unit->core || event->unit->device->reach);

    if (leader->leader != leader || leader->members.count >= GROUP_MAX || event->attr.pinned ||
        event->attr.exclusive || event->cpu != leader->cpu || event->thread != leader->thread)
        return -EINVAL;
    if (event->attr.use_clockid != leader->attr.use_clockid)
        return -EINVAL;
    return hardware && unit && unit != event->unit ? -EINVAL : 0;
}

/* The cgroup that a descriptor names, or NULL. */
static const char *cgroup_of(int fd)
{
    const struct descriptor *folder = sim_descriptor(fd);
    size_t length = strlen(CGROUP_ROOT);

    if (!folder || !folder->path || strncmp(folder->path, CGROUP_ROOT, length) != 0)
        return NULL;
    return folder->path[length] ? folder->path + length : "/";
}

static int check(struct event *event, pid_t pid, int group_fd, bool cgroup)
{
    int status = check_attr(&event->attr);

    if (status == 0)
        status = find_place(event, pid, group_fd, cgroup);
    if (status == 0)
        status = decode(event);
    if (status == 0 && event->unit)
        status = event->unit->core ? check_core(event) : check_device(event, cgroup);
    if (status == 0 && cgroup && !cgroup_of(pid))
        status = -EBADF;
    if (status == 0)
        status = check_access(event);
    return status == 0 && event->leader ? check_sibling(event) : status;
}

int os_perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                 unsigned long flags)
{
    struct event wanted = {.attr = *attr, .cpu = cpu};
    bool cgroup = flags & PERF_FLAG_PID_CGROUP;
    int status = sim_enter_about(CALL_PERF_OPEN, cgroup ? 0 : pid);

    if (status == 0)
        status = check(&wanted, pid, group_fd, cgroup);
    if (status < 0)
        return status;

    struct event *event = xcalloc(1, sizeof *event);
    *event = wanted;
    event->id = ++sim.serial;
    event->cgroup = cgroup ? xstrdup(cgroup_of(pid)) : NULL;
    event->state = attr->disabled ? EVENT_OFF : EVENT_ON;
    event->next_sample = (double)attr->sample_period;
    /* On Linux 6.12 a cgroup's times were seen to start far from 0. */
    if (cgroup && sim.model->version >= LINUX(6, 12))
        event->enabled = event->running = 3 * SECOND;
    /* Up to Linux 6.1 the group moves to the hardware's context, which takes an RCU grace period.
     */
    if (wanted.leader && event->unit && event->unit->core && !sim_group_unit(wanted.leader) &&
        sim.model->version < LINUX(6, 2))
        sim_run_until(sim.now + 21 * MILLISECOND);
    sim_join_group(event, wanted.leader ? wanted.leader : event);
    return sim_install((struct descriptor){.event = event});
}
