/* Frames and their rows. sums.c adds rows up, and accumulate.c adds frames up. */
#include "hwtop/frame.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "event/figure.h"
#include "hwtop/text.h"

#define MAX_NOTES 16

struct frame *frame_new(struct plan *plan, enum row_kind whole)
{
    struct frame *frame = xcalloc(1, sizeof *frame);

    frame->plan = plan_ref(plan);
    frame->whole = whole;
    frame->target = frame->by = "";
    frame->own_cpu = -1;
    frame->references = 1;
    return frame;
}

struct frame *frame_ref(struct frame *frame)
{
    frame->references++;
    return frame;
}

void frame_unref(struct frame *frame)
{
    if (!frame || --frame->references)
        return;
    for (size_t kind = 0; kind < ROW_KIND_COUNT; kind++)
        array_free(&frame->rows[kind]);
    array_each (run, &frame->runs)
        frame_unref(*run);
    array_free(&frame->runs);
    array_free(&frame->notes);
    map_free(&frame->index);
    arena_free(&frame->arena);
    plan_unref(frame->plan);
    free(frame);
}

size_t frame_bytes(const struct frame *frame)
{
    size_t index_and_lists = frame->index.room * 3 * sizeof(void *);

    return sizeof *frame + frame->arena.bytes + index_and_lists;
}

const char *frame_text(struct frame *frame, const char *text)
{
    return *text ? text_clean(arena_strdup(&frame->arena, text)) : "";
}

void frame_note(struct frame *frame, const char *format, ...)
{
    char line[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_clean(line);
    array_each (note, &frame->notes)
        if (strcmp(*note, line) == 0)
            return;
    if (frame->notes.count < MAX_NOTES)
        *array_push(&frame->notes) = frame_text(frame, line);
}

/* The row, or NULL with *key set to where it would go. A collision moves on to the next key. */
static struct row *look_up(const struct frame *frame, enum row_kind kind, const char *id,
                           uint64_t birth, uint64_t *key)
{
    struct row *row;

    *key = hash_text(id) + (birth * ROW_KIND_COUNT + kind) * UINT64_C(0x2545f4914f6cdd1d);
    while ((row = map_get(&frame->index, *key)) &&
           (row->kind != kind || row->birth != birth || strcmp(row->id, id) != 0))
        ++*key;
    return row;
}

const struct row *frame_find(struct frame *frame, enum row_kind kind, const char *id,
                             uint64_t birth)
{
    frame_rows(frame, kind);
    return look_up(frame, kind, id, birth, &(uint64_t){0});
}

/* Where /proc has not told, a task's counters do, as they are enabled only while it runs. */
double row_seconds_run(const struct row *row, const struct plan *plan)
{
    double longest[MAX_CORE_TYPES] = {0}, longest_anywhere = 0, sum = 0;

    if (row->busy_time)
        return seconds_of(row->busy_time);
    for (size_t i = 0; i < plan->counters.count; i++) {
        int type = plan->counters.at[i].core_type;
        enum figure figure = plan->counters.at[i].figure;
        double *time = type == ANY_CORE_TYPE ? &longest_anywhere : &longest[type];

        if (!figure || figure_is_event(figure))
            *time = fmax(*time, row->counts[i].enabled);
    }
    for (size_t type = 0; type < LENGTH(longest); type++)
        sum += longest[type];
    return sum > 0 ? sum : longest_anywhere;
}

size_t row_size(const struct plan *plan)
{
    return sizeof(struct row) + plan->counters.count * sizeof(struct count);
}

struct row *row_copy(const struct row *row, const struct plan *plan)
{
    return memcpy(xcalloc(1, row_size(plan)), row, row_size(plan));
}

struct row *row_blank(struct arena *arena, const struct plan *plan, enum row_kind kind)
{
    size_t counters = plan->counters.count;
    struct row *row = arena_alloc(arena, 1, row_size(plan));

    row->kind = kind;
    row->id = row->name = row->command = row->user = row->cgroup = row->state = "";
    row->object = row->function = row->file = "";
    row->number = -1;
    row->core_type = ANY_CORE_TYPE;
    for (size_t i = 0; i < counters; i++)
        row->counts[i].missing = MISSING_UNSUPPORTED;
    return row;
}

static struct row *row_new(struct frame *frame, enum row_kind kind, const char *id, uint64_t birth)
{
    struct row *row = row_blank(&frame->arena, frame->plan, kind);
    long number;

    row->name = row->id = frame_text(frame, id);
    if (kind != ROW_NAME && text_to_long(id, 0, INT_MAX, &number))
        row->number = (int)number;
    row->birth = birth;
    return row;
}

static void place_on_machine(struct frame *frame, struct row *row)
{
    static const char *const nouns[ROW_KIND_COUNT] = {
        [ROW_CPU] = "CPU", [ROW_L3] = "L3", [ROW_NODE] = "Node", [ROW_SOCKET] = "Socket"};
    const struct cpu *cpu = machine_cpu(frame->plan->machine, row->number);

    if (nouns[row->kind] && row->number >= 0)
        row->name = arena_printf(&frame->arena, "%s %d", nouns[row->kind], row->number);
    if (row->kind == ROW_CPU) {
        row->cpus = 1;
        row->core_type = cpu ? cpu->core_type : ANY_CORE_TYPE;
    }
}

struct row *frame_row(struct frame *frame, enum row_kind kind, const char *id, uint64_t birth)
{
    char clean[PATH_MAX];
    uint64_t key;

    *(char *)mempcpy(clean, id, strnlen(id, sizeof clean - 1)) = '\0';
    struct row *row = look_up(frame, kind, text_clean(clean), birth, &key);
    if (!row) {
        row = row_new(frame, kind, clean, birth);
        if (row_kind_is_topology(kind))
            place_on_machine(frame, row);
        map_put(&frame->index, key, row);
        *array_push(&frame->rows[kind]) = row;
    }
    return row;
}

/* The old key stays in the index, where it no longer matches anything. */
void frame_rename_row(struct frame *frame, struct row *row, const char *id)
{
    uint64_t key;

    row->id = frame_text(frame, id);
    row->birth = 0;
    look_up(frame, row->kind, row->id, 0, &key);
    map_put(&frame->index, key, row);
}

struct row *frame_numbered_row(struct frame *frame, enum row_kind kind, int number, uint64_t birth)
{
    char id[16];

    snprintf(id, sizeof id, "%d", number);
    return frame_row(frame, kind, id, birth);
}

struct count count_scaled(double raw, uint64_t enabled, uint64_t running)
{
    struct count count = {.value = raw, .enabled = (float)seconds_of(enabled)};

    if (running >= enabled) {
        count.running = count.enabled;
    } else if (running == 0) {
        count.value = 0;
        count.blind = count.enabled;
        count.missing = MISSING_UNSCHEDULED;
    } else {
        /* A whole number is short in a recording. */
        count.value = round(raw * ((double)enabled / (double)running));
        count.running = (float)seconds_of(running);
    }
    return count;
}

void count_add(struct count *sum, const struct count *part)
{
    sum->value += part->value;
    sum->enabled += part->enabled;
    sum->running += part->running;
    sum->blind += part->blind;
    sum->samples += part->samples;
    sum->period = part->period > 0 ? part->period : sum->period;
    if (!part->missing || (sum->missing && part->missing > sum->missing))
        sum->missing = part->missing;
}

/* Of the levels, only the memory of distinct processes adds up, and only where all are known. */
void row_add(struct row *sum, const struct row *part, const struct plan *plan)
{
    bool adds_memory =
        part->kind != ROW_THREAD && (sum->kind == ROW_NAME || sum->kind == ROW_PROCESS);

    for (size_t i = 0; i < plan->counters.count; i++) {
        enum figure figure = plan->counters.at[i].figure;

        if (!figure_is_level(figure) || (adds_memory && figure == FIGURE_RESIDENT_BYTES))
            count_add(&sum->counts[i], &part->counts[i]);
    }
    sum->busy_time += part->busy_time;
    sum->estimated |= part->estimated;
}

void row_add_task(struct row *sum, const struct row *task, const struct plan *plan)
{
    bool is_unread[PLAN_MAX_COUNTERS];

    for (size_t i = 0; i < plan->counters.count; i++)
        is_unread[i] = plan->counters.at[i].figure &&
                       (task->counts[i].missing == MISSING_UNSUPPORTED ||
                        (sum->tasks && sum->counts[i].missing == MISSING_UNSUPPORTED));
    row_add(sum, task, plan);
    for (size_t i = 0; i < plan->counters.count; i++)
        if (is_unread[i])
            sum->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
    sum->user = !sum->tasks || strcmp(sum->user, task->user) == 0 ? task->user : "";
    sum->core_type =
        !sum->tasks || sum->core_type == task->core_type ? task->core_type : ANY_CORE_TYPE;
    sum->kernel_thread = task->kernel_thread && (!sum->tasks || sum->kernel_thread);
    sum->exited = task->exited && (!sum->tasks || sum->exited);
    sum->tasks += task->tasks ? task->tasks : 1;
}

void row_lack_group(struct row *row, const struct group *group, enum missing missing)
{
    for (size_t i = 0; i < group->count; i++)
        count_add(&row->counts[group->first + i], &(struct count){.missing = missing});
}
