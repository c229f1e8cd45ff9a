/* The --list options. In a table each entry's line starts with its name, for the completions. */
#include <string.h>

#include "hwtop/event_list.h"
#include "hwtop/text.h"
#include "info/info.h"
#include "screen/screen.h"

/* A list in both forms, of which info_print picks one. */
struct listing {
    const char *title;
    json_t *entries;
    struct text_table table;
};

/* headings end with NULL. */
static struct listing listing_begin(const char *title, const char *const *headings)
{
    struct listing listing = {.title = title, .entries = json_array()};

    for (; *headings; headings++)
        text_table_column(&listing.table, ALIGN_LEFT, "%s", *headings);
    return listing;
}

static void listing_print(struct listing *listing, const struct info *info)
{
    info_print(info, json_pack("{s:o}", listing->title, listing->entries), &listing->table);
}

/* For text from files, which may be in any encoding. NULL gives null. */
static json_t *clean_json(const char *text)
{
    char *copy = text ? text_clean(xstrdup(text)) : NULL;
    json_t *json = copy ? json_string(copy) : json_null();

    free(copy);
    return json;
}

/* The plan for this machine as a whole, or NULL with the reason. */
static struct plan *plan_of(const struct info *info, const struct preset *preset,
                            struct error *error)
{
    const struct target machine = {.user = ANY_USER};
    const struct live_request request = {.target = &machine,
                                         .preset = preset,
                                         .row_kinds = 1U << ROW_CPU,
                                         .interval = INTERVAL_DEFAULT};
    struct plan *plan = NULL;

    source_preview_live(info->machine, info->catalog, &request, &plan, error);
    return plan;
}

/* Presets */

static void add_remark(struct text_table *table, const char *topic, const char *detail,
                       const char *text)
{
    text_table_cell(table, "%s", "");
    text_table_cell(table, "%s", "");
    text_table_cell(table, "  %s%s: %s", topic, detail, text);
}

/* One line for each cause, with all the columns that it takes away. */
static void add_causes(struct text_table *table, json_t *unavailable)
{
    json_t *causes = json_object(), *value;
    const char *key;

    json_object_foreach (unavailable, key, value) {
        const char *why = json_string_value(json_object_get(value, "why"));
        const char *others = json_string_value(json_object_get(causes, why));

        json_object_set_new(causes, why, json_sprintf("%s %s", others ? others : "", key));
    }
    json_object_foreach (causes, key, value)
        add_remark(table, "without", json_string_value(value), key);
    json_decref(causes);
}

static void add_preset(struct listing *listing, const struct info *info,
                       const struct preset *preset)
{
    struct error error;
    struct plan *plan = preset->problem ? NULL : plan_of(info, preset, &error);
    const char *problem = plan ? NULL : preset->problem ? preset->problem : error.message;
    json_t *available = json_array(), *unavailable = json_object();
    char cost[128] = "broken";

    for (size_t i = 0; plan && i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.at[i];

        if (column_is_listed(column) && column->missing)
            json_object_set_new(unavailable, column->metric.name,
                                json_pack("{s:s, s:o}", "missing", missing_name(column->missing),
                                          "why", clean_json(column->why)));
        else if (column_is_listed(column))
            json_array_append_new(available, json_string(column->metric.name));
    }
    if (plan)
        plan_describe_cost(plan, cost, sizeof cost);
    text_table_cell(&listing->table, "%s", preset->name);
    text_table_cell(&listing->table, "%s",
                    plan && !json_array_size(available) ? "unavailable" : cost);
    text_table_cell(&listing->table, "%s", problem ? problem : preset->summary);
    add_causes(&listing->table, unavailable);
    json_array_append_new(
        listing->entries,
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:s?, s:o, s:o}", "name", clean_json(preset->name),
                  "summary", clean_json(preset->summary), "help", clean_json(preset->help), "path",
                  clean_json(preset->path), "problem", clean_json(problem), "cost",
                  plan ? cost : NULL, "available", available, "unavailable", unavailable));
    plan_unref(plan);
}

void list_presets(const struct info *info)
{
    struct listing listing =
        listing_begin("presets", (const char *[]){"Preset", "Cost here", "Answers", NULL});
    const struct preset *preset;

    for (size_t i = 0; (preset = catalog_preset_at(info->catalog, i)); i++)
        add_preset(&listing, info, preset);
    listing_print(&listing, info);
}

/* Metrics */

static void add_metric(struct listing *listing, const struct info *info,
                       const struct metric *metric)
{
    const struct selection selection = {.metrics = &metric->name, .metric_count = 1};
    const struct preset *preset;
    struct plan *plan = NULL;
    struct error error;

    if (catalog_select(info->catalog, info->machine, &selection, &preset, &error) == 0)
        plan = plan_of(info, preset, &error);

    const struct column *column = plan ? plan_column(plan, metric->name) : NULL;
    enum missing missing = column ? column->missing : MISSING_UNSUPPORTED;

    text_table_cell(&listing->table, "%s", metric->name);
    text_table_cell(&listing->table, "%s", missing ? missing_name(missing) : "yes");
    text_table_cell(&listing->table, "%s", metric->label);
    text_table_cell(&listing->table, "%s", metric->help);
    json_array_append_new(listing->entries,
                          json_pack("{s:s, s:s, s:s, s:s, s:s?, s:s?}", "name", metric->name,
                                    "label", metric->label, "unit", metric->unit, "help",
                                    metric->help, "missing", missing ? missing_name(missing) : NULL,
                                    "why", missing && column ? column->why : NULL));
    plan_unref(plan);
}

void list_metrics(const struct info *info)
{
    struct listing listing =
        listing_begin("metrics", (const char *[]){"Metric", "Here", "Label", "Meaning", NULL});
    struct metric metric;

    for (size_t i = 0; catalog_metric_at(info->catalog, info->machine, i, &metric); i++)
        add_metric(&listing, info, &metric);
    listing_print(&listing, info);
}

/* Events */

static void add_event(struct listing *listing, const struct info *info,
                      const struct listed_event *event)
{
    enum missing missing = listed_event_probe(event, info->machine, info->catalog);

    text_table_cell(&listing->table, "%s", event->name);
    text_table_cell(&listing->table, "%s", missing ? missing_name(missing) : "yes");
    text_table_cell(&listing->table, "%s", event->origin);
    text_table_cell(&listing->table,
                    *event->modifiers && !event->is_unit_mask ? "%s [%s]" : "%s%.0s",
                    event->description, event->modifiers);
    json_array_append_new(listing->entries,
                          json_pack("{s:o, s:o, s:o, s:o, s:b, s:s?}", "name",
                                    clean_json(event->name), "origin", clean_json(event->origin),
                                    "description", clean_json(event->description), "modifiers",
                                    clean_json(event->modifiers), "unit_mask", event->is_unit_mask,
                                    "missing", missing ? missing_name(missing) : NULL));
}

void list_events(const struct info *info)
{
    struct listing listing = listing_begin(
        "events", (const char *[]){"Event", "Here", "From", "Description [modifiers]", NULL});
    const char *pattern = info->options->pattern;
    struct event_list list = {0};

    event_list_load(&list, info->machine, info->catalog);
    array_each (event, &list.events)
        if (!pattern || listed_event_matches(event, pattern))
            add_event(&listing, info, event);
    if (!json_array_size(listing.entries))
        fputs("hwtop: no event here matches the pattern\n", stderr);
    listing_print(&listing, info);
    event_list_free(&list);
}

/* Themes */

static void add_theme(void *context, const char *name, const char *description)
{
    struct listing *listing = context;

    json_array_append_new(listing->entries, json_pack("{s:o, s:o}", "name", clean_json(name),
                                                      "description", clean_json(description)));
    text_table_cell(&listing->table, "%s", name);
    text_table_cell(&listing->table, "%s", description);
}

void list_themes(const struct info *info)
{
    struct listing listing = listing_begin("themes", (const char *[]){"Theme", "About", NULL});

    screen_each_theme(add_theme, &listing);
    listing_print(&listing, info);
}
