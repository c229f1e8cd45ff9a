/*
 * What a row of a table stands for. Plans, frames and exports all speak of these kinds, and a set
 * of them is a mask of 1 << kind.
 */
#pragma once

#include <stdbool.h>

enum row_kind {
    ROW_CPU,
    ROW_CORE,
    ROW_L3,
    ROW_NODE,
    ROW_SOCKET,
    ROW_PMU,
    ROW_PROCESS,
    ROW_THREAD,
    ROW_CGROUP,
    ROW_TOTAL,
    ROW_PACKAGE,  /* a socket's package PMUs and sensors; part of its socket and of the total */
    ROW_HOST,     /* what is known only of the whole machine; part of the total */
    ROW_NAME,     /* the processes of one name */
    ROW_ANCESTOR, /* a process that did not run, but links those that did into a tree; no counts */

    /* These come from samples; see profile.h. */
    ROW_FUNCTION,
    ROW_LINE,
    ROW_INSTRUCTION,
    ROW_STACK,   /* one chain of calls, named "root;caller;leaf" */
    ROW_PROFILE, /* all the samples, named after what was sampled */
    ROW_KIND_COUNT,
};

/* "cpu", "core", ... "total": the word of --by and of exports. */
const char *row_kind_name(enum row_kind kind);

/* The kind with that word, or ROW_KIND_COUNT. The word may be NULL. */
enum row_kind row_kind_named(const char *word);

/* Whether rows of this kind are sets of CPUs. */
bool row_kind_is_topology(enum row_kind kind);

/* Whether rows of this kind come from samples. */
bool row_kind_is_code(enum row_kind kind);
