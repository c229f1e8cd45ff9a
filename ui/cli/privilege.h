/* What hwtop does first, when its file may have given it more rights than its user has. */
#pragma once

#include "hwtop/error.h"

/* Refuses setuid and setgid. Of file capabilities, keeps only those that counting needs. */
int privilege_confine(struct error *error);
