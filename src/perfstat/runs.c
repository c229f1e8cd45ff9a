#include "perfstat/runs.h"

#include <string.h>

bool reading_recurs(const struct capture_reading *a, const struct capture_reading *b)
{
    return strcmp(a->event, b->event) == 0 && strcmp(a->pmu, b->pmu) == 0 &&
           strcmp(a->label, b->label) == 0 && strcmp(a->cgroup, b->cgroup) == 0;
}

/* Whether the first so many readings come again straight away. */
static bool repeats_after(reading_span readings, size_t length)
{
    size_t same = 0;

    while (same < length && length + same < readings.count &&
           reading_recurs(&readings.at[same], &readings.at[length + same]))
        same++;
    return same == length;
}

/* Whether the paragraph that starts at this reading repeats one that was seen before it. */
static bool paragraph_repeats(reading_span readings, size_t start, const struct map *seen)
{
    for (size_t i = start; i < readings.count && (i == start || !readings.at[i].after_gap); i++)
        if (map_get(seen, reading_hash(&readings.at[i])))
            return true;
    return false;
}

static bool starts_run(reading_span readings, size_t index, bool pasted, const struct map *seen)
{
    const struct capture_reading *reading = &readings.at[index];

    if (reading->margin != reading[-1].margin)
        return true;
    if (pasted && reading->after_gap && paragraph_repeats(readings, index, seen))
        return true;
    /* Events that were counted all the time can hardly have been in several groups. */
    return reading_recurs(reading, readings.at) &&
           (reading->after_gap || (pasted && reading->share == 1) ||
            (index > 1 && repeats_after(readings, index)));
}

size_t first_run_length(reading_span readings, bool pasted)
{
    struct map seen = {0};
    size_t length = 0;

    do
        map_put(&seen, reading_hash(&readings.at[length]), readings.at);
    while (++length < readings.count && !starts_run(readings, length, pasted, &seen));
    map_free(&seen);
    return length;
}

/* A benchmark may well print "500 cycles", but seldom two of perf's names, or its comments. */
bool run_is_believable(reading_span readings)
{
    const char *generic = NULL;

    array_each (reading, &readings) {
        if (reading->has_comment)
            return true;
        if (!capture_is_generic_event(reading->event))
            continue;
        if (generic && strcmp(generic, reading->event) != 0)
            return true;
        generic = reading->event;
    }
    return false;
}
