/*
 * What the probe has found out, as a value for the planner to read. The machine never changes once
 * it is read, so all that can change during a run is here, and a replan is a new call with new
 * findings.
 */
#pragma once

#include "event/event.h"

struct event_finding {
    struct event event;
    int status; /* of probe_event */
    bool alone; /* the kernel has refused it beside another event */
};

struct findings {
    struct capacity usable[MAX_CORE_TYPES];
    ARRAY(struct event_finding) events; /* the owner frees it */
};

/* The counters that were free when the machine was read, and nothing about any event. */
struct findings findings_of(const struct machine *machine);

/* NULL if the event has not been probed. */
struct event_finding *findings_lookup(const struct findings *findings, const struct pmu *pmu,
                                      const struct encoding *encoding);

/* Probes the event unless it has been, and returns its status. */
int findings_probe(struct findings *findings, const struct machine *machine,
                   const struct event *event);
