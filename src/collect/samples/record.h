/*
 * The records that sampling events write to their rings, decoded. The layouts are those of
 * perf_event_open(2). A record that is too short for its type is refused, never read past its end.
 */
#pragma once

#include <linux/perf_event.h>

#include "symbols/address_space.h"

/* PERF_SAMPLE_PERIOD is left out on purpose: with it, every page fault would take a sample. */
#define SAMPLE_TYPE                                                                                \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct code_sample {
    uint64_t event_id, address;
    pid_t pid, tid;
    int cpu;
    bool in_kernel;
    bool is_exact;         /* the address is that of the instruction that caused the event */
    const uint64_t *chain; /* innermost first, with PERF_CONTEXT_* marks; points into the record */
    size_t chain_length;
};

/* Each is false for a record of another type. */
bool code_sample_decode(struct code_sample *sample, const struct perf_event_header *record);
bool mapping_decode(struct mapping *mapping, pid_t *pid, const struct perf_event_header *record);

/* How many samples the record says were lost; 0 for other records. */
uint64_t lost_decode(const struct perf_event_header *record);
