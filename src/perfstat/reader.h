/*
 * Turns the output of perf stat, here called a capture, into frames for a replay. Lines become
 * readings (line.h), readings are grouped by interval or run (block.h), their events become a plan
 * (counters.h), and each group becomes a frame (rows.h).
 */
#pragma once

#include "input/reader.h"

struct reader *perfstat_reader_new(void);
