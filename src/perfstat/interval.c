/*
 * How long an interval of -I was. perf prints only when each one ends, so the length is unknown
 * for the first interval of an excerpt, and for one that follows lines that were cut out.
 */
#include "hwtop/text.h"
#include "perfstat/block.h"

#include <math.h>
#include <string.h>

#define LONGEST_DELAY (200 * NS_PER_MS) /* by which perf may be late, whatever its period */
#define LEAST_UTILIZED 0.01             /* perf prints three decimals of it. */

static bool value_of_reading(const struct block *block, const struct capture_reading *reading,
                             double *value)
{
    struct error ignored;

    return !reading->missing && digits_parse(&block->line.digits, reading->value, reading->notation,
                                             value, &ignored) == 0;
}

uint64_t block_counted_duration(const struct block *block)
{
    double duration;

    array_each (reading, &block->readings)
        if (text_starts_with(reading->event, "duration_time") &&
            value_of_reading(block, reading, &duration) && duration < (double)BLOCK_LATEST_TIME)
            return (uint64_t)duration;
    return 0;
}

/* perf's "CPUs utilized" is a clock divided by the true length. */
static bool clock_confirms(const struct block *block, uint64_t length)
{
    double clock;

    array_each (reading, &block->readings)
        if (reading->utilized >= LEAST_UTILIZED && strcasecmp(reading->unit, "msec") == 0 &&
            value_of_reading(block, reading, &clock))
            return fabs(clock * NS_PER_MS / reading->utilized / (double)length - 1) < 0.1;
    return false;
}

static bool is_whole_first(const struct block *block, uint64_t length, uint64_t next)
{
    bool too_long = length / 3 > next / 2, too_short = length < next / 2;

    /* perf's last interval ends with the command, so in a log of two it tells nothing. */
    if (block->next_run.start_is_known)
        return !(next && too_long && block->file_is_long);
    return next && !too_long && !too_short;
}

uint64_t block_interval_length(struct block *block, uint64_t length, uint64_t next)
{
    struct capture_run *run = &block->next_run;
    bool is_known;

    if (run->period) {
        /* perf prints nothing for an interval in which none of the threads ran. */
        is_known = length / 19 <= run->period / 10 || length <= run->period + LONGEST_DELAY ||
                   block->readings.at[0].kind == ROW_THREAD;
    } else {
        is_known = is_whole_first(block, length, next);
        run->period = is_known || !next || length < next ? length : next;
    }
    return is_known || clock_confirms(block, length) ? length : block_counted_duration(block);
}
