#include "hwtop/row_kind.h"

const char *row_kind_name(enum row_kind kind)
{
    static const char *const names[ROW_KIND_COUNT] = {
        [ROW_CPU] = "cpu",         [ROW_CORE] = "core",       [ROW_L3] = "l3",
        [ROW_NODE] = "node",       [ROW_SOCKET] = "socket",   [ROW_PMU] = "pmu",
        [ROW_PROCESS] = "process", [ROW_THREAD] = "thread",   [ROW_CGROUP] = "cgroup",
        [ROW_TOTAL] = "total",     [ROW_PACKAGE] = "package", [ROW_HOST] = "host",
    };

    return names[kind];
}

bool row_kind_is_topology(enum row_kind kind)
{
    return kind <= ROW_PMU;
}
