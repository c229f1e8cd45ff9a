#include "collect/samples/profile.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "collect/samples/rows.h"
#include "symbols/binutils.h"
#include "symbols/lines.h"

#define MAX_DEPTH PERF_MAX_STACK_DEPTH

/* Adding samples */

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static void add_hit(struct hit_table *table, const struct hit *like,
                    struct function *const *callers, struct tally tally)
{
    uint64_t key =
        mix(mix(mix(0, like->counter), (uintptr_t)like->location.function), like->location.address);

    for (size_t i = 0; i < like->depth; i++)
        key = mix(key, (uintptr_t)callers[i]);
    struct hit *hit = map_get(&table->index, key);
    if (!hit) {
        hit = arena_alloc(&table->arena, 1, sizeof *hit + like->depth * sizeof(void *));
        *hit = *like;
        for (size_t i = 0; i < like->depth; i++)
            hit->callers[i] = callers[i];
        map_put(&table->index, key, hit);
    }
    if (hit->recent.events == 0)
        *array_push(&table->recent) = hit;
    hit->recent.events += tally.events;
    hit->recent.samples += tally.samples;
}

static bool locate(struct profile *profile, pid_t pid, bool in_kernel, uint64_t address,
                   struct location *location)
{
    if (!in_kernel)
        return address_spaces_find(&profile->spaces, pid, address, location);
    *location = address_spaces_find_in_kernel(&profile->spaces, address);
    return true;
}

/* Code without frame pointers leaves junk in a chain, which shows as an address that is no code. */
static size_t find_callers(struct profile *profile, const struct code_sample *sample,
                           struct function *callers[MAX_DEPTH])
{
    bool in_kernel = sample->in_kernel, is_return = false, is_leaf = true;
    struct location location;
    size_t depth = 0;

    for (size_t i = 0; i < sample->chain_length && sample->chain[i] && depth < MAX_DEPTH; i++) {
        uint64_t entry = sample->chain[i];

        if (entry >= (uint64_t)PERF_CONTEXT_MAX) {
            in_kernel = entry == (uint64_t)PERF_CONTEXT_KERNEL;
            is_return = false;
            continue;
        }
        /* A call may be a function's last instruction, and return to the start of the next. */
        if (!locate(profile, sample->pid, in_kernel, entry - is_return, &location)) {
            profile->sampling.cut_chains++;
            break;
        }
        if (!is_leaf)
            callers[depth++] = location.function;
        is_leaf = false;
        is_return = true;
    }
    return depth;
}

void profile_add(struct profile *profile, const struct code_sample *sample, size_t counter,
                 uint64_t period)
{
    struct function *callers[MAX_DEPTH] = {0};
    struct hit hit = {.counter = counter};
    const struct tally tally = {(double)period, 1};

    locate(profile, sample->pid, sample->in_kernel, sample->address, &hit.location);
    add_hit(&profile->addresses, &hit, callers, tally);
    profile->sampling.samples++;
    profile->sampling.exact += sample->is_exact;
    if (sample->chain) {
        hit.location.address = 0;
        hit.depth = find_callers(profile, sample, callers);
        add_hit(&profile->chains, &hit, callers, tally);
        profile->sampling.chains++;
    }
}

void profile_add_unattributed(struct profile *profile, size_t counter, double events,
                              bool with_chain)
{
    const struct hit hit = {.location = address_spaces_nowhere(&profile->spaces, UNATTRIBUTED),
                            .counter = counter};

    add_hit(&profile->addresses, &hit, NULL, (struct tally){.events = events});
    if (with_chain)
        add_hit(&profile->chains, &hit, NULL, (struct tally){.events = events});
}

static void hit_table_free(struct hit_table *table)
{
    map_free(&table->index);
    array_free(&table->recent);
    arena_free(&table->arena);
}

/* Frames */

static void want_name(function_list *functions, struct function *function)
{
    if (!function->is_demangled)
        *array_push(functions) = function;
}

static void demangle_recent(const struct profile *profile, struct frame *frame)
{
    function_list functions = {0};

    array_each (hit, &profile->addresses.recent)
        want_name(&functions, (*hit)->location.function);
    array_each (hit, &profile->chains.recent)
        for (size_t i = 0; i < (*hit)->depth; i++)
            want_name(&functions, (*hit)->callers[i]);
    if (!demangle_functions(&functions))
        frame_note(frame, "C++ and Rust names are shown mangled; install binutils for c++filt");
    array_free(&functions);
}

static void note_lack_of_name(struct frame *frame, const struct function *function)
{
    const struct object *object = function->object;

    if (object->kind == OBJECT_FILE && !libelf())
        frame_note(frame, "functions have no names without libelf; install libelf1");
    else if (object->kind == OBJECT_FILE && object->fd < 0)
        frame_note(frame, "%s cannot be read, so its functions have no names", object->path);
    else if (object->kind == OBJECT_JIT && object->fd < 0)
        frame_note(frame, "[jit] is compiled code with no perf map; use node --perf-basic-prof, "
                          "python -X perf or jcmd PID Compiler.perfmap");
}

static struct tally scaled(struct tally tally, const struct frame *frame, size_t counter)
{
    const struct count *times = &frame_profile(frame)->counts[counter];

    if (times->running > 0)
        tally.events = round(tally.events * times->enabled / times->running);
    return tally;
}

static void collect_address(struct hit *hit, struct frame *frame, unsigned row_kinds)
{
    struct tally tally = scaled(hit->recent, frame, hit->counter);

    row_add_tally(frame->rows[ROW_PROFILE].at[0], hit->counter, tally);
    row_add_tally(function_row(frame, hit->location.function), hit->counter, tally);
    if (row_kinds & 1U << ROW_LINE)
        row_add_tally(line_row(frame, hit->location), hit->counter, tally);
    if (!hit->location.function->size)
        note_lack_of_name(frame, hit->location.function);
    hit->earlier.events += tally.events;
    hit->earlier.samples += tally.samples;
    hit->recent = (struct tally){0};
}

/* One note is enough: for the object that has the most samples of those without a line. */
static void note_lack_of_lines(const struct profile *profile, struct frame *frame)
{
    const struct hit *hottest = NULL;
    struct error why;

    array_each (each, &profile->addresses.recent) {
        const struct hit *hit = *each;
        struct object *object = hit->location.function->object;

        if (object->kind == OBJECT_FILE &&
            (!hottest || hit->recent.samples > hottest->recent.samples) &&
            !line_find(object, hit->location.address, &(struct source_line){0}))
            hottest = hit;
    }
    if (hottest && hottest->recent.samples > 1) {
        line_explain_absence(hottest->location.function->object, &why);
        frame_note(frame, "%s", why.message);
    }
}

static void add_to_whole(struct profile *profile, const struct frame *frame)
{
    if (!profile->whole)
        profile->whole = frame_new(frame->plan, ROW_PROFILE);
    profile->whole->interval += frame->interval;
    row_add(frame_row(profile->whole, ROW_PROFILE, frame_profile(frame)->id, 0),
            frame_profile(frame), frame->plan);
}

void profile_collect(struct profile *profile, struct frame *frame, unsigned row_kinds, bool keep)
{
    demangle_recent(profile, frame);
    if (row_kinds & 1U << ROW_LINE)
        note_lack_of_lines(profile, frame);
    array_each (hit, &profile->addresses.recent)
        collect_address(*hit, frame, row_kinds);
    array_each (hit, &profile->chains.recent)
        row_add_tally(stack_row(frame, *hit), (*hit)->counter,
                      scaled((*hit)->recent, frame, (*hit)->counter));
    rows_finish(frame, ROW_FUNCTION);
    rows_finish(frame, ROW_LINE);
    rows_finish(frame, ROW_STACK);
    frame->sampling = profile->sampling;
    profile->sampling = (struct sample_stats){0};
    profile->addresses.recent.count = 0;
    hit_table_free(&profile->chains);
    if (keep)
        add_to_whole(profile, frame);
    else
        hit_table_free(&profile->addresses);
}

/* One function's lines or instructions */

static void add_line(struct frame *frame, const struct hit *hit)
{
    struct row *row = line_row(frame, hit->location);
    struct source_line line;

    if (!*row->command && line_find(hit->location.function->object, hit->location.address, &line)) {
        const char *text = line_text(hit->location.function->object, line);

        row->command = frame_text(frame, text ? text : "");
        if (!text)
            frame_note(frame, "%s cannot be read here, so its lines have no text", row->file);
    }
    row_add_tally(row, hit->counter, hit->earlier);
}

static int add_instruction(struct frame *frame, const struct hit *hit, struct error *error)
{
    struct function *function = hit->location.function;
    size_t rows = frame->rows[ROW_INSTRUCTION].count;
    int status = disassemble(function, error);

    if (status)
        return status;
    /* Its first instruction has a row once the function has been listed. */
    instruction_row(frame, (struct location){function, function->start});
    for (size_t i = 0; i < function->instruction_count && frame->rows[ROW_INSTRUCTION].count > rows;
         i++)
        instruction_row(frame, (struct location){function, function->instructions[i].address})
            ->command = frame_text(frame, function->instructions[i].text);
    row_add_tally(instruction_row(frame, hit->location), hit->counter, hit->earlier);
    return 0;
}

static bool has_a_line(const struct frame *frame)
{
    array_each (row, &frame->rows[ROW_LINE])
        if ((*row)->line)
            return true;
    return false;
}

int profile_annotate(struct profile *profile, const struct row *function, enum row_kind kind,
                     struct frame **frame, struct error *error)
{
    const struct object *object = NULL;
    struct frame *rows = NULL;
    size_t cursor = 0;
    int status = 0;

    if (profile->whole)
        frame_accumulate(&rows, profile->whole);
    for (const struct hit *hit;
         rows && !status && (hit = map_next(&profile->addresses.index, &cursor));) {
        if (!hit->earlier.samples || !row_is_function(function, hit->location.function))
            continue;
        object = hit->location.function->object;
        if (kind == ROW_LINE)
            add_line(rows, hit);
        else
            status = add_instruction(rows, hit, error);
    }
    if (!object) {
        status = failure(error, ENOENT, "%s has no samples to tell its lines by", function->name);
    } else if (kind == ROW_LINE && !has_a_line(rows)) {
        line_explain_absence(object, error);
        status = -ENOENT;
    }
    if (status) {
        frame_unref(rows);
        return status;
    }
    rows_finish(rows, kind);
    *frame = rows;
    return 0;
}

void profile_clear(struct profile *profile)
{
    hit_table_free(&profile->addresses);
    hit_table_free(&profile->chains);
    address_spaces_forget_processes(&profile->spaces);
    frame_unref(profile->whole);
    *profile = (struct profile){.spaces = profile->spaces};
}

void profile_free(struct profile *profile)
{
    profile_clear(profile);
    address_spaces_free(&profile->spaces);
}
