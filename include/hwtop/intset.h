/* Sorted sets of CPU numbers or PIDs. */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

#define INTSET_MAX 65536 /* members */

typedef ARRAY(int) intset; /* release with array_free */

void intset_add(intset *set, int member);
void intset_remove(intset *set, int member);
bool intset_has(const intset *set, int member);

/* Adds a list such as "0-3,8". An empty text adds nothing. Fails with -EINVAL. */
int intset_parse(intset *set, const char *text, struct error *error);

/* The same notation back; the caller frees it. */
char *intset_format(const intset *set);
