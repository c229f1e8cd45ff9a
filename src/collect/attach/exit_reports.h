/*
 * The dummy event with which evlist.c ends an inherited group, so that each descendant writes the
 * group's counts in a PERF_RECORD_READ as it exits. Many kernels accept it and never write one,
 * Debian's 6.1 and 6.12 among them, so attach.c tries it first.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

#define REPORT_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

struct perf_event_attr exit_report_attr(void);

/* Tries it on a child of hwtop's own. The CPU is any that exists. */
bool exit_reports_work(int cpu);
