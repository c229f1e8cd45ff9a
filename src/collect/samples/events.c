#include "collect/samples/events.h"

#include <math.h>
#include <string.h>

#include "event/event.h"

/*
 * The budget of each busy CPU. A sample costs its target about 20 us in a virtual machine, so this
 * takes 4% of its time.
 */
#define SAMPLES_PER_SECOND 2000.0
#define HARDWARE_SHARE 0.9 /* of that */
#define CLOCK_SHARE 0.75   /* of the rest, beside other software events */
#define MAX_BUSY_CPUS 16   /* more than these share their budgets, to bound hwtop's own work */

#define LEAST_HARDWARE_PERIOD 1009
#define LEAST_SOFTWARE_PERIOD 13
#define FIRST_HARDWARE_RATE 5e8 /* a guess, for the first few milliseconds */
#define PEAK_HALF_LIFE 2.0      /* seconds */
#define TOLERATED_FACTOR 2      /* between a period and its ideal */
#define MAX_PRECISION 3
#define LEAST_LEFTOVER 4 /* periods */

/* A prime period cannot fall into step with a loop. */
static uint64_t prime_from(uint64_t number)
{
    for (number |= 1;; number += 2) {
        uint64_t divisor = 3;

        while (divisor * divisor <= number && number % divisor)
            divisor += 2;
        if (divisor * divisor > number)
            return number;
    }
}

static void add_event(struct sampled_group *group, size_t counter, struct encoding encoding)
{
    *array_push(&group->events) =
        (struct sampled_event){.counter = counter, .encoding = encoding, .rate = -1};
}

/* Most ratios rest on these two, and the functions of interest retire the fewest instructions. */
static double weight_of(const struct counter *counter)
{
    return strcmp(counter->name, "instructions") == 0 ? 4
           : strcmp(counter->name, "cycles") == 0     ? 2
                                                      : 1;
}

static void add_hardware_group(sampled_groups *groups, const struct plan *plan,
                               const struct group *planned)
{
    double weights = 0;
    struct sampled_group *group = array_push(groups);
    const char *vendor = plan->machine->core_types[planned->core_type].identity.vendor;

    array_each (counter, &plan->counters)
        weights += counter->core_type == planned->core_type ? weight_of(counter) : 0;
    group->group = planned;
    for (size_t i = planned->first; i < planned->first + planned->count; i++)
        add_event(group, i, plan->counters.at[i].encoding);
    array_each (event, &group->events) {
        event->budget = HARDWARE_SHARE * SAMPLES_PER_SECOND *
                        weight_of(&plan->counters.at[event->counter]) / weights;
        event->least_period = LEAST_HARDWARE_PERIOD;
        event->period = prime_from((uint64_t)(FIRST_HARDWARE_RATE / event->budget));
        /* On AMD a precise event moves to another PMU and leaves its group. Arm's is not exact. */
        event->precision = strcmp(vendor, "intel") == 0 ? MAX_PRECISION : 0;
    }
}

static bool uses_counter(const struct plan *plan, const struct column *column, size_t counter)
{
    for (int type = 0; type < plan->machine->core_type_count; type++)
        for (size_t i = 0; i < column->bindings[type].operand_count; i++)
            if ((size_t)column->bindings[type].operands[i].counter == counter)
                return true;
    return false;
}

/* Whoever names events gets the whole budget for them, with none for what a screen adds. */
static bool is_wanted(const struct plan *plan, size_t counter)
{
    bool names_events = false;

    array_each (column, &plan->columns) {
        if (column_is_listed(column) && uses_counter(plan, column, counter))
            return true;
        names_events |= column->role == COLUMN_EVENT && !column->missing;
    }
    return !names_events;
}

/* The time that /proc keeps for a task has no addresses, so the kernel's timer stands in for it. */
static void add_software_events(struct sampled_group *group, const struct plan *plan,
                                const struct group *planned)
{
    const struct encoding timer = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .exclude_kernel = plan->user_only};

    for (size_t i = planned->first; i < planned->first + planned->count; i++) {
        if (group->events.count == GROUP_MAX_COUNTERS)
            break;
        if (!is_wanted(plan, i))
            continue;
        if (planned->pmu && planned->pmu->kind == PMU_SOFTWARE)
            add_event(group, i, plan->counters.at[i].encoding);
        else if (!planned->pmu && plan->counters.at[i].figure == FIGURE_BUSY_TIME)
            add_event(group, i, timer);
    }
}

static void share_software_budget(struct sampled_group *group, double budget)
{
    size_t clocks = 0;

    array_each (event, &group->events)
        clocks += encoding_is_clock(&event->encoding);
    size_t others = group->events.count - clocks;
    double for_clocks = !others ? budget : clocks ? CLOCK_SHARE * budget : 0;
    array_each (event, &group->events) {
        bool counts_time = encoding_is_clock(&event->encoding);

        event->budget =
            counts_time ? for_clocks / (double)clocks : (budget - for_clocks) / (double)others;
        event->period = event->least_period =
            counts_time ? prime_from((uint64_t)(1e9 / event->budget)) : LEAST_SOFTWARE_PERIOD;
    }
}

void sampled_groups_choose(sampled_groups *groups, const struct plan *plan)
{
    *array_push(groups) = (struct sampled_group){0};
    array_each (planned, &plan->groups) {
        if (planned->core_type != ANY_CORE_TYPE)
            add_hardware_group(groups, plan, planned);
        else
            add_software_events(groups->at, plan, planned);
    }
    double share = sampled_groups_use_hardware(groups) ? 1 - HARDWARE_SHARE : 1;
    share_software_budget(groups->at, share * SAMPLES_PER_SECOND);
}

void sampled_groups_free(sampled_groups *groups)
{
    array_each (group, groups)
        array_free(&group->events);
    array_free(groups);
}

bool sampled_groups_use_hardware(const sampled_groups *groups)
{
    return groups->count > 1;
}

bool sampled_groups_include_kernel(const sampled_groups *groups)
{
    array_each (group, groups)
        array_each (event, &group->events)
            if (!event->encoding.exclude_kernel)
                return true;
    return false;
}

static uint64_t ideal_period(const struct sampled_event *event)
{
    return (uint64_t)fmax(event->peak_rate / event->budget, (double)event->least_period);
}

/* The peak fades slowly, or a program that works in bursts would swamp the rings with each. */
static void follow_rate(struct sampled_event *event, double seconds)
{
    double on_all_cpus = (double)event->taken * (double)event->period / seconds;

    if (event->rate >= 0)
        event->peak_rate = fmax(fmax(event->rate, on_all_cpus / MAX_BUSY_CPUS),
                                event->peak_rate * exp2(-seconds / PEAK_HALF_LIFE));
    event->rate = -1;
    event->taken = 0;
}

bool sampled_groups_tune(sampled_groups *groups, double seconds)
{
    bool is_changed = false;

    array_each (group, groups) {
        array_each (event, &group->events) {
            bool is_known = event->rate >= 0;

            follow_rate(event, seconds);
            uint64_t ideal = ideal_period(event);
            if (is_known && (ideal > TOLERATED_FACTOR * event->period ||
                             TOLERATED_FACTOR * ideal < event->period)) {
                event->period = prime_from(ideal);
                is_changed = true;
            }
        }
    }
    return is_changed;
}

void sampled_groups_note_exit(sampled_groups *groups)
{
    array_each (group, groups)
        array_each (event, &group->events)
            event->forgone += (double)event->open_period;
}

double sampled_event_take_leftover(struct sampled_event *event)
{
    double leftover = fmin(event->unsampled, event->forgone);

    if (leftover < LEAST_LEFTOVER * (double)event->open_period)
        return 0;
    event->unsampled = event->forgone = 0;
    return leftover;
}

bool sampled_group_give_up_precision(struct sampled_group *group)
{
    bool was_precise = false;

    array_each (event, &group->events) {
        was_precise |= event->precision > 0;
        event->precision = 0;
    }
    return was_precise;
}
