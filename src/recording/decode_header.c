/* The inverse of encode_header.c. */
#include "recording/decoder.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "catalog/formula.h"
#include "plan/new_plan.h"
#include "recording/format.h"

#define MAX_DECIMALS 9
#define MAX_GENERAL_COUNTERS 1024

/* The machine */

static struct capacity decode_capacity(struct decoder *decoder, json_t *capacity)
{
    struct capacity result = {decode_int(decoder, capacity, "general", 0, MAX_GENERAL_COUNTERS), 0};
    json_t *fixed = decode_array(decoder, capacity, "fixed", MAX_GENERAL_COUNTERS), *word;
    size_t i;

    json_array_foreach (fixed, i, word) {
        unsigned bit = decode_word(word, recording_fixed_counters, UINT_MAX);

        result.fixed |= bit == UINT_MAX ? 0 : 1U << bit;
    }
    return result;
}

static struct core_type decode_core_type(struct decoder *decoder, json_t *type)
{
    const char *cpu_file = decode_text(decoder, type, "cpu_file");

    return (struct core_type){
        .name = decode_text(decoder, type, "name"),
        .label = decode_text(decoder, type, "label"),
        .cpu_file = *cpu_file ? cpu_file : NULL,
        .identity.vendor = decode_text(decoder, type, "vendor"),
        .identity.family = decode_int(decoder, type, "family", -1, INT_MAX),
        .identity.model = decode_int(decoder, type, "model", -1, INT_MAX),
        .identity.stepping = decode_int(decoder, type, "stepping", -1, INT_MAX),
        .hardware = decode_missing(json_string_value(json_object_get(type, "missing"))),
        .nominal = decode_capacity(decoder, json_object_get(type, "nominal")),
        .usable = decode_capacity(decoder, json_object_get(type, "usable")),
    };
}

static void decode_cpus(struct decoder *decoder, json_t *cpus, struct machine *machine)
{
    json_t *cpu;
    size_t i;

    json_array_foreach (cpus, i, cpu) {
        *array_push(&machine->cpus) = (struct cpu){
            .id = decode_int(decoder, cpu, "id", 0, INT_MAX),
            .core = decode_int(decoder, cpu, "core", -1, INT_MAX),
            .l3 = decode_int(decoder, cpu, "l3", -1, INT_MAX),
            .node = decode_int(decoder, cpu, "node", -1, INT_MAX),
            .socket = decode_int(decoder, cpu, "socket", -1, INT_MAX),
            .core_type = decode_int(decoder, cpu, "core_type", 0, machine->core_type_count - 1),
        };
        decoder_require(decoder, i == 0 || machine->cpus.at[i - 1].id < machine->cpus.at[i].id,
                        "cpus");
    }
}

static struct access decode_access(struct decoder *decoder, json_t *access)
{
    return (struct access){
        .tasks = decode_flag(decoder, access, "tasks"),
        .kernel = decode_flag(decoder, access, "kernel"),
        .cpus = decode_flag(decoder, access, "cpus"),
        .refusal = decode_int(decoder, access, "refusal", INT_MIN, INT_MAX),
        .paranoid = decode_int(decoder, access, "paranoid", INT_MIN, INT_MAX),
    };
}

static void decode_machine(struct decoder *decoder, json_t *object, struct plan *plan)
{
    struct machine *machine = plan->machine;
    json_t *types = decode_array(decoder, object, "core_types", MAX_CORE_TYPES), *type;
    size_t i;

    decoder->arena = &machine->arena;
    machine->host = decode_text(decoder, object, "host");
    machine->kernel = decode_text(decoder, object, "kernel");
    machine->model = decode_text(decoder, object, "model");
    machine->smt = decode_flag(decoder, object, "smt");
    machine->virtual = decode_flag(decoder, object, "virtual");
    machine->simulated = decode_flag(decoder, object, "simulated");
    machine->watchdog = decode_flag(decoder, object, "watchdog");
    machine->idle_polls = decode_flag(decoder, object, "idle_polls");
    machine->access = decode_access(decoder, json_object_get(object, "access"));
    decoder_require(decoder, json_array_size(types) > 0, "core_types");
    json_array_foreach (types, i, type) {
        machine->core_types[i] = decode_core_type(decoder, type);
        machine->core_type_count = (int)i + 1;
        plan->capacity[i] = decode_capacity(decoder, json_object_get(type, "fitted"));
    }
    decode_cpus(decoder, decode_array(decoder, object, "cpus", INTSET_MAX), machine);
}

/* The plan */

static uint64_t decode_hex(struct decoder *decoder, json_t *object, const char *key)
{
    char *end;
    uint64_t code = strtoull(decode_text(decoder, object, key), &end, 16);

    decoder_require(decoder, !*end, key);
    return code;
}

static struct encoding decode_encoding(struct decoder *decoder, json_t *encoding)
{
    return (struct encoding){
        .type = (uint32_t)decode_unsigned(decoder, encoding, "type"),
        .config = decode_hex(decoder, encoding, "config"),
        .config1 = decode_hex(decoder, encoding, "config1"),
        .config2 = decode_hex(decoder, encoding, "config2"),
        .exclude_user = decode_flag(decoder, encoding, "exclude_user"),
        .exclude_kernel = decode_flag(decoder, encoding, "exclude_kernel"),
        .exclude_hv = decode_flag(decoder, encoding, "exclude_hv"),
        .exclude_guest = decode_flag(decoder, encoding, "exclude_guest"),
        .exclude_host = decode_flag(decoder, encoding, "exclude_host"),
    };
}

static int decode_owner(struct decoder *decoder, json_t *object, const struct plan *plan)
{
    return decode_int(decoder, object, "core_type", ANY_CORE_TYPE,
                      plan->machine->core_type_count - 1);
}

static struct counter decode_counter(struct decoder *decoder, json_t *counter,
                                     const struct plan *plan)
{
    const char *word = json_string_value(json_object_get(counter, "figure"));
    enum figure figure = word ? FIGURE_COUNT - 1 : FIGURE_NONE;

    while (figure != FIGURE_NONE && strcmp(word, recording_figure_word(figure)) != 0)
        figure--;
    return (struct counter){
        .name = decode_text(decoder, counter, "name"),
        .core_type = decode_owner(decoder, counter, plan),
        .encoding = decode_encoding(decoder, json_object_get(counter, "encoding")),
        .scale = decode_real(decoder, counter, "scale", 1),
        .figure = figure,
    };
}

static struct group decode_group(struct decoder *decoder, json_t *group, const struct plan *plan)
{
    int counters = (int)plan->counters.count;
    int first = decode_int(decoder, group, "first", 0, counters);

    return (struct group){
        .pmu_name = decode_text(decoder, group, "pmu"),
        .core_type = decode_owner(decoder, group, plan),
        .led_by_slots = decode_flag(decoder, group, "led_by_slots"),
        .first = (size_t)first,
        .count = (size_t)decode_int(decoder, group, "count", 0, counters - first),
    };
}

static struct operand *decode_operands(struct decoder *decoder, json_t *list,
                                       const struct plan *plan)
{
    struct operand *operands = arena_alloc(decoder->arena, json_array_size(list), sizeof *operands);
    int last = (int)plan->counters.count - 1;
    json_t *operand;
    size_t i;

    json_array_foreach (list, i, operand) {
        operands[i].counter = decode_int(decoder, operand, "counter", -1, last);
        operands[i].cycles = decode_int(decoder, operand, "cycles", -1, last);
        decoder_require(decoder, operands[i].counter >= 0, "counter");
    }
    return operands;
}

/* A file from before there were nodes has only the metric's parent, and two levels. */
static const struct topdown_node *decode_node(struct decoder *decoder, json_t *object,
                                              const struct metric *metric)
{
    bool is_top = strcmp(metric->parent, TOP_DOWN_ROOT) == 0;
    struct topdown_node node = {
        metric->name, is_top ? "" : metric->parent, metric->label, "", TOP_DOWN_ROOT, "", "",
        "",           .level = is_top ? 1 : 2};

    if (object)
        node = (struct topdown_node){
            .name = decode_text(decoder, object, "name"),
            .parent = decode_text(decoder, object, "parent"),
            .label = decode_text(decoder, object, "label"),
            .advice = decode_text(decoder, object, "advice"),
            .share_of = decode_text(decoder, object, "share_of"),
            .gate = decode_text(decoder, object, "gate"),
            .or_else = decode_text(decoder, object, "or_else"),
            .locate = decode_text(decoder, object, "locate"),
            .level = decode_int(decoder, object, "level", 1, TOPDOWN_MAX_LEVEL),
            .is_leaf = decode_flag(decoder, object, "leaf"),
            .is_evidence = decode_flag(decoder, object, "evidence"),
        };
    return object || *metric->parent ? arena_copy(decoder->arena, &node, 1, sizeof node) : NULL;
}

static struct binding decode_binding(struct decoder *decoder, json_t *object,
                                     const struct metric *metric, const struct plan *plan)
{
    json_t *operands = decode_array(decoder, object, "operands", FORMULA_MAX_NAMES);
    struct binding binding = {
        .missing = decode_missing(json_string_value(json_object_get(object, "missing"))),
        .text = decode_text(decoder, object, "formula"),
        .threshold = decode_real(decoder, object, "threshold", 0),
    };
    struct error ignored;

    /* A formula in a later release's grammar costs its column, not the recording. */
    if (!binding.missing &&
        formula_parse(binding.text, decoder->arena, &binding.formula, &(size_t){0}, &ignored) < 0)
        binding.missing = MISSING_UNSUPPORTED;
    if (binding.missing)
        return binding;
    binding.node = decode_node(decoder, json_object_get(object, "node"), metric);
    binding.operands = decode_operands(decoder, operands, plan);
    binding.operand_count = json_array_size(operands);
    decoder_require(decoder, binding.operand_count == binding.formula->name_count, "operands");
    return binding;
}

static struct metric decode_metric(struct decoder *decoder, json_t *metric)
{
    return (struct metric){
        .name = decode_text(decoder, metric, "name"),
        .label = decode_text(decoder, metric, "label"),
        .unit = decode_text(decoder, metric, "unit"),
        .help = decode_text(decoder, metric, "help"),
        .parent = decode_text(decoder, metric, "parent"),
        .bound = decode_text(decoder, metric, "bound"),
        .evidence = decode_text(decoder, metric, "evidence"),
        .deeper = decode_text(decoder, metric, "deeper"),
        .full_scale = decode_real(decoder, metric, "max", 0),
        .decimals = decode_int(decoder, metric, "decimals", -1, MAX_DECIMALS),
        .better = decode_word(json_object_get(metric, "better"), recording_betters, BETTER_NEITHER),
    };
}

static struct column decode_column(struct decoder *decoder, json_t *object, const struct plan *plan)
{
    json_t *bindings = decode_array(decoder, object, "bindings", MAX_CORE_TYPES), *word;
    struct column column = {
        .role = decode_word(json_object_get(object, "role"), recording_roles, COLUMN_CONTEXT),
        .metric = decode_metric(decoder, json_object_get(object, "metric")),
        .missing = decode_missing(json_string_value(json_object_get(object, "missing"))),
        .why = decode_text(decoder, object, "why"),
    };
    size_t i;

    decoder_require(decoder, *column.metric.name && !plan_column(plan, column.metric.name), "name");
    json_array_foreach (json_object_get(object, "row_kinds"), i, word) {
        enum row_kind kind = row_kind_named(json_string_value(word));

        column.row_kinds |= kind < ROW_KIND_COUNT ? 1U << kind : 0;
    }
    if (column.row_kinds & 1U << ROW_PROCESS) /* a file need not list what is summed from them */
        column.row_kinds |= 1U << ROW_NAME;
    for (i = 0; i < MAX_CORE_TYPES; i++)
        column.bindings[i] =
            decode_binding(decoder, json_array_get(bindings, i), &column.metric, plan);
    return column;
}

static void decode_plan(struct decoder *decoder, json_t *object, struct plan *plan)
{
    json_t *counters = decode_array(decoder, object, "counters", PLAN_MAX_COUNTERS);
    json_t *groups = decode_array(decoder, object, "groups", PLAN_MAX_COUNTERS);
    json_t *columns = decode_array(decoder, object, "columns", PLAN_MAX_COLUMNS), *item;
    size_t i;

    decoder_require(decoder, json_is_object(object), "plan");
    decoder->arena = &plan->arena;
    plan->preset = decode_text(decoder, object, "preset");
    plan->user_only = decode_flag(decoder, object, "user_only");
    plan->kernel_only = decode_flag(decoder, object, "kernel_only");
    json_array_foreach (counters, i, item) {
        struct counter counter = decode_counter(decoder, item, plan);

        *array_push(&plan->counters) = counter;
    }
    json_array_foreach (groups, i, item) {
        struct group group = decode_group(decoder, item, plan);

        *array_push(&plan->groups) = group;
    }
    json_array_foreach (columns, i, item) {
        struct column column = decode_column(decoder, item, plan);

        *array_push(&plan->columns) = column;
    }
}

int decode_header(json_t *header, struct plan **plan, struct error *error)
{
    struct decoder decoder = {.error = error};
    struct machine *machine = machine_new();
    struct plan *decoded = plan_new(machine, "");

    machine_unref(machine);
    decode_machine(&decoder, json_object_get(header, "machine"), decoded);
    decode_plan(&decoder, json_object_get(header, "plan"), decoded);
    if (decoder.failed) {
        plan_unref(decoded);
        return -EBADMSG;
    }
    /* A recording from before copies were pooled keeps the values that it showed. */
    if (json_is_true(json_object_get(json_object_get(header, "plan"), "pools_copies")))
        plan_link_copies(decoded);
    *plan = decoded;
    return 0;
}
