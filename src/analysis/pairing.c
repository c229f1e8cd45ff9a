#include "analysis/pairing.h"

#include <string.h>

#include "hwtop/text.h"

bool row_is_task(const struct row *row)
{
    return (row->kind == ROW_PROCESS || row->kind == ROW_THREAD) &&
           strcmp(row->id, UNATTRIBUTED) != 0;
}

/* The launched command's row, which carries the frame's target. So may its later forks. */
static struct row *command_row(const struct frame *frame)
{
    struct row *first = NULL;

    array_each (row, &frame->rows[ROW_PROCESS])
        if (*frame->target && strcmp((*row)->command, frame->target) == 0 &&
            (!first || (*row)->pid < first->pid))
            first = *row;
    return first;
}

/* Lasting ids */

struct ranked_task {
    const struct row *row;
    unsigned age; /* its id less the command's, as ids may wrap */
    size_t index;
};

/* Births alone cannot tell the order, as /proc and perf give them by different clocks. */
static int by_name_and_age(const void *left, const void *right)
{
    const struct ranked_task *a = left, *b = right;
    int order = strcmp(a->row->name, b->row->name);

    if (order)
        return order;
    if (a->age != b->age)
        return a->age < b->age ? -1 : 1;
    return (a->row->birth > b->row->birth) - (a->row->birth < b->row->birth);
}

const char **lasting_ids(struct arena *arena, const struct frame *run, enum row_kind kind)
{
    const row_list *rows = &run->rows[kind];
    const struct row *command = command_row(run);
    const char **ids = arena_alloc(arena, rows->count + 1, sizeof *ids);
    struct ranked_task *tasks = arena_alloc(arena, rows->count + 1, sizeof *tasks);
    size_t count = 0;

    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = rows->at[i];

        ids[i] = row->id;
        if (row_is_task(row) && !row->vanished && !run->runs.count)
            tasks[count++] = (struct ranked_task){
                row, (unsigned)(row->number - (command ? command->pid : 0)), i};
    }
    qsort(tasks, count, sizeof *tasks, by_name_and_age);
    for (size_t i = 0, place = 0; i < count; i++) {
        const char *name = tasks[i].row->name;

        place = i && strcmp(name, tasks[i - 1].row->name) == 0 ? place + 1 : 1;
        ids[tasks[i].index] = place > 1 ? arena_printf(arena, "%s#%zu", name, place) : name;
    }
    return ids;
}

/* Pairs */

static uint64_t key_of(const struct row *row)
{
    return hash_text(row->id) ^ row->birth;
}

static void pair(struct pairs *pairs, struct map *paired, const struct row *row, struct row *old)
{
    map_put(&pairs->old_rows, key_of(row), old);
    map_put(paired, (uintptr_t)row, pairs);
    map_put(paired, (uintptr_t)old, pairs);
}

/* The rows that are still single, by id. An id that several have gives the map itself. */
static void index_singles(struct map *singles, const row_list *rows, const struct map *paired)
{
    array_each (row, rows) {
        uint64_t key = hash_text((*row)->id);

        if (!map_get(paired, (uintptr_t)*row))
            map_put(singles, key, map_get(singles, key) ? (void *)singles : *row);
    }
}

/* Code is told apart by its file's path, which another build need not share. */
static void pair_code_by_id(struct pairs *pairs, struct map *paired, const row_list *rows,
                            const row_list *old_rows)
{
    struct map singles = {0}, old_singles = {0};

    index_singles(&singles, rows, paired);
    index_singles(&old_singles, old_rows, paired);
    array_each (row, rows) {
        void *old = map_get(&old_singles, hash_text((*row)->id));

        if (old && old != &old_singles && map_get(&singles, hash_text((*row)->id)) == *row)
            pair(pairs, paired, *row, old);
    }
    map_free(&singles);
    map_free(&old_singles);
}

/* The two programs may differ in name. */
static void pair_commands(struct pairs *pairs, struct map *paired, const struct frame *frame,
                          const struct frame *mean)
{
    struct row *row = command_row(frame), *old = command_row(mean);

    if (row && old && !map_get(paired, (uintptr_t)row) && !map_get(paired, (uintptr_t)old))
        pair(pairs, paired, row, old);
}

static void find_pairs(struct pairs *pairs, struct frame *mean, const struct frame *frame,
                       enum row_kind kind)
{
    const row_list *rows = &frame->rows[kind];
    struct arena arena = {0};
    struct map paired = {0}, by_key = {0};
    const char **ids = lasting_ids(&arena, frame, kind);

    map_free(&pairs->old_rows);
    *pairs = (struct pairs){.frame = frame, .time = frame->time, .row_count = rows->count};
    array_each (old, frame_rows(mean, kind))
        map_put(&by_key, key_of(*old), *old);
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = rows->at[i];
        struct row *old = map_get(&by_key, hash_text(ids[i]) ^ (row_is_task(row) ? 0 : row->birth));

        if (old)
            pair(pairs, &paired, row, old);
    }
    if (kind == ROW_PROCESS)
        pair_commands(pairs, &paired, frame, mean);
    else if (row_kind_is_code(kind))
        pair_code_by_id(pairs, &paired, rows, &mean->rows[kind]);
    map_free(&by_key);
    map_free(&paired);
    arena_free(&arena);
}

const struct row *pairing_find(struct pairing *pairing, struct frame *mean,
                               const struct frame *frame, const struct row *row)
{
    struct pairs *pairs = &pairing->of_kind[row->kind];

    if (!row_is_task(row) && !row_kind_is_code(row->kind))
        return frame_find(mean, row->kind, row->id, row->birth);
    if (pairs->frame != frame || pairs->time != frame->time ||
        pairs->row_count != frame->rows[row->kind].count)
        find_pairs(pairs, mean, frame, row->kind);
    return map_get(&pairs->old_rows, key_of(row));
}

void pairing_free(struct pairing *pairing)
{
    for (size_t kind = 0; kind < LENGTH(pairing->of_kind); kind++)
        map_free(&pairing->of_kind[kind].old_rows);
    *pairing = (struct pairing){0};
}
