/* The --list options. In a table each entry's line starts with its name, for the completions. */
#include <string.h>

#include "answers.h"
#include "hwtop/event_list.h"
#include "hwtop/text.h"
#include "screen/screen.h"

/* A list in both forms, of which answer_print picks one. */
struct listing {
    const char *title;
    json_t *entries;
    struct sheet sheet;
};

/* headings end with NULL. */
static struct listing listing_begin(const char *title, const char *const *headings)
{
    struct listing listing = {.title = title, .entries = json_array()};

    for (; *headings; headings++)
        sheet_column(&listing.sheet, ALIGN_LEFT, "%s", *headings);
    return listing;
}

static void listing_print(struct listing *listing, const struct question *question)
{
    answer_print(question, json_pack("{s:o}", listing->title, listing->entries), &listing->sheet);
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
static struct plan *plan_of(const struct question *question, const struct preset *preset,
                            unsigned row_kinds, struct error *error)
{
    const struct target machine = {.user = ANY_USER};
    const struct live_request request = {&machine, preset, row_kinds, INTERVAL_DEFAULT, false};
    struct plan *plan = NULL;

    source_preview_live(question->machine, question->catalog, &request, &plan, error);
    return plan;
}

/* Presets */

static void add_remark(struct sheet *sheet, const char *topic, const char *detail, const char *text)
{
    sheet_cell(sheet, "%s", "");
    sheet_cell(sheet, "%s", "");
    sheet_cell(sheet, "  %s%s: %s", topic, detail, text);
}

/* One line for each cause, with all the figures that it takes away. */
static void add_causes(struct sheet *sheet, json_t *unavailable)
{
    json_t *causes = json_object(), *value;
    const char *key;

    json_object_foreach (unavailable, key, value) {
        const char *why = json_string_value(json_object_get(value, "why"));
        const char *others = json_string_value(json_object_get(causes, why));

        json_object_set_new(causes, why, json_sprintf("%s %s", others ? others : "", key));
    }
    json_object_foreach (causes, key, value)
        add_remark(sheet, "without", json_string_value(value), key);
    json_decref(causes);
}

static void add_preset(struct listing *listing, const struct question *question,
                       const struct preset *preset)
{
    struct error error;
    struct plan *plan = preset->problem ? NULL : plan_of(question, preset, 1U << ROW_CPU, &error);
    const char *problem = plan ? NULL : preset->problem ? preset->problem : error.message;
    json_t *available = json_array(), *unavailable = json_object();
    struct plan *with_tasks =
        plan ? plan_of(question, preset, 1U << ROW_CPU | 1U << ROW_PROCESS, &error) : NULL;
    char cost[128] = "broken", cost_with_tasks[sizeof cost];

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
    sheet_cell(&listing->sheet, "%s", preset->name);
    sheet_cell(&listing->sheet, "%s", plan && !json_array_size(available) ? "unavailable" : cost);
    sheet_cell(&listing->sheet, "%s", problem ? problem : preset->summary);
    if (with_tasks)
        plan_describe_cost(with_tasks, cost_with_tasks, sizeof cost_with_tasks);
    if (with_tasks && strcmp(cost, cost_with_tasks) != 0)
        add_remark(&listing->sheet, "with task rows", "", cost_with_tasks);
    add_causes(&listing->sheet, unavailable);
    json_array_append_new(
        listing->entries,
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:s?, s:o, s:o}", "name", clean_json(preset->name),
                  "summary", clean_json(preset->summary), "help", clean_json(preset->help), "path",
                  clean_json(preset->path), "problem", clean_json(problem), "cost",
                  plan ? cost : NULL, "available", available, "unavailable", unavailable));
    plan_unref(with_tasks);
    plan_unref(plan);
}

void list_presets(const struct question *question)
{
    struct listing listing =
        listing_begin("presets", (const char *[]){"Preset", "Cost here", "Answers", NULL});
    const struct preset *preset;

    for (size_t i = 0; (preset = catalog_preset_at(question->catalog, i)); i++)
        add_preset(&listing, question, preset);
    listing_print(&listing, question);
}

/* Metrics */

static void add_metric(struct listing *listing, const struct question *question,
                       const struct metric *metric)
{
    const struct selection selection = {.metrics = &metric->name, .metric_count = 1};
    const struct preset *preset;
    struct plan *plan = NULL;
    struct error error;

    if (catalog_select(question->catalog, question->machine, &selection, &preset, &error) == 0)
        plan = plan_of(question, preset, 1U << ROW_CPU, &error);

    const struct column *column = plan ? plan_column(plan, metric->name) : NULL;
    enum missing missing = column ? column->missing : MISSING_UNSUPPORTED;

    sheet_cell(&listing->sheet, "%s", metric->name);
    sheet_cell(&listing->sheet, "%s", missing ? missing_name(missing) : "yes");
    sheet_cell(&listing->sheet, "%s", metric->label);
    sheet_cell(&listing->sheet, "%s", metric->help);
    json_array_append_new(listing->entries,
                          json_pack("{s:s, s:s, s:s, s:s, s:s?, s:s?}", "name", metric->name,
                                    "label", metric->label, "unit", metric->unit, "help",
                                    metric->help, "missing", missing ? missing_name(missing) : NULL,
                                    "why", missing && column ? column->why : NULL));
    plan_unref(plan);
}

void list_metrics(const struct question *question)
{
    struct listing listing =
        listing_begin("metrics", (const char *[]){"Metric", "Here", "Label", "Meaning", NULL});
    struct metric metric;

    for (size_t i = 0; catalog_metric_at(question->catalog, question->machine, i, &metric); i++)
        add_metric(&listing, question, &metric);
    listing_print(&listing, question);
}

/* Events */

static void add_event(struct listing *listing, const struct question *question,
                      const struct listed_event *event)
{
    enum missing missing = listed_event_probe(event, question->machine, question->catalog);

    sheet_cell(&listing->sheet, "%s", event->name);
    sheet_cell(&listing->sheet, "%s", missing ? missing_name(missing) : "yes");
    sheet_cell(&listing->sheet, "%s", event->origin);
    sheet_cell(&listing->sheet, *event->modifiers && !event->is_unit_mask ? "%s [%s]" : "%s%.0s",
               event->description, event->modifiers);
    json_array_append_new(listing->entries,
                          json_pack("{s:o, s:o, s:o, s:o, s:b, s:s?}", "name",
                                    clean_json(event->name), "origin", clean_json(event->origin),
                                    "description", clean_json(event->description), "modifiers",
                                    clean_json(event->modifiers), "unit_mask", event->is_unit_mask,
                                    "missing", missing ? missing_name(missing) : NULL));
}

void list_events(const struct question *question)
{
    struct listing listing = listing_begin(
        "events", (const char *[]){"Event", "Here", "From", "Description [modifiers]", NULL});
    const char *pattern = question->options->pattern;
    struct event_list list = {0};

    event_list_load(&list, question->machine, question->catalog);
    array_each (event, &list.events)
        if (!pattern || listed_event_matches(event, pattern))
            add_event(&listing, question, event);
    if (!json_array_size(listing.entries))
        fputs("hwtop: no event here matches the pattern\n", stderr);
    listing_print(&listing, question);
    event_list_free(&list);
}

/* Themes */

static void add_theme(void *context, const char *name, const char *description)
{
    struct listing *listing = context;

    json_array_append_new(listing->entries, json_pack("{s:o, s:o}", "name", clean_json(name),
                                                      "description", clean_json(description)));
    sheet_cell(&listing->sheet, "%s", name);
    sheet_cell(&listing->sheet, "%s", description);
}

void list_themes(const struct question *question)
{
    struct listing listing = listing_begin("themes", (const char *[]){"Theme", "About", NULL});

    screen_each_theme(add_theme, &listing);
    listing_print(&listing, question);
}
