/*
 * Tells when two names mean the same event, with no machine to ask. import.c uses it to find a
 * formula's events among the counters of a capture. Names are compared only if they give no code.
 */
#pragma once

#include "catalog/scope.h"

struct event_identity {
    uint64_t code;    /* the vendor's, or NO_CODE */
    uint64_t config1; /* the value of an extra register, such as offcore_rsp */
    const char *name;
};

/* The name may be raw, generic, the CPU file's, or terms such as "name,cmask=6". */
struct event_identity event_identity_of(const struct scope *scope, const char *name);

bool event_identity_equal(const struct event_identity *a, const struct event_identity *b);
