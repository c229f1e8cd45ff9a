#include "frame/sums.h"

#include <string.h>

#include "frame/uncounted_cpus.h"

#define ID_SIZE 32

static void add_cpus_of(struct row *sum, const struct row *member)
{
    if (member->cpus)
        sum->core_type =
            !sum->cpus || sum->core_type == member->core_type ? member->core_type : ANY_CORE_TYPE;
    sum->cpus += member->cpus;
}

static void add_member(const struct frame *frame, struct row *sum, const struct row *member)
{
    add_cpus_of(sum, member);
    row_add(sum, member, frame->plan);
}

static void add_members(const struct frame *frame, struct row *sum, enum row_kind kind)
{
    array_each (member, &frame->rows[kind])
        add_member(frame, sum, *member);
}

static struct row *core_type_row(struct frame *frame, int core_type)
{
    return frame_row(frame, ROW_PMU, frame->plan->machine->core_types[core_type].name, 0);
}

/* The id of the row of this kind that a CPU belongs to, or NULL where the topology is unknown. */
static const char *parent_id(const struct machine *machine, enum row_kind kind,
                             const struct cpu *cpu, char id[ID_SIZE])
{
    int number = kind == ROW_CPU    ? cpu->id
                 : kind == ROW_CORE ? cpu->core
                 : kind == ROW_L3   ? cpu->l3
                 : kind == ROW_NODE ? cpu->node
                                    : cpu->socket;

    if (kind == ROW_PMU)
        return machine->core_types[cpu->core_type].name;
    if (number < 0)
        return NULL;
    if (kind == ROW_CORE)
        snprintf(id, ID_SIZE, "S%d-C%d", cpu->socket < 0 ? 0 : cpu->socket, number);
    else
        snprintf(id, ID_SIZE, "%d", number);
    return id;
}

void row_cpus(const struct frame *frame, const struct row *row, intset *cpus)
{
    char buffer[ID_SIZE];

    array_each (cpu, &frame->plan->machine->cpus) {
        const char *id = parent_id(frame->plan->machine, row->kind, cpu, buffer);

        if (id && strcmp(id, row->id) == 0)
            intset_add(cpus, cpu->id);
    }
}

static void sum_cpus(struct frame *frame, enum row_kind kind)
{
    struct uncounted_cpus uncounted;

    uncounted_cpus_find(&uncounted, frame);
    array_each (member, &frame->rows[ROW_CPU]) {
        const struct cpu *cpu = machine_cpu(frame->plan->machine, (*member)->number);
        char buffer[ID_SIZE];
        const char *id = kind == ROW_TOTAL ? "total"
                         : cpu             ? parent_id(frame->plan->machine, kind, cpu, buffer)
                                           : NULL;

        if (!id)
            continue;
        struct row *sum = frame_row(frame, kind, id, 0);
        add_cpus_of(sum, *member);
        uncounted_cpus_add(&uncounted, frame, sum, *member);
    }
    array_each (sum, &frame->rows[kind])
        uncounted_cpus_finish(&uncounted, frame, *sum);
    if (kind == ROW_SOCKET)
        array_each (package, &frame->rows[ROW_PACKAGE])
            add_member(frame, frame_row(frame, kind, (*package)->id, 0), *package);
}

/* With no CPU rows, a core type's part of the whole is its own counters. */
static void split_by_core_type(struct frame *frame)
{
    const struct plan *plan = frame->plan;
    bool has_own_total = frame->rows[ROW_TOTAL].count && !(frame->derived & 1U << ROW_TOTAL);
    enum row_kind whole = has_own_total ? ROW_TOTAL : frame->whole;

    for (int type = 0; type < plan->machine->core_type_count; type++) {
        struct row *sum = core_type_row(frame, type);

        add_members(frame, sum, whole);
        sum->core_type = type;
        for (size_t i = 0; plan->machine->core_type_count > 1 && i < plan->counters.count; i++)
            if (plan->counters.at[i].core_type != type)
                sum->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
    }
}

static void sum_threads(struct frame *frame)
{
    array_each (each, &frame->rows[ROW_THREAD]) {
        const struct row *thread = *each;

        if (thread->pid <= 0)
            continue;
        struct row *sum = frame_numbered_row(frame, ROW_PROCESS, thread->pid, 0);
        if (!sum->pid || thread->number == thread->pid) {
            sum->pid = thread->pid;
            sum->name = thread->name;
            sum->command = thread->command;
            sum->user = thread->user;
            sum->parent = thread->parent;
        }
        add_member(frame, sum, thread);
    }
}

/* A running sum lists its names anew each time, since an exec renames a process. */
static void sum_names(struct frame *frame)
{
    row_list *names = &frame->rows[ROW_NAME];

    names->count = 0;
    array_each (process, frame_rows(frame, ROW_PROCESS)) {
        size_t listed = names->count;
        struct row *sum = frame_row(frame, ROW_NAME, (*process)->name, 0);

        if (!sum->tasks && names->count == listed)
            *array_push(names) = sum;
        row_add_task(sum, *process, frame->plan);
    }
}

static void sum_total(struct frame *frame)
{
    struct row *total = frame_row(frame, ROW_TOTAL, "total", 0);

    if (frame->whole == ROW_CPU)
        sum_cpus(frame, ROW_TOTAL);
    else if (frame->whole != ROW_TOTAL)
        add_members(frame, total, frame->whole);
    add_members(frame, total, ROW_PACKAGE);
    add_members(frame, total, ROW_HOST);
}

static void derive(struct frame *frame, enum row_kind kind)
{
    if (kind == ROW_TOTAL)
        sum_total(frame);
    else if (kind == ROW_PROCESS && frame->whole == ROW_THREAD)
        sum_threads(frame);
    else if (kind == ROW_NAME)
        sum_names(frame);
    else if (kind == ROW_PMU && !frame->rows[ROW_CPU].count && frame->whole != ROW_PMU)
        split_by_core_type(frame);
    else if (kind != ROW_CPU && row_kind_is_topology(kind))
        sum_cpus(frame, kind);
    if (frame->rows[kind].count)
        frame->derived |= 1U << kind;
}

void frame_derive_again(struct frame *frame, enum row_kind kind)
{
    array_each (row, &frame->rows[kind]) {
        (*row)->cpus = (*row)->tasks = 0;
        (*row)->busy_time = 0;
        for (size_t i = 0; i < frame->plan->counters.count; i++)
            (*row)->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
    }
    derive(frame, kind);
}

const row_list *frame_rows(struct frame *frame, enum row_kind kind)
{
    if (!frame->rows[kind].count)
        derive(frame, kind);
    return &frame->rows[kind];
}

const struct row *frame_total(struct frame *frame)
{
    return frame_rows(frame, ROW_TOTAL)->at[0];
}

const struct row *frame_profile(const struct frame *frame)
{
    return frame->rows[ROW_PROFILE].count ? frame->rows[ROW_PROFILE].at[0] : NULL;
}

bool frames_sample_apart(const struct frame *a, const struct frame *b)
{
    return frame_profile(a) && frame_profile(b) &&
           strcmp(frame_profile(a)->name, frame_profile(b)->name) != 0;
}
