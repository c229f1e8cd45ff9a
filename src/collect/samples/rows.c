#include "collect/samples/rows.h"

#include <inttypes.h>
#include <string.h>

#include "hwtop/text.h"
#include "symbols/lines.h"

#define ID_SIZE (2 * SYMBOL_NAME_SIZE)

/* "main", but "memcpy@libc.so.6": a program may be renamed between two runs, a library hardly. */
static const char *function_id(const struct function *function, char id[ID_SIZE])
{
    const char *object = object_name(function->object);
    bool is_shared = strstr(object, ".so") || *object == '[';

    if (!is_shared || text_starts_with(function->symbol, object))
        return function->symbol;
    snprintf(id, ID_SIZE, "%s@%s", function->symbol, object);
    return id;
}

/* Tells apart rows that have the same id. It is small enough for any reader of JSON. */
static uint64_t birth_in(const struct object *object, const char *file)
{
    return (uint32_t)(hash_text(object->path) + hash_text(file));
}

static struct row *row_for(struct frame *frame, enum row_kind kind, const char *id,
                           const struct function *function, const char *file)
{
    struct row *row = frame_row(frame, kind, id, birth_in(function->object, file));
    char own_id[ID_SIZE];

    if (!*row->object) {
        row->name = frame_text(frame, function->name);
        row->object = frame_text(frame, function->object->path);
        row->function =
            kind == ROW_FUNCTION ? "" : frame_text(frame, function_id(function, own_id));
        row->file = frame_text(frame, file);
    }
    return row;
}

struct row *function_row(struct frame *frame, const struct function *function)
{
    char id[ID_SIZE];

    return row_for(frame, ROW_FUNCTION, function_id(function, id), function, "");
}

bool row_is_function(const struct row *row, const struct function *function)
{
    char id[ID_SIZE];

    return strcmp(row->id, function_id(function, id)) == 0 &&
           row->birth == birth_in(function->object, "");
}

static struct source_line line_at(struct location location)
{
    struct source_line line;

    return line_find(location.function->object, location.address, &line)
               ? line
               : (struct source_line){"", 0};
}

struct row *line_row(struct frame *frame, struct location location)
{
    struct source_line line = line_at(location);
    const char *slash = strrchr(line.file, '/');
    char function[ID_SIZE];
    char *id = xasprintf("%s:%d:%s", slash ? slash + 1 : line.file, line.number,
                         function_id(location.function, function));
    struct row *row = row_for(frame, ROW_LINE, id, location.function, line.file);

    row->line = line.number;
    free(id);
    return row;
}

struct row *instruction_row(struct frame *frame, struct location location)
{
    struct source_line line = line_at(location);
    char id[24];

    snprintf(id, sizeof id, "%" PRIx64, location.address);
    struct row *row = row_for(frame, ROW_INSTRUCTION, id, location.function, line.file);
    row->line = line.number;
    return row;
}

static void put_frame(const struct function *function, FILE *file)
{
    for (const char *at = function->name; *at; at++)
        putc_unlocked(*at == ';' ? ',' : *at, file);
}

struct row *stack_row(struct frame *frame, const struct hit *hit)
{
    char *folded, id[24];
    size_t size;
    FILE *file = xopen_memstream(&folded, &size);

    for (size_t i = hit->depth; i-- > 0;) {
        put_frame(hit->callers[i], file);
        putc(';', file);
    }
    put_frame(hit->location.function, file);
    fclose(file);
    /* Overloads have one name, but each has its own callers. */
    snprintf(id, sizeof id, "%016" PRIx64,
             hash_text(folded) + hash_text(hit->location.function->symbol));
    struct row *row = row_for(frame, ROW_STACK, id, hit->location.function, "");
    if (strcmp(row->name, folded) != 0)
        row->name = frame_text(frame, folded);
    free(folded);
    return row;
}

void row_add_tally(struct row *row, size_t counter, struct tally tally)
{
    row->counts[counter].value += tally.events;
    row->counts[counter].samples += tally.samples;
}

/* By core type; the events that all types share come first. */
static void sum_samples(const struct plan *plan, const struct row *row, double *sums)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        sums[plan->counters.at[i].core_type - ANY_CORE_TYPE] += row->counts[i].samples;
}

void rows_finish(struct frame *frame, enum row_kind kind)
{
    const struct plan *plan = frame->plan;
    const struct row *whole = frame_profile(frame);
    double all[1 + MAX_CORE_TYPES] = {0};

    sum_samples(plan, whole, all);
    array_each (row, &frame->rows[kind]) {
        double own[1 + MAX_CORE_TYPES] = {0};

        sum_samples(plan, *row, own);
        for (size_t i = 0; i < plan->counters.count; i++) {
            int type = plan->counters.at[i].core_type - ANY_CORE_TYPE;
            float share = own[type] > 0 ? (float)(own[type] / all[type]) : 0;
            struct count *count = &(*row)->counts[i];

            count->enabled = share * whole->counts[i].enabled;
            count->running = share * whole->counts[i].running;
            count->blind = share * whole->counts[i].blind;
            count->missing = whole->counts[i].missing;
            count->period = whole->counts[i].period;
        }
        (*row)->estimated = true;
    }
}
