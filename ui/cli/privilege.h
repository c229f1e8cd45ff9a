/*
 * Gives up the rights that hwtop's file may have granted beyond its user's. main.c calls it before
 * it opens any file that the user names.
 */
#pragma once

#include "hwtop/error.h"

/* Refuses setuid and setgid. Of file capabilities, keeps only those that counting needs. */
int privilege_confine(struct error *error);
