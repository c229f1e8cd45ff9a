/* The actions that print one answer and count nothing: listings, --explain, --doctor, --help. */
#pragma once

#include <jansson.h>

#include "hwtop/sheet.h"
#include "options.h"

/* Carries out any action but ACTION_WATCH. */
int answer(const struct options *options, struct error *error);

/* What each answer is given. */
struct question {
    const struct options *options;
    struct catalog *catalog;
    struct machine *machine;
    struct plan *plan; /* for --explain */
    FILE *out;
};

void list_presets(const struct question *question);
void list_metrics(const struct question *question);
void list_events(const struct question *question);
void list_themes(const struct question *question);
void explain(const struct question *question);

/* Prints the JSON or the sheet, as the format says, and releases both. Either may be NULL. */
void answer_print(const struct question *question, json_t *json, struct sheet *sheet);
