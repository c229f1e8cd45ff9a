/* --explain: the groups that would be opened, and how each column follows from them. */
#include <inttypes.h>

#include "info/info.h"

static bool is_on_pmu(const struct group *group)
{
    return group->core_type != ANY_CORE_TYPE;
}

static json_t *counter_to_json(const struct counter *counter)
{
    const struct encoding *encoding = &counter->encoding;
    json_t *json =
        json_pack("{s:s, s:I, s:o}", "name", counter->name, "type", (json_int_t)encoding->type,
                  "config", json_sprintf("0x%" PRIx64, encoding->config));

    if (encoding->config1)
        json_object_set_new(json, "config1", json_sprintf("0x%" PRIx64, encoding->config1));
    if (encoding->config2)
        json_object_set_new(json, "config2", json_sprintf("0x%" PRIx64, encoding->config2));
    return json;
}

/* The PMU's list of groups, which is added if it is new. Only core PMUs run short of counters. */
static json_t *groups_of_pmu(json_t *pmus, const struct plan *plan, const struct group *group)
{
    json_t *name = json_string(group->pmu_name), *pmu;
    size_t index;

    json_array_foreach (pmus, index, pmu) {
        if (json_equal(json_object_get(pmu, "name"), name)) {
            json_decref(name);
            return json_object_get(pmu, "groups");
        }
    }
    pmu =
        json_pack("{s:o, s:o, s:[]}", "name", name, "counters",
                  is_on_pmu(group) ? json_integer(capacity_total(plan->capacity[group->core_type]))
                                   : json_null(),
                  "groups");
    json_array_append_new(pmus, pmu);
    return json_object_get(pmu, "groups");
}

/* What /proc gives has no encoding, and is left out. */
static json_t *pmus_to_json(const struct plan *plan)
{
    json_t *pmus = json_array();

    array_each (group, &plan->groups) {
        if (!group->pmu)
            continue;
        json_t *members = json_array();
        for (size_t i = 0; i < group->count; i++)
            json_array_append_new(members, counter_to_json(&plan->counters.at[group->first + i]));
        json_array_append_new(groups_of_pmu(pmus, plan, group), members);
    }
    return pmus;
}

static void add_encoding(struct text_table *table, const struct encoding *encoding)
{
    char extra[64] = "";

    if (encoding->config1 || encoding->config2)
        snprintf(extra, sizeof extra, " config1=0x%" PRIx64 " config2=0x%" PRIx64,
                 encoding->config1, encoding->config2);
    text_table_cell(table, "type=%" PRIu32 " config=0x%" PRIx64 "%s%s%s", encoding->type,
                    encoding->config, extra, encoding->exclude_user ? " exclude_user" : "",
                    encoding->exclude_kernel ? " exclude_kernel" : "");
}

static void print_groups(const struct info *info)
{
    const struct plan *plan = info->plan;
    struct text_table table = {0};

    text_table_column(&table, ALIGN_RIGHT, "Group");
    text_table_column(&table, ALIGN_LEFT, "Source");
    text_table_column(&table, ALIGN_LEFT, "Event");
    text_table_column(&table, ALIGN_LEFT, "Encoding");
    array_each (group, &plan->groups) {
        for (size_t i = 0; i < group->count; i++) {
            const struct counter *counter = &plan->counters.at[group->first + i];

            text_table_cell(&table, "%.0td",
                            i ? 0 : group - plan->groups.at + 1); /* nothing for 0 */
            text_table_cell(&table, "%s", i ? "" : group->pmu_name);
            text_table_cell(&table, "%s", counter->name);
            if (group->pmu)
                add_encoding(&table, &counter->encoding);
            else
                text_table_cell(&table, "%s", "");
        }
    }
    info_print(info, NULL, &table);
}

static bool is_split(const struct binding *binding)
{
    for (size_t i = 0; i < binding->operand_count; i++)
        if (binding->operands[i].cycles >= 0)
            return true;
    return false;
}

static void add_formula(struct text_table *table, const struct column *column,
                        const struct core_type *type, const struct binding *binding)
{
    const char *on = type ? type->name : "", *colon = type ? ": " : "";

    text_table_cell(table, "%s", column->metric.name);
    text_table_cell(table, "%s", column_is_event(column) ? "" : column->metric.label);
    if (column->missing)
        text_table_cell(table, "%s: %s", missing_name(column->missing), column->why);
    else if (binding->missing)
        text_table_cell(table, "%s%s%s", on, colon, missing_name(binding->missing));
    else
        text_table_cell(table, "%s%s%s%s", on, colon, binding->text,
                        is_split(binding) ? "  (split between groups, so an estimate)" : "");
}

static void print_formulas(const struct info *info)
{
    const struct machine *machine = info->plan->machine;
    struct text_table table = {0};

    text_table_column(&table, ALIGN_LEFT, "Figure");
    text_table_column(&table, ALIGN_LEFT, "Label");
    text_table_column(&table, ALIGN_LEFT, "Formula");
    array_each (column, &info->plan->columns) {
        int types = column->missing ? 1 : machine->core_type_count;

        for (int type = 0; column_is_listed(column) && type < types; type++)
            add_formula(&table, column, types > 1 ? &machine->core_types[type] : NULL,
                        &column->bindings[type]);
    }
    info_print(info, NULL, &table);
}

static void print_heading(const struct info *info)
{
    const struct target *target = &info->options->target;
    const struct plan *plan = info->plan;
    bool on_tasks = target_is_tasks(target);
    char line[256];

    plan_describe_cost(plan, line, sizeof line);
    fprintf(info->out, "Preset %s: %s%s.\n", plan->preset, line,
            plan->user_only ? ", user mode only" : "");
    for (int type = 0; type < plan->machine->core_type_count; type++)
        fprintf(info->out, "PMU %s: CPU file %s, %d usable counters.\n",
                plan->machine->core_types[type].name,
                catalog_cpu_name(info->catalog, plan->machine, type),
                capacity_total(plan->capacity[type]));
    if (!info->machine)
        return;
    const struct diagnosis diagnosis = machine_diagnose(info->machine, !on_tasks);
    for (size_t i = 0; i < diagnosis.count; i++)
        fprintf(info->out, "%s\n", diagnosis.lines[i]);
}

void explain(const struct info *info)
{
    if (info->options->format == FORMAT_JSON) {
        info_print(info, json_pack("{s:o}", "pmus", pmus_to_json(info->plan)), NULL);
        return;
    }
    print_heading(info);
    putc('\n', info->out);
    print_groups(info);
    putc('\n', info->out);
    print_formulas(info);
}
