/* The header of a recording: the machine and the plan, in full, so that a replay needs neither. */
#include "recording/format.h"

#include <inttypes.h>
#include <jansson.h>

#include "event/figure.h"
#include "hwtop/text.h"

const char *const recording_betters[] = {
    [BETTER_NEITHER] = "neither",
    [BETTER_LOWER] = "lower",
    [BETTER_HIGHER] = "higher",
    NULL,
};

/* A figure that stands in for a software event has no name of its own. */
const char *recording_figure_word(enum figure figure)
{
    static const char *const words[FIGURE_COUNT] = {[FIGURE_NONE] = "",
                                                    [FIGURE_SWITCHES] = "switches",
                                                    [FIGURE_MIGRATIONS] = "migrations",
                                                    [FIGURE_FAULTS] = "faults",
                                                    [FIGURE_MINOR_FAULTS] = "minor-faults",
                                                    [FIGURE_MAJOR_FAULTS] = "major-faults"};

    return words[figure] ? words[figure] : figure_name(figure);
}

const char *const recording_fixed_counters[] = {"instructions", "cycles", "ref-cycles", "slots",
                                                NULL};

const char *const recording_roles[] = {
    [COLUMN_METRIC] = "metric",
    [COLUMN_EVENT] = "event",
    [COLUMN_CONTEXT] = "context",
    [COLUMN_INPUT] = "input",
    NULL,
};

/* jansson refuses text that is not UTF-8, and a user's preset may hold any. */
static json_t *text(const char *raw)
{
    char *copy = xstrdup(raw ? raw : "");
    json_t *string = json_string(text_clean(copy));

    free(copy);
    return string;
}

static json_t *hex(uint64_t code)
{
    return json_sprintf("0x%" PRIx64, code);
}

static json_t *encode_capacity(struct capacity capacity)
{
    json_t *fixed = json_array();

    for (unsigned bit = 0; recording_fixed_counters[bit]; bit++)
        if (capacity.fixed & 1U << bit)
            json_array_append_new(fixed, json_string(recording_fixed_counters[bit]));
    return json_pack("{si so}", "general", capacity.general, "fixed", fixed);
}

static json_t *encode_core_type(const struct core_type *type, struct capacity fitted)
{
    const struct cpu_identity *identity = &type->identity;

    return json_pack("{so so so so si si si ss so so so}", "name", text(type->name), "label",
                     text(type->label), "cpu_file", text(type->cpu_file), "vendor",
                     text(identity->vendor), "family", identity->family, "model", identity->model,
                     "stepping", identity->stepping, "missing", missing_name(type->hardware),
                     "nominal", encode_capacity(type->nominal), "usable",
                     encode_capacity(type->usable), "fitted", encode_capacity(fitted));
}

static json_t *encode_access(const struct access *access)
{
    return json_pack("{sb sb sb si si}", "tasks", access->tasks, "kernel", access->kernel, "cpus",
                     access->cpus, "refusal", access->refusal, "paranoid", access->paranoid);
}

static json_t *encode_machine(const struct plan *plan)
{
    const struct machine *machine = plan->machine;
    json_t *types = json_array(), *cpus = json_array();

    for (int i = 0; i < machine->core_type_count; i++)
        json_array_append_new(types, encode_core_type(&machine->core_types[i], plan->capacity[i]));
    array_each (cpu, &machine->cpus)
        json_array_append_new(cpus, json_pack("{si si si si si si}", "id", cpu->id, "core",
                                              cpu->core, "l3", cpu->l3, "node", cpu->node, "socket",
                                              cpu->socket, "core_type", cpu->core_type));
    return json_pack("{so so so sb sb sb sb sb so so so}", "host", text(machine->host), "kernel",
                     text(machine->kernel), "model", text(machine->model), "smt", machine->smt,
                     "virtual", machine->virtual, "simulated", machine->simulated, "watchdog",
                     machine->watchdog, "idle_polls", machine->idle_polls, "access",
                     encode_access(&machine->access), "core_types", types, "cpus", cpus);
}

static json_t *encode_encoding(const struct encoding *encoding)
{
    return json_pack("{sI so so so sb sb sb sb sb}", "type", (json_int_t)encoding->type, "config",
                     hex(encoding->config), "config1", hex(encoding->config1), "config2",
                     hex(encoding->config2), "exclude_user", encoding->exclude_user,
                     "exclude_kernel", encoding->exclude_kernel, "exclude_hv", encoding->exclude_hv,
                     "exclude_guest", encoding->exclude_guest, "exclude_host",
                     encoding->exclude_host);
}

static json_t *encode_counter(const struct counter *counter)
{
    return json_pack("{so si so sf ss}", "name", text(counter->name), "core_type",
                     counter->core_type, "encoding", encode_encoding(&counter->encoding), "scale",
                     counter->scale, "figure", recording_figure_word(counter->figure));
}

static json_t *encode_group(const struct group *group)
{
    return json_pack("{so si sb si si}", "pmu", text(group->pmu_name), "core_type",
                     group->core_type, "led_by_slots", group->led_by_slots, "first",
                     (int)group->first, "count", (int)group->count);
}

static json_t *encode_node(const struct topdown_node *node)
{
    return json_pack("{so so so so so so so so si sb sb}", "name", text(node->name), "parent",
                     text(node->parent), "label", text(node->label), "advice", text(node->advice),
                     "share_of", text(node->share_of), "gate", text(node->gate), "or_else",
                     text(node->or_else), "locate", text(node->locate), "level", node->level,
                     "leaf", node->is_leaf, "evidence", node->is_evidence);
}

static json_t *encode_binding(const struct binding *binding)
{
    if (binding->missing)
        return json_pack("{ss}", "missing", missing_name(binding->missing));

    json_t *operands = json_array();
    for (size_t i = 0; i < binding->operand_count; i++)
        json_array_append_new(operands,
                              json_pack("{si si}", "counter", binding->operands[i].counter,
                                        "cycles", binding->operands[i].cycles));
    return json_pack("{so so sf so*}", "formula", text(binding->text), "operands", operands,
                     "threshold", binding->threshold, "node",
                     binding->node ? encode_node(binding->node) : NULL);
}

static json_t *encode_metric(const struct metric *metric)
{
    return json_pack("{so so so so so so so so sf si ss}", "name", text(metric->name), "label",
                     text(metric->label), "unit", text(metric->unit), "help", text(metric->help),
                     "parent", text(metric->parent), "bound", text(metric->bound), "evidence",
                     text(metric->evidence), "deeper", text(metric->deeper), "max",
                     metric->full_scale, "decimals", metric->decimals, "better",
                     recording_betters[metric->better]);
}

static json_t *encode_column(const struct column *column, int core_types)
{
    json_t *kinds = json_array(), *bindings = json_array();

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (column->row_kinds & 1U << kind)
            json_array_append_new(kinds, json_string(row_kind_name(kind)));
    for (int i = 0; i < core_types; i++)
        json_array_append_new(bindings, encode_binding(&column->bindings[i]));
    return json_pack("{ss so ss so so so}", "role", recording_roles[column->role], "metric",
                     encode_metric(&column->metric), "missing", missing_name(column->missing),
                     "why", text(column->why), "row_kinds", kinds, "bindings", bindings);
}

static json_t *encode_plan(const struct plan *plan)
{
    json_t *counters = json_array(), *groups = json_array(), *columns = json_array();

    array_each (counter, &plan->counters)
        json_array_append_new(counters, encode_counter(counter));
    array_each (group, &plan->groups)
        json_array_append_new(groups, encode_group(group));
    array_each (column, &plan->columns)
        json_array_append_new(columns, encode_column(column, plan->machine->core_type_count));
    return json_pack("{so sb sb sb so so so}", "preset", text(plan->preset), "user_only",
                     plan->user_only, "kernel_only", plan->kernel_only, "pools_copies", true,
                     "counters", counters, "groups", groups, "columns", columns);
}

void encode_header(FILE *out, const struct plan *plan)
{
    json_t *header = json_pack("{ss si ss so so}", "type", RECORDING_TYPE, "version",
                               RECORDING_VERSION, "writer", "hwtop " HWTOP_VERSION, "machine",
                               encode_machine(plan), "plan", encode_plan(plan));

    fputc('{', out);
    json_dumpf(header, out, JSON_COMPACT | JSON_EMBED);
    json_decref(header);
}
