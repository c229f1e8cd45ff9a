/*
 * Sums a frame's rows up to cores, sockets, names and the total. Most callers get these from
 * frame_rows; this header has what accumulate.c needs besides.
 */
#pragma once

#include "hwtop/frame.h"

/* Sums the rows of a derived kind afresh, after those that they are made of have grown. */
void frame_derive_again(struct frame *frame, enum row_kind kind);
