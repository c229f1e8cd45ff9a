/* What a row is called in a table and in a title. */
#include <stdio.h>
#include <string.h>

#include "screen/widgets/widgets.h"

struct short_text row_label(const struct frame *frame, const struct row *row)
{
    const struct machine *machine = frame->plan->machine;
    bool is_typed = row->core_type != ANY_CORE_TYPE && row_kind_is_topology(row->kind);
    const char *type = is_typed ? machine->core_types[row->core_type].label : "", *id = row->id;
    struct short_text label;

    if (row->kind == ROW_TOTAL || (row->kind == ROW_PMU && *type))
        id = "all";
    else if (strcmp(id, UNATTRIBUTED) == 0)
        id = "-";
    if (row->tasks)
        snprintf(label.text, sizeof label.text, "%s%d", row->kind == ROW_NAME ? "" : "×",
                 row->tasks);
    else
        snprintf(label.text, sizeof label.text, "%s%s%s", id, *type ? " " : "", type);
    return label;
}

struct short_text row_title(const struct frame *frame, const struct row *row)
{
    struct short_text title;

    if (row->kind == ROW_TOTAL)
        snprintf(title.text, sizeof title.text, "%s", *frame->target ? frame->target : "all CPUs");
    else if (row->pid > 0)
        snprintf(title.text, sizeof title.text, "%s (%s)", row->name, row->id);
    else
        snprintf(title.text, sizeof title.text, "%s", row->name);
    return title;
}
