#include "hwtop/missing.h"

const char *missing_name(enum missing missing)
{
    static const char *const names[] = {
        [MISSING_NONE] = "",
        [MISSING_IDLE] = "idle",
        [MISSING_UNSUPPORTED] = "unsupported",
        [MISSING_UNSCHEDULED] = "unscheduled",
        [MISSING_IMPLAUSIBLE] = "implausible",
        [MISSING_FORBIDDEN] = "forbidden",
        [MISSING_FEW_SAMPLES] = "unscheduled", /* Scripts rely on there being five words. */
    };

    return names[missing];
}
