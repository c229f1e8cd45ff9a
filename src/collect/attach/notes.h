/*
 * The notes that say why a target's total or rows are incomplete, and what to do about it. attach.c
 * adds them to each frame, after it has collected the target.
 */
#pragma once

#include "collect/attach/process_tree.h"

/* left_out is the number of threads that lack an evlist of their own for want of descriptors. */
void note_gaps(const struct process_tree *tree, const struct thread_sums *sums, size_t left_out);

void note_unfollowed_descendants(struct frame *frame);
void note_missed_descendants(const struct descendants *descendants, struct frame *frame);
