#include "analysis/generic_column.h"

#include <stdio.h>
#include <string.h>

#include "event/event.h"

bool column_counts(const struct column *column, const char *event)
{
    char name[64];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(column->metric.name, ":"),
             column->metric.name);
    const char *generic = event_generic_name(name);
    return column_is_event(column) && strcmp(generic ? generic : name, event) == 0;
}

bool column_is_clock(const struct column *column)
{
    return column_counts(column, "task-clock") || column_counts(column, "cpu-clock");
}

bool column_is_command_time(const struct column *column)
{
    return column_counts(column, "duration_time") || column_counts(column, "user_time") ||
           column_counts(column, "system_time");
}
