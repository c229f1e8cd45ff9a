#include "collect/cpus/cpu_groups.h"

#include <errno.h>
#include <string.h>

#include "collect/switches/task_rows.h"
#include "os/os.h"
#include "probe/probe.h"

/* One group on one CPU. */
struct slot {
    const struct group *group;
    struct perf_group open;
    int failure; /* why it is not open */
    bool sampled;
};

struct counted_cpu {
    int id;
    struct sampler *sampler; /* or NULL */
    int sampling_failure;
    bool broken; /* to be opened afresh */
    size_t slot_count;
    struct slot slots[]; /* the first needs no hardware, and so keeps time */
};

/* What went wrong on some CPUs, for a note. */
struct trouble {
    intset cpus;
    int failure;
};

static const struct group *clock_group(const struct cpu_bank *bank)
{
    array_each (group, &bank->collector.run->plan->groups)
        if (group->pmu && group->pmu->kind == PMU_SOFTWARE)
            return group;
    return bank->sampling || bank->cgroup_fd >= 0 ? &bare_clock : NULL;
}

static struct counted_cpu *cpu_new(const struct cpu_bank *bank, int id)
{
    const struct run *run = bank->collector.run;
    const struct group *clock = clock_group(bank);
    struct counted_cpu *cpu =
        xcalloc(1, sizeof *cpu + (run->plan->groups.count + 1) * sizeof *cpu->slots);

    cpu->id = id;
    if (clock)
        cpu->slots[cpu->slot_count++].group = clock;
    array_each (group, &run->plan->groups)
        if (group != clock && group_counts_on(run->machine, group, id))
            cpu->slots[cpu->slot_count++].group = group;
    return cpu;
}

/* Opening and closing */

static void open_slot(const struct cpu_bank *bank, struct counted_cpu *cpu, struct slot *slot)
{
    struct run *run = bank->collector.run;
    struct place place = {.pid = bank->cgroup_fd, .cpu = cpu->id, .cgroup = bank->cgroup_fd >= 0};

    if (cpu->sampler &&
        (slot == cpu->slots || (cpu->slots->sampled && group_can_be_sampled(slot->group)))) {
        int status = sampler_open_group(cpu->sampler, &slot->open, run, slot->group, place);

        slot->sampled = status == 0;
        if (slot->sampled)
            return;
        cpu->sampling_failure = status;
    }
    slot->failure = run_open_group(run, &slot->open, slot->group, &place);
}

static void open_cpu(struct cpu_bank *bank, int id)
{
    const struct cpu *known = machine_cpu(bank->collector.run->machine, id);
    struct counted_cpu *cpu = cpu_new(bank, id);

    map_put(&bank->cpus, (uint64_t)id, cpu);
    if (bank->sampling)
        cpu->sampler = sampler_new(&bank->census.ledger, known ? known->core_type : 0);
    for (size_t i = 0; !bank->refusal && i < cpu->slot_count; i++)
        open_slot(bank, cpu, &cpu->slots[i]);
    if (cpu->sampler && cpu->slots->sampled)
        census_join(&bank->census, cpu->sampler);
}

static void close_cpu(struct cpu_bank *bank, struct counted_cpu *cpu)
{
    if (cpu->sampler)
        census_leave(&bank->census, cpu->sampler);
    sampler_free(cpu->sampler);
    for (size_t i = 0; i < cpu->slot_count; i++)
        perf_group_close(&cpu->slots[i].open);
    free(cpu);
}

/* Closes the CPUs that are offline or broken, and opens those that are online and closed. */
static void follow_hotplug(struct cpu_bank *bank)
{
    const intset *online = &bank->collector.run->online;
    struct map kept = {0};
    struct counted_cpu *cpu;

    for (size_t cursor = 0; (cpu = map_next(&bank->cpus, &cursor));) {
        if (cpu->broken || !intset_has(online, cpu->id))
            close_cpu(bank, cpu);
        else
            map_put(&kept, (uint64_t)cpu->id, cpu);
    }
    map_free(&bank->cpus);
    bank->cpus = kept;
    array_each (id, online)
        if (!map_get(&bank->cpus, (uint64_t)*id))
            open_cpu(bank, *id);
}

static size_t descriptors_to_sample(const struct run *run)
{
    size_t needed = SAMPLER_DESCRIPTORS * run->online.count; /* for a bare clock, at worst */

    array_each (cpu, &run->online)
        array_each (group, &run->plan->groups)
            if (group_counts_on(run->machine, group, *cpu))
                needed += group->count + SAMPLER_DESCRIPTORS;
    return needed;
}

void cpu_bank_start(struct cpu_bank *bank)
{
    struct run *run = bank->collector.run;

    /* Short of descriptors, the CPUs come before the tasks. */
    bank->sampling = !bank->refusal && task_rows_wanted(run) &&
                     descriptors_to_sample(run) <= run->spare_descriptors;
    if (bank->sampling)
        census_start(&bank->census, run, &bank->mounts);
    follow_hotplug(bank);
}

void cpu_bank_stop(struct collector *collector)
{
    struct cpu_bank *bank = (struct cpu_bank *)collector;
    struct counted_cpu *cpu;

    for (size_t cursor = 0; (cpu = map_next(&bank->cpus, &cursor));)
        close_cpu(bank, cpu);
    map_free(&bank->cpus);
    census_stop(&bank->census);
}

void cpu_bank_free(struct cpu_bank *bank)
{
    cpu_bank_stop(&bank->collector);
    census_free(&bank->census);
    cgroup_mounts_free(&bank->mounts);
    os_close(bank->cgroup_fd);
}

/* Reading */

static void read_slot(struct cpu_bank *bank, struct counted_cpu *cpu, struct slot *slot,
                      struct row *row, const struct frame *frame)
{
    const struct group *group = slot->group;
    struct reading delta;
    int status = slot->failure ? slot->failure : perf_group_read(&slot->open, &delta);

    if (status) {
        delta = (struct reading){.enabled = frame->interval};
        cpu->broken |= !slot->failure || slot == cpu->slots;
    } else {
        run_watch_group(bank->collector.run, &slot->open, &delta);
    }
    row_add_reading(row, frame->plan, group, &delta);
    if (status == -ERANGE || probe_classify(status) == MISSING_FORBIDDEN)
        row_lack_group(row, group, status == -ERANGE ? MISSING_IMPLAUSIBLE : MISSING_FORBIDDEN);
    if (bank->sampling && group != &bare_clock)
        bank->census.partial[group - frame->plan->groups.at] |=
            !slot->sampled || delta.running < delta.enabled;
    if (bank->cgroup_fd >= 0 && slot == cpu->slots && !status) {
        struct figures busy = {0};

        figures_set(&busy, FIGURE_BUSY_TIME, delta.running); /* only while the cgroup is there */
        row_fill_figures(row, frame, &busy);
    }
}

static void trouble_add(struct trouble *trouble, int cpu, int failure)
{
    if (!failure)
        return;
    intset_add(&trouble->cpus, cpu);
    trouble->failure = failure;
}

static void trouble_note(struct trouble *trouble, struct frame *frame, const char *what)
{
    if (!trouble->failure)
        return;
    char *list = intset_format(&trouble->cpus);
    frame_note(frame, "%s on CPU %s: %s", what, list,
               trouble->failure == -EMFILE ? "too few file descriptors; raise ulimit -Hn"
                                           : strerror(-trouble->failure));
    free(list);
    array_free(&trouble->cpus);
}

void cpu_bank_collect(struct cpu_bank *bank, struct frame *frame)
{
    const struct run *run = bank->collector.run;
    bool crowded_out = !bank->refusal && !bank->sampling && task_rows_wanted(run);
    struct trouble uncounted = {0}, unsampled = {0};

    array_each (id, &run->online) {
        struct counted_cpu *cpu = map_get(&bank->cpus, (uint64_t)*id);

        if (!cpu)
            continue;
        struct row *row = frame_numbered_row(frame, ROW_CPU, *id, 0);
        for (struct slot *slot = cpu->slots; slot < cpu->slots + cpu->slot_count; slot++) {
            if (bank->refusal)
                row_lack_group(row, slot->group, bank->refusal);
            else
                read_slot(bank, cpu, slot, row, frame);
            trouble_add(&uncounted, *id, slot->failure);
        }
        if (bank->refusal)
            row_lack_stand_ins(row, frame, bank->refusal);
        trouble_add(&unsampled, *id, crowded_out ? -EMFILE : cpu->sampling_failure);
    }
    bank->census.ledger.lost_counts |= unsampled.failure != 0;
    trouble_note(&uncounted, frame, "cannot open counters");
    trouble_note(&unsampled, frame, "cannot follow tasks");
    if (bank->sampling)
        census_collect(&bank->census, frame);
    follow_hotplug(bank);
}

uint64_t cpu_bank_watch(struct collector *collector, poll_list *fds)
{
    return census_watch(&((struct cpu_bank *)collector)->census, fds);
}

void cpu_bank_serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    census_serve(&((struct cpu_bank *)collector)->census, fds, count);
}
