/*
 * The options that print information and count nothing: the listings, --explain, --doctor, --help
 * and --version. main.c calls info_show; the rest is shared by the files of this folder.
 */
#pragma once

#include <jansson.h>

#include "cli/options.h"
#include "hwtop/text_table.h"

/* Carries out any action but ACTION_WATCH. */
int info_show(const struct options *options, struct error *error);

/* What each of the functions below is given. */
struct info {
    const struct options *options;
    struct catalog *catalog;
    struct machine *machine;
    struct plan *plan; /* for --explain */
    FILE *out;
    int *status; /* for an answer that is a failure, with its error */
    struct error *error;
};

void list_presets(const struct info *info);
void list_metrics(const struct info *info);
void list_events(const struct info *info);
void list_themes(const struct info *info);
void explain(const struct info *info);

/* Prints the JSON or the table, as the format says, and releases both. Either may be NULL. */
void info_print(const struct info *info, json_t *json, struct text_table *table);
