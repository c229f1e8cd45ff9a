/* Who runs where and when in each period, and the true rates that follow from it. */
#include <math.h>
#include <string.h>

#include "sim/kernel/loops.h"

/* From -1 to 1: two slow waves, with a phase for each seed. */
static double drift(int seed)
{
    double seconds = (double)(sim.now - sim.now % VARY_STEP) / SECOND;

    return 0.65 * sin(seconds / 5.3 + seed) + 0.35 * sin(seconds / 1.7 + 3 * seed);
}

/* For three seconds in every 37, the memory-bound process gets much worse. */
static bool spikes(const struct thread *thread)
{
    return thread->process->pid == SIM_PID_MEMORY && (sim.now - START) / SECOND % 37 / 3 == 6;
}

static double duty_of(const struct thread *thread)
{
    if (!sim.vary || spikes(thread))
        return thread->duty;
    return thread->duty * (0.86 + 0.14 * drift(thread->tid));
}

static struct profile profile_of(const struct thread *thread)
{
    struct profile profile = *thread->profile;

    if (sim.vary) {
        int pid = thread->process->pid;
        double strain = spikes(thread) ? 2.2 : 0.7 * drift(pid) + 0.3 * drift(thread->tid + 1);

        profile.retiring *= 1 - 0.22 * strain;
        profile.bad_spec *= 1 + 0.15 * drift(pid + 2);
        profile.branch_miss *= 1 + 0.15 * drift(pid + 2);
        profile.l1_miss *= 1 + 0.3 * strain;
        profile.l2_miss *= 1 + 0.1 * strain;
        profile.l3_miss *= 1 + 0.14 * strain;
    }
    return profile;
}

static uint64_t first_free_time(const struct processor *cpu)
{
    return cpu->seats.count ? cpu->seats.at[cpu->seats.count - 1].end : 0;
}

static uint64_t add_seat(struct processor *cpu, struct thread *thread, uint64_t earliest,
                         uint64_t length)
{
    uint64_t start = first_free_time(cpu) > earliest ? first_free_time(cpu) : earliest;
    uint64_t end = start + length < PERIOD ? start + length : PERIOD;

    if (cpu->online && start < end)
        *array_push(&cpu->seats) = (struct seat){start, end, thread};
    return end;
}

static void seat_thread(struct thread *thread)
{
    uint64_t length = (uint64_t)llround(duty_of(thread) * PERIOD);

    if (thread->second_cpu < 0) {
        add_seat(sim_cpu(thread->cpu), thread, 0, length);
        return;
    }
    uint64_t moved = add_seat(sim_cpu(thread->cpu), thread, 0, length / 2);
    add_seat(sim_cpu(thread->second_cpu), thread, moved, length / 2);
}

/* Who has the CPU at this time of the period. Shortens until to when that may change. */
static struct thread *occupant(const struct processor *cpu, uint64_t time, uint64_t *until)
{
    if (sim.burning && cpu->id == sim.self_cpu)
        return sim.self;
    if (sim_loop_is_running() && cpu->sibling && cpu->sibling->id == sim.self_cpu)
        return NULL; /* as on a quiet machine */
    array_each (seat, &cpu->seats) {
        if (time >= seat->end || (sim.burning && seat->thread == sim.self))
            continue;
        uint64_t change = time < seat->start ? seat->start : seat->end;
        if (change < *until)
            *until = change;
        return time < seat->start ? NULL : seat->thread;
    }
    return NULL;
}

static struct sim_work work_of(const struct thread *thread, const struct core *core, bool shared)
{
    struct profile profile = thread ? profile_of(thread) : (struct profile){0};

    if (thread == sim.self && sim_loop_is_running())
        return sim_loop_work(core);
    return sim_work_of(thread ? &profile : NULL, core, shared);
}

void sim_free_segments(struct processor *cpu)
{
    array_each (segment, &cpu->segments) {
        array_free(&segment->groups);
        array_free(&segment->runs);
    }
    array_free(&cpu->segments);
}

static double share_of_period(uint64_t start, uint64_t end)
{
    return (double)(end - start) / PERIOD;
}

/* A thread waits as often as it finds another on its CPU. */
static double crowding(const struct processor *cpu, const struct thread *thread)
{
    double others = 0.002;

    array_each (seat, &cpu->seats)
        if (seat->thread != thread)
            others += share_of_period(seat->start, seat->end);
    return others;
}

static struct segment segment_from(const struct processor *cpu, uint64_t start)
{
    struct segment segment = {start, .end = PERIOD};
    const struct thread *rival = cpu->sibling ? occupant(cpu->sibling, start, &segment.end) : NULL;
    uint64_t unused = PERIOD;

    segment.thread = occupant(cpu, start, &segment.end);
    segment.switches = segment.thread != occupant(cpu, segment.end % PERIOD, &unused);
    segment.work = work_of(segment.thread, cpu->core, rival);
    segment.work.core_cycles = segment.thread || rival ? cpu->core->ghz : 0;
    segment.work.core_bad_spec =
        segment.work.bad_spec + work_of(rival, cpu->core, segment.thread).bad_spec;
    segment.work.switches = segment.switches / (double)(segment.end - start);
    if (segment.thread) {
        segment.work.wait = crowding(cpu, segment.thread);
        segment.work.migrations = segment.thread->second_cpu >= 0 ? segment.work.switches : 0;
    }
    return segment;
}

static void cut_segments(struct processor *cpu)
{
    sim_free_segments(cpu);
    for (uint64_t time = 0; time < PERIOD; time = cpu->segments.at[cpu->segments.count - 1].end)
        *array_push(&cpu->segments) = segment_from(cpu, time);
    cpu->scheduled = 0;
}

static void sum_loads(void)
{
    size_t sockets = (size_t)sim.model->sockets;
    size_t l3s = sockets * (size_t)(sim.model->cores / sim.model->cores_per_l3) + 1;

    free(sim.socket_load);
    free(sim.l3_load);
    sim.socket_load = xcalloc(sockets, sizeof *sim.socket_load);
    sim.l3_load = xcalloc(l3s, sizeof *sim.l3_load);
    array_each (cpu, &sim.cpus) {
        array_each (segment, &cpu->segments) {
            double share = share_of_period(segment->start, segment->end);

            sim_work_add(&sim.socket_load[cpu->socket], &segment->work, share);
            sim_work_add(&sim.l3_load[cpu->l3], &segment->work, share);
        }
    }
}

void sim_lay_out(void)
{
    array_each (cpu, &sim.cpus)
        cpu->seats.count = 0;
    array_each (thread, &sim.threads)
        if ((*thread)->alive)
            seat_thread(*thread);
    array_each (cpu, &sim.cpus)
        cut_segments(cpu);
    sum_loads();
}

void sim_set_burning(bool burning)
{
    struct processor *touched[] = {sim_cpu(sim.self_cpu), sim_cpu(sim.self->cpu)};

    sim.burning = burning;
    for (size_t i = 0; i < LENGTH(touched); i++) {
        cut_segments(touched[i]);
        if (touched[i]->sibling)
            cut_segments(touched[i]->sibling);
    }
}

static bool in_scope(const struct processor *cpu, const struct thread *thread, enum sim_scope scope,
                     int id)
{
    switch (scope) {
    case SIM_SOCKET: return cpu->socket == id;
    case SIM_CORE_TYPE: return (cpu->core == sim.model->small_core) == id;
    case SIM_CPU: return cpu->id == id;
    case SIM_PROCESS: return thread && thread->process->pid == id;
    case SIM_THREAD: return thread && thread->tid == id;
    default: return true;
    }
}

struct sim_work sim_truth(enum sim_scope scope, int id)
{
    struct sim_work sum = {0};

    sim_boot();
    array_each (cpu, &sim.cpus)
        array_each (segment, &cpu->segments)
            if (in_scope(cpu, segment->thread, scope, id))
                sim_work_add(&sum, &segment->work, share_of_period(segment->start, segment->end));
    return sum;
}

struct sim_work sim_cgroup_truth(const char *cgroup)
{
    struct sim_work sum = {0};

    sim_boot();
    array_each (thread, &sim.threads) {
        if (sim_in_cgroup(*thread, cgroup)) {
            struct sim_work work = sim_truth(SIM_THREAD, (*thread)->tid);

            sim_work_add(&sum, &work, 1);
        }
    }
    sum.throttled = strcmp(cgroup, SIM_CONTAINER) == 0 ? THROTTLING * sum.busy : 0;
    return sum;
}

double sim_celsius(int socket)
{
    sim_boot();
    return round(38 +
                 60 * sim.socket_load[socket].busy * sim.model->sockets / (double)sim.cpus.count);
}
