/*
 * The recording format of hwtop-recording(5): a header line for each plan, then a line for each
 * frame. writer.c and reader.c handle the file, and each encode_ file has its inverse in a decode_
 * file. A reader skips the keys and row kinds that it does not know, so the format can grow.
 */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "input/reader.h"

#define RECORDING_TYPE "hwtop-recording"
#define RECORDING_VERSION 1
#define RECORDING_MAX_TIME INT64_MAX /* of a frame, in nanoseconds */
#define RECORDING_MAX_SECONDS 1e30F  /* of a count's times */

/* How the recorder starts a frame, so that an index can read its time without parsing the rest. */
#define RECORDING_FRAME_START "{\"type\":\"frame\",\"time\":"

/* The last key of each line: the CRC-32 of all that comes before it. */
#define RECORDING_CHECKSUM ",\"crc\":"

/* The words for an enum's values, or for the bits of a set, in order and ended by NULL. */
extern const char *const recording_betters[];
extern const char *const recording_fixed_counters[];
extern const char *const recording_roles[];
const char *recording_figure_word(enum figure figure);

/* Each prints one JSON object but for its closing brace, which follows the checksum. */
void encode_header(FILE *out, const struct plan *plan);
void encode_frame(FILE *out, const struct frame *frame);

/* Their inverses. Nothing in the file is trusted, and both fail with -EBADMSG. */
int decode_header(json_t *header, struct plan **plan, struct error *error);
int decode_frame(const char *line, struct plan *plan, struct frame **frame, struct error *error);

/*
 * Keeps this share of the tasks, cgroups and the like in a shallow copy of a frame, and sums the
 * least active into the unattributed row. What the copy gains belongs to the arena.
 */
void trim_frame(struct frame *copy, double share, struct arena *arena);

/* Fails as a replay of this header line would. */
int recording_check_header(const char *text, struct error *error);

bool line_begins_recording(const char *line);
struct reader *recording_reader_new(void);
