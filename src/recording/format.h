/* What the recorder and the replay agree on. The format is in hwtop-recording(5). */
#pragma once

#include <stdio.h>

#include "hwtop/frame.h"
#include "input/input.h"

#define RECORDING_TYPE "hwtop-recording"
#define RECORDING_VERSION 1

/* How the recorder starts a frame, so that an index can read its time without parsing the rest. */
#define RECORDING_FRAME_START "{\"type\":\"frame\",\"time\":"

/* The last key of each line: the CRC-32 of all that comes before it. */
#define RECORDING_CHECKSUM ",\"crc\":"

/* The words for an enum's values, or for the bits of a set, in order and ended by NULL. */
extern const char *const recording_betters[];
extern const char *const recording_figures[];
extern const char *const recording_fixed_counters[];
extern const char *const recording_roles[];

/* Each prints one JSON object but for its closing brace, which follows the checksum. */
void recording_print_header(FILE *out, const struct plan *plan);
void recording_print_frame(FILE *out, const struct frame *frame);
