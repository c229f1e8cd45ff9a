/*
 * The collector of function rows. The live source always has one, but it opens nothing unless
 * ROW_FUNCTION is wanted. It samples beside the counting groups, and takes turns with them.
 */
#pragma once

#include "collect/collector.h"

struct collector *samples_collector_new(struct monitor *monitor);

/* As source_annotate. */
int samples_annotate(struct collector *collector, const struct row *function, enum row_kind kind,
                     struct frame **frame, struct error *error);

/* Sets the subject to what a row of the frame stands for; with no row, to the whole target. */
void sample_subject_set(struct sample_subject *subject, struct frame *frame, const struct row *row);
