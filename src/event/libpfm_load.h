/*
 * libpfm4, loaded on first use. Its tables take 2 MB and a quarter of the time to start, and no
 * built-in preset needs them.
 */
#pragma once

#include <linux/perf_event.h> /* before libpfm4's copy of it */
#include <perfmon/pfmlib_perf_event.h>

struct libpfm {
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_strerror) *strerror;
    __typeof__(pfm_find_event) *find_event;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
};

/* Initialised and ready; NULL if it is not installed. */
const struct libpfm *libpfm(void);
