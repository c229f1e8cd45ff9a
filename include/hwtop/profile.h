/*
 * Reads the rows that come from samples: functions, lines, instructions and call stacks. Their
 * metrics come from value.h like any row's; this adds what only samples have. A frame without a
 * ROW_PROFILE row has none of it.
 */
#pragma once

#include "hwtop/value.h"

/* Whether code has this column: all its events take samples, or would with more privilege. */
bool profile_has_column(const struct frame *frame, const struct column *column);

/* Whether it is an event that takes samples. The calls below are for such columns. */
bool profile_has_event(const struct frame *frame, const struct column *column);

uint64_t profile_samples(const struct frame *frame, const struct row *row,
                         const struct column *event);

/* The row's part of the event, in percent. It is idle if the event took no sample anywhere. */
struct value profile_share(const struct frame *frame, const struct row *row,
                           const struct column *event);

/* The event that stands for time: cycles or a clock, or else the first. NULL if there is none. */
const struct column *profile_time_event(const struct frame *frame);

/* The event to blame for a column, such as branch-misses for their ratio; or NULL. */
const struct column *profile_event_behind(const struct frame *frame, const struct column *column);

/*
 * The event to rank code by: the first of -e, else the one behind the bottleneck, else the one that
 * the preset is about, else time. NULL if nothing is sampled.
 */
const struct column *profile_lead_event(const struct frame *frame);

/*
 * The function with the most of the event behind a column; NULL if none has enough samples. Samples
 * of only a part of the target speak for a task, which may be NULL, only if they are that task's.
 */
const struct row *profile_blame(const struct frame *frame, const struct column *column,
                                const struct row *task);

struct caller {
    char *name;     /* "" for the samples whose chain shows no caller */
    double percent; /* of the function's part of the event */
};

typedef ARRAY(struct caller) caller_list;

/* Who calls a function directly, the largest first. It is empty without ROW_STACK rows. */
caller_list profile_callers(const struct frame *frame, const struct row *function,
                            const struct column *event);
void caller_list_free(caller_list *callers);

/* Whether a line, an instruction or a stack belongs to this function. */
bool profile_is_part_of(const struct row *part, const struct row *function);

/* "4812 samples, addresses may skid, 12 lost, 3% of call chains cut". Returns buffer. */
char *profile_describe(char *buffer, size_t size, const struct frame *frame);
