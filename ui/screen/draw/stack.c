#include "screen/draw/stack.h"

#include <string.h>

/* In the order of the bar. The last one stands for any other share, such as that of SMT. */
static const struct {
    const char *name, *node;
    struct segment segment;
} shares[] = {
    {"retiring_pct", "tma_retiring", {ROLE_RETIRING, L'▆', 0}},
    {"bad_spec_pct", "tma_bad_speculation", {ROLE_BAD_SPEC, L'×', 0}},
    {"frontend_pct", "tma_frontend_bound", {ROLE_FRONTEND, L'═', 0}},
    {"backend_pct", "tma_backend_bound", {ROLE_BACKEND, L'▬', 0}},
    {NULL, NULL, {ROLE_OTHER_SLOTS, L'○', 0}},
};

static size_t share_index(const struct column *column)
{
    const char *node = "";
    size_t i = 0;

    for (int type = 0; type < MAX_CORE_TYPES; type++)
        node = column->bindings[type].node ? column->bindings[type].node->name : node;
    while (shares[i].name && strcmp(shares[i].name, column->metric.name) != 0 &&
           strcmp(shares[i].node, node) != 0)
        i++;
    return i;
}

struct stack stack_of(const struct plan *plan)
{
    struct stack stack = {0};

    for (size_t i = 0; i < LENGTH(shares); i++) {
        array_each (column, &plan->columns) {
            if (column_is_listed(column) && !column->missing && column_is_stacked(column) &&
                share_index(column) == i && stack.count < STACK_MAX_SEGMENTS) {
                stack.columns[stack.count] = column;
                stack.segments[stack.count++] = shares[i].segment;
                if (shares[i].name) /* a second one is the same share by another name */
                    break;
            }
        }
    }
    return stack;
}

enum missing stack_measure(struct stack *stack, const struct frame *frame, const struct row *row)
{
    enum missing missing = stack->count ? MISSING_NONE : MISSING_UNSUPPORTED;

    for (size_t i = 0; i < stack->count; i++) {
        stack->values[i] = value_on_screen(frame, row, stack->columns[i]);
        stack->segments[i].fraction = stack->values[i].number / 100;
        missing = MAX(missing, stack->values[i].missing);
    }
    return missing;
}

enum role stack_ink(const struct stack *stack, const struct column *column, enum role otherwise)
{
    for (size_t i = 0; i < stack->count; i++) {
        const char *name = stack->columns[i]->metric.name;

        if (strcmp(name, column->metric.name) == 0 || strcmp(name, column->metric.parent) == 0)
            return stack->segments[i].ink;
    }
    return otherwise;
}

void stack_put_legend(struct area *line, const struct stack *stack)
{
    int width = 0;

    for (size_t i = 0; i < stack->count; i++)
        width += 3 + text_columns(stack->columns[i]->metric.label);
    if (!width || width + 2 > line->width)
        return;
    cut_right(line, 1);
    struct area legend = area_clear(cut_right(line, width + 1), line->paper);

    for (size_t i = 0; i < stack->count; i++) {
        cut_left(&legend, 1);
        meter_swatch(cut_left(&legend, 1), &stack->segments[i]);
        put_format(&legend, ROLE_FAINT, " %s", stack->columns[i]->metric.label);
    }
}
