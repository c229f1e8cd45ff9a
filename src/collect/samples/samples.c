#include "collect/samples/samples.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "collect/samples/profile.h"
#include "collect/samples/sampler.h"
#include "os/os.h"
#include "perf/task_record.h"
#include "probe/probe.h"

#define DRAIN_INTERVAL (200 * NS_PER_MS) /* a short process's files are best opened soon */
#define FIRST_TUNING (20 * NS_PER_MS)    /* the wait doubles for as long as the periods hold */
#define LAST_TUNING NS_PER_SECOND
/* A group that gets no counters for this long stops asking for precise addresses. */
#define LONGEST_WAIT_FOR_PRECISION (500 * NS_PER_MS)

struct samples {
    struct collector collector;
    bool is_on;
    struct population population;
    struct code_sampler sampler;
    struct profile profile;
    uint64_t drained, tuned, tuning_wait;
    bool must_reopen, is_reopening;
    bool has_exits; /* of tasks with events of their own, since the last frame */
};

/* Records */

static void take_sample(struct samples *samples, const struct code_sample *sample)
{
    struct sampled_event *event = map_get(&samples->sampler.events, sample->event_id);

    if (!event)
        return;
    event->unsampled -= (double)event->open_period;
    if (population_has(&samples->population, sample->pid, sample->tid, sample->cpu)) {
        event->taken++;
        profile_add(&samples->profile, sample, event->counter, event->open_period);
    }
}

static void take_exit(struct samples *samples, const struct task_record *task)
{
    if (task->pid == task->tid)
        address_spaces_exit(&samples->profile.spaces, task->pid);
    if (!samples->population.on_cpus) {
        samples->has_exits = true;
        sampled_groups_note_exit(&samples->sampler.groups);
    }
}

/* The population gains the tasks that inherit events, so that a reopening finds them too. */
static void take_task_record(struct samples *samples, const struct task_record *task)
{
    struct address_spaces *spaces = &samples->profile.spaces;
    bool follows =
        !samples->population.on_cpus && intset_has(&samples->population.pids, task->parent_pid);

    if (task->type == PERF_RECORD_FORK) {
        /* A task that is born during a reopening may have inherited only the old events. */
        samples->must_reopen |= follows && (samples->sampler.by_thread || samples->is_reopening);
        if (task->pid != task->parent_pid)
            address_spaces_fork(spaces, task->parent_pid, task->pid);
        if (follows)
            intset_add(&samples->population.pids, task->pid);
    } else if (task->type == PERF_RECORD_EXIT) {
        take_exit(samples, task);
    } else if (task->is_exec) {
        address_spaces_exec(spaces, task->pid);
    }
}

static void take_record(void *owner, const struct perf_event_header *record, uint64_t time)
{
    struct samples *samples = owner;
    struct code_sample sample;
    struct mapping mapping;
    struct task_record task;
    pid_t pid;

    if (code_sample_decode(&sample, record))
        take_sample(samples, &sample);
    else if (mapping_decode(&mapping, &pid, record))
        address_spaces_map(&samples->profile.spaces, pid, &mapping);
    else if (task_record_decode(&task, record, time))
        take_task_record(samples, &task);
    samples->profile.sampling.lost += lost_decode(record);
    samples->profile.sampling.throttles += record->type == PERF_RECORD_THROTTLE;
}

static void drain(struct samples *samples)
{
    address_spaces_next_round(&samples->profile.spaces);
    code_sampler_drain(&samples->sampler, take_record);
    samples->drained = os_now();
}

/* Starting, tuning and stopping */

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct samples *samples = (struct samples *)collector;
    struct monitor *monitor = collector->monitor;

    if (!(samples->is_on = monitor_wants(monitor, ROW_FUNCTION))) {
        profile_free(&samples->profile);
        return 0;
    }
    samples->sampler = (struct code_sampler){
        .monitor = monitor, .population = &samples->population, .owner = samples};
    sampled_groups_choose(&samples->sampler.groups, monitor->plan);
    /* Later on, the rings could overflow in the time that this takes. */
    if (sampled_groups_include_kernel(&samples->sampler.groups))
        address_spaces_load_kernel(&samples->profile.spaces);
    population_find(&samples->population, monitor,
                    sampled_groups_use_hardware(&samples->sampler.groups));
    code_sampler_open(&samples->sampler);
    return 0;
}

static void enable(struct collector *collector)
{
    struct samples *samples = (struct samples *)collector;

    if (!samples->is_on)
        return;
    code_sampler_enable(&samples->sampler);
    array_each (pid, &collector->monitor->pids)
        address_spaces_load(&samples->profile.spaces, *pid);
    samples->drained = samples->tuned = os_now();
    samples->tuning_wait = FIRST_TUNING;
    samples->must_reopen = false;
}

static void tune(struct samples *samples)
{
    struct code_sampler *sampler = &samples->sampler;
    uint64_t now = os_now();

    code_sampler_read(sampler);
    drain(samples);
    population_prune(&samples->population);
    samples->must_reopen |=
        sampled_groups_tune(&sampler->groups, seconds_of(now - samples->tuned + 1));
    samples->tuned = now;
    if (samples->tuning_wait < LAST_TUNING)
        samples->tuning_wait *= 2;
    if (!samples->must_reopen)
        return;
    samples->population.is_held = false;
    samples->must_reopen = false;
    samples->is_reopening = true;
    code_sampler_reopen(sampler, take_record);
    samples->is_reopening = false;
}

static void stop(struct collector *collector)
{
    struct samples *samples = (struct samples *)collector;

    if (!samples->is_on)
        return;
    samples->is_on = false;
    code_sampler_close(&samples->sampler);
    sampled_groups_free(&samples->sampler.groups);
    population_free(&samples->population);
    profile_clear(&samples->profile);
}

/* Between frames */

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    const struct samples *samples = (struct samples *)collector;
    uint64_t drain_at = samples->drained + DRAIN_INTERVAL;
    uint64_t tune_at = samples->tuned + samples->tuning_wait;

    if (!samples->is_on)
        return OS_FOREVER;
    array_each (ring, &samples->sampler.rings)
        *array_push(fds) = (struct pollfd){(*ring)->is_hung_up ? -1 : (*ring)->fd, POLLIN, 0};
    return MIN(drain_at, tune_at);
}

static void serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    struct samples *samples = (struct samples *)collector;
    uint64_t since_tuning = os_now() - samples->tuned;
    bool is_half_full = false;

    for (size_t i = 0; i < count; i++) {
        samples->sampler.rings.at[i]->is_hung_up |= (fds[i].revents & POLLHUP) != 0;
        is_half_full |= (fds[i].revents & POLLIN) != 0;
    }
    /* A ring that fills this fast suggests a period that is too short. */
    if (since_tuning >= (is_half_full ? FIRST_TUNING : samples->tuning_wait))
        tune(samples);
    else
        drain(samples);
}

/* Frames */

static void note_refusal(const struct samples *samples, struct frame *frame)
{
    const struct code_sampler *sampler = &samples->sampler;
    const struct monitor *monitor = samples->collector.monitor;

    if (sampler->refusal == -ENOBUFS)
        frame_note(frame, "too little locked memory to sample everything; raise ulimit -l");
    else if (sampler->threads_left_out && !sampler->descriptors_lacking)
        frame_note(frame, "too many threads and CPUs to sample them all, so only the busiest "
                          "threads are; pick one thread");
    else if (sampler->threads_left_out || sampler->refusal == -EMFILE)
        note_few_descriptors(frame,
                             sampler->threads_left_out ? "only the busiest threads are sampled"
                                                       : "some samples are missing",
                             os_raise_descriptor_limit() + sampler->descriptors_lacking);
    else if (probe_classify(sampler->refusal) == MISSING_FORBIDDEN)
        frame_note(frame, "this user may not sample %s of these tasks; run hwtop with sudo",
                   sampler->places.count ? "some" : "any");
    else if (sampler->refusal)
        frame_note(frame, "cannot sample: %s", strerror(-sampler->refusal));
    else if (!monitor->machine->access.cpus && !target_is_tasks(monitor->target) &&
             !monitor->subject.pids.count && !monitor->subject.tids.count)
        frame_note(frame,
                   "only this user's own processes are sampled; run hwtop with sudo for all");
}

static void describe_group(struct samples *samples, struct sampled_group *group,
                           struct frame *frame, struct row *whole)
{
    int refusal = samples->sampler.places.count ? group->refusal : samples->sampler.refusal;
    /* A group for cores that are not sampled has had nothing to count. */
    enum missing missing = refusal == -ENODEV ? MISSING_NONE : probe_classify(refusal);

    if (!group->group)
        group->enabled = group->running = frame->interval;
    array_each (event, &group->events) {
        struct count *count = &whole->counts[event->counter];

        *count = missing ? (struct count){.missing = missing}
                         : count_scaled(0, group->enabled, group->running);
        count->period = (float)event->open_period;
    }
    if (missing && samples->sampler.places.count)
        frame_note(frame, "the group of %s cannot take samples here: %s",
                   frame->plan->counters.at[group->events.at->counter].name, strerror(-refusal));
    group->waited = group->running ? 0 : group->waited + group->enabled;
    if (group->waited > LONGEST_WAIT_FOR_PRECISION)
        samples->must_reopen |= sampled_group_give_up_precision(group);
    group->enabled = group->running = 0;
}

/* A clock counts in both modes, even when it takes samples in only one. */
static bool counts_more_than_it_samples(const struct encoding *encoding)
{
    return encoding_is_clock(encoding) && (encoding->exclude_kernel || encoding->exclude_user);
}

/* Without this row, the code of long-lived tasks would get the shares of the brief ones. */
static void add_leftovers(struct samples *samples, struct frame *frame)
{
    array_each (group, &samples->sampler.groups) {
        array_each (event, &group->events) {
            double leftover = sampled_event_take_leftover(event);

            if (leftover == 0)
                continue;
            if (counts_more_than_it_samples(&event->encoding)) {
                frame_note(frame, "some tasks may have ended before their next sample; a clock "
                                  "in one mode cannot tell, so the shares leave that time out");
                continue;
            }
            profile_add_unattributed(&samples->profile, event->counter, leftover,
                                     monitor_wants(samples->collector.monitor, ROW_STACK));
            frame_note(frame, "some tasks ended before their next sample, so their last events "
                              "are " UNATTRIBUTED);
        }
    }
    samples->has_exits = false;
}

/*
 * The id of the process or thread that is sampled; 0 for the whole target, and -1 for any other
 * part.
 */
static pid_t subject_id(const struct sample_subject *subject)
{
    if (subject->pids.count + subject->tids.count == 1)
        return subject->pids.count ? subject->pids.at[0] : subject->tids.at[0];
    return subject->name ? -1 : 0;
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct samples *samples = (struct samples *)collector;
    const struct monitor *monitor = collector->monitor;

    if (!samples->is_on)
        return;
    struct row *whole = frame_row(frame, ROW_PROFILE, "profile", 0);
    whole->name = monitor->subject.name ? frame_text(frame, monitor->subject.name)
                  : *frame->target      ? frame->target
                                        : "the machine";
    whole->pid = subject_id(&monitor->subject);
    whole->estimated = true;
    drain(samples);
    if (samples->has_exits || sampled_groups_use_hardware(&samples->sampler.groups)) {
        code_sampler_read(&samples->sampler);
        drain(samples); /* Its counts must not be ahead of the samples. */
    }
    note_refusal(samples, frame);
    if (samples->has_exits)
        add_leftovers(samples, frame);
    array_each (group, &samples->sampler.groups)
        describe_group(samples, group, frame, whole);
    profile_collect(&samples->profile, frame, monitor->row_kinds, monitor->interactive);
    if (frame->sampling.lost || frame->sampling.throttles)
        frame_note(frame, "the kernel %s samples, so the functions' counts are too low",
                   frame->sampling.lost ? "lost" : "throttled");
}

int samples_annotate(struct collector *collector, const struct row *function, enum row_kind kind,
                     struct frame **frame, struct error *error)
{
    return profile_annotate(&((struct samples *)collector)->profile, function, kind, frame, error);
}

static void destroy(struct collector *collector)
{
    stop(collector);
    profile_free(&((struct samples *)collector)->profile);
    sample_subject_set(&collector->monitor->subject, NULL, NULL);
    free(collector);
}

struct collector *samples_collector_new(struct monitor *monitor)
{
    static const struct collector_ops ops = {.start = start,
                                             .enable = enable,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve};
    struct samples *samples = xcalloc(1, sizeof *samples);

    samples->collector = (struct collector){.ops = &ops, .monitor = monitor};
    return &samples->collector;
}
