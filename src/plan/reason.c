#include "plan/reason.h"

/* With an ending, the event's name goes between the two. */
static const struct {
    enum missing missing;
    const char *phrase, *ending;
} causes[] = {
    [CAUSE_NONE] = {MISSING_NONE, "", NULL},
    [CAUSE_NO_PMU] = {MISSING_UNSUPPORTED, "this machine exposes no hardware counters", NULL},
    [CAUSE_PMU_FORBIDDEN] = {MISSING_FORBIDDEN, "this user may not count events", NULL},
    [CAUSE_PMU_READS_ZERO] = {MISSING_IMPLAUSIBLE, "the counters always read 0", NULL},
    [CAUSE_NO_FORMULA] = {MISSING_UNSUPPORTED, "this CPU has no events for it", NULL},
    [CAUSE_NO_EVENT] = {MISSING_UNSUPPORTED, "no event ", " here"},
    [CAUSE_EVENT_READS_ZERO] = {MISSING_UNSUPPORTED, "",
                                " reads 0 in a busy loop; a hypervisor may be hiding it"},
    [CAUSE_EVENT_FORBIDDEN] = {MISSING_FORBIDDEN, "", " needs more privilege"},
    [CAUSE_NO_DESCRIPTOR] = {MISSING_UNSCHEDULED, "no descriptor for ", ""},
    [CAUSE_NO_COUNTER] = {MISSING_UNSCHEDULED, "no counter is free for it", NULL},
    [CAUSE_SOCKETS_ONLY] = {MISSING_UNSUPPORTED, "it is counted for whole sockets, not for tasks",
                            NULL},
    [CAUSE_NOT_FOR_TARGET] = {MISSING_UNSUPPORTED, "the kernel does not keep it for this target",
                              NULL},
    [CAUSE_NO_SENSOR] = {MISSING_UNSUPPORTED, "this machine shows no CPU temperature sensor", NULL},
    [CAUSE_NO_PRESSURE] = {MISSING_UNSUPPORTED, "this kernel keeps no pressure figures", NULL},
    [CAUSE_NO_TRACEFS] = {MISSING_UNSUPPORTED,
                          "tracepoints need a readable tracefs on /sys/kernel/tracing", NULL},
    [CAUSE_CANNOT_SAMPLE] = {MISSING_UNSUPPORTED, "it cannot be sampled", NULL},
    [CAUSE_NOT_COUNTED] = {MISSING_UNSUPPORTED, "", " was not counted"},
    [CAUSE_MIXED_MODES] = {MISSING_UNSUPPORTED, "its events were counted in different modes", NULL},
};

enum missing reason_missing(struct reason reason)
{
    return causes[reason.cause].missing;
}

void reason_explain(struct reason reason, struct column *column, struct arena *arena)
{
    const char *phrase = causes[reason.cause].phrase, *ending = causes[reason.cause].ending;

    column->cause = reason.cause;
    column->why = ending ? arena_printf(arena, "%s%s%s", phrase, reason.event, ending) : phrase;
}
