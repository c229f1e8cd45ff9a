#include "hwtop/row_kind.h"

#include <string.h>

const char *row_kind_name(enum row_kind kind)
{
    static const char *const names[ROW_KIND_COUNT] = {
        [ROW_CPU] = "cpu",
        [ROW_CORE] = "core",
        [ROW_L3] = "l3",
        [ROW_NODE] = "node",
        [ROW_SOCKET] = "socket",
        [ROW_PMU] = "pmu",
        [ROW_PROCESS] = "process",
        [ROW_THREAD] = "thread",
        [ROW_CGROUP] = "cgroup",
        [ROW_TOTAL] = "total",
        [ROW_PACKAGE] = "package",
        [ROW_HOST] = "host",
        [ROW_NAME] = "name",
        [ROW_ANCESTOR] = "ancestor",
        [ROW_FUNCTION] = "function",
        [ROW_LINE] = "line",
        [ROW_INSTRUCTION] = "instruction",
        [ROW_STACK] = "stack",
        [ROW_PROFILE] = "profile",
    };

    return names[kind];
}

enum row_kind row_kind_named(const char *word)
{
    enum row_kind kind = 0;

    while (kind < ROW_KIND_COUNT && (!word || strcmp(word, row_kind_name(kind)) != 0))
        kind++;
    return kind;
}

bool row_kind_is_topology(enum row_kind kind)
{
    return kind <= ROW_PMU;
}

bool row_kind_is_code(enum row_kind kind)
{
    return kind >= ROW_FUNCTION && kind <= ROW_PROFILE;
}
