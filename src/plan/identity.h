/* Tells when two names mean the same event, with no machine to ask. */
#pragma once

#include "catalog/scope.h"

struct identity {
    uint64_t code;    /* the vendor's, or NO_CODE */
    const char *name; /* counts when there is no code */
};

/* The name may be raw, generic, the CPU file's, or sysfs terms such as "name,cmask=6". */
struct identity identity_of(const struct scope *scope, const char *name);

bool identity_equal(const struct identity *a, const struct identity *b);
