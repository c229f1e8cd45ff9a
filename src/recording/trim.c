/* Makes a frame that is too long for one line shorter, and keeps its total. */
#include "recording/format.h"

#include <string.h>

#include "recording/fields.h"

#define FEW_ROWS 16 /* So few rows are not worth trimming. */

struct ranked_row {
    struct row *row;
    double weight;
};

static int heaviest_first(const void *a, const void *b)
{
    double left = ((const struct ranked_row *)a)->weight;
    double right = ((const struct ranked_row *)b)->weight;

    return (left < right) - (left > right);
}

/* A row that is unattributed already comes last, to be summed with the rest. */
static struct ranked_row *rank(const row_list *rows, size_t counters, struct arena *arena)
{
    struct ranked_row *ranked = arena_alloc(arena, rows->count, sizeof *ranked);

    for (size_t i = 0; i < rows->count; i++) {
        ranked[i].row = rows->at[i];
        for (size_t counter = 0; counter < counters; counter++)
            if (rows->at[i]->counts[counter].value > 0)
                ranked[i].weight += rows->at[i]->counts[counter].value;
        if (strcmp(rows->at[i]->id, UNATTRIBUTED) == 0)
            ranked[i].weight = -1;
    }
    qsort(ranked, rows->count, sizeof *ranked, heaviest_first);
    return ranked;
}

static struct row *sum_of(const struct ranked_row *ranked, size_t count, const struct plan *plan,
                          struct arena *arena)
{
    size_t counters = plan->counters.count;
    struct row *sum = arena_alloc(arena, 1, row_size(plan));

    fields_reset(row_fields, sum);
    sum->name = sum->id = UNATTRIBUTED;
    for (size_t i = 0; i < counters; i++)
        sum->counts[i].missing = MISSING_UNSUPPORTED;
    for (size_t i = 0; i < count; i++)
        row_add(sum, ranked[i].row, plan);
    return sum;
}

static void put_note_first(struct frame *frame, const char *note, struct arena *arena)
{
    const char **notes = arena_alloc(arena, frame->notes.count + 1, sizeof *notes);

    notes[0] = note;
    for (size_t i = 0; i < frame->notes.count; i++)
        notes[i + 1] = frame->notes.at[i];
    frame->notes.at = notes;
    frame->notes.count++;
}

void trim_frame(struct frame *copy, double share, struct arena *arena)
{
    size_t left_out = 0;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        row_list *rows = &copy->rows[kind];
        size_t kept = (size_t)((double)rows->count * share);

        if (rows->count <= FEW_ROWS || row_kind_is_topology(kind) || kind == ROW_PACKAGE ||
            copy->derived & 1U << kind)
            continue;
        struct ranked_row *ranked = rank(rows, copy->plan->counters.count, arena);
        size_t rest = rows->count - kept;

        left_out += rest - (ranked[rows->count - 1].weight < 0);
        rows->at = arena_alloc(arena, kept + 1, sizeof(struct row *));
        for (rows->count = 0; rows->count < kept; rows->count++)
            rows->at[rows->count] = ranked[rows->count].row;
        /* Cgroups nest, so a sum of them is wanted only where they make the total. */
        if (kind != ROW_CGROUP || kind == copy->whole)
            rows->at[rows->count++] = sum_of(ranked + kept, rest, copy->plan, arena);
    }
    if (left_out > 0)
        put_note_first(
            copy,
            arena_printf(arena,
                         "the %zu least active rows were left out of the recording, as a "
                         "frame may take %d MiB; the total includes them",
                         left_out, INPUT_MAX_LINE >> 20),
            arena);
}
