/*
 * Opens the functions view on other events than those being counted. The view of the top-down tree
 * uses it for the events that locate a node in code.
 */
#pragma once

#include "screen/model/dashboard.h"

/* The selection's first event leads. The old selection returns when the view closes. */
void functions_view_open(struct dashboard *dashboard, const struct selection *selection);
