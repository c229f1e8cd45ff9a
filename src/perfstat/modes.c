#include "perfstat/modes.h"

#include "catalog/formula.h"
#include "event/spec.h"

/* The modes of the counts that stand in for events that the formula names without one. */
static unsigned implied_modes(const struct plan *plan, const struct column *column)
{
    unsigned modes = 0;

    for (int type = 0; type < plan->machine->core_type_count; type++) {
        const struct binding *binding = &column->bindings[type];

        for (size_t i = 0; !binding->missing && i < binding->operand_count; i++) {
            const char *named = binding->formula->names[i],
                       *counted = plan->counters.at[binding->operands[i].counter].name;

            modes |= event_sole_mode(named) ? 0 : event_sole_mode(counted);
            modes |= event_sole_side(named) ? 0 : event_sole_side(counted);
        }
    }
    return modes;
}

static void list_columns(FILE *out, const struct plan *plan, unsigned mode, const char *words)
{
    bool is_first = true;

    array_each (column, &plan->columns) {
        const struct metric *metric = &column->metric;

        if (!column_is_listed(column) || !(implied_modes(plan, column) & mode))
            continue;
        if (is_first)
            fprintf(out, "%s%s", ftell(out) > 0 ? "; " : "", words);
        fprintf(out, "%s%s", is_first ? ": " : ", ", *metric->label ? metric->label : metric->name);
        is_first = false;
    }
}

char *modes_describe(const struct plan *plan)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = xopen_memstream(&text, &length);

    if (!plan->user_only)
        list_columns(out, plan, MODE_USER, "user mode only");
    if (!plan->kernel_only)
        list_columns(out, plan, MODE_KERNEL, "kernel mode only");
    list_columns(out, plan, MODE_HYPERVISOR, "hypervisor mode only");
    list_columns(out, plan, MODE_HOST, "the host only");
    list_columns(out, plan, MODE_GUEST, "guests only");
    fclose(out);
    if (length > 0)
        return text;
    free(text);
    return NULL;
}
