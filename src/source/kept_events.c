#include "source/kept_events.h"

#include "os/os.h"
#include "perf/group.h"

static bool plan_has(const struct plan *plan, enum perf_sw_ids id)
{
    array_each (counter, &plan->counters)
        if (counter->encoding.type == PERF_TYPE_SOFTWARE && counter->encoding.config == id)
            return true;
    return false;
}

void kept_events_open(struct kept_events *kept, const struct plan *plan)
{
    for (enum perf_sw_ids id = 0; !kept->is_open && id < LENGTH(kept->fds); id++) {
        struct perf_event_attr attr = software_attr(id);

        attr.disabled = true;
        kept->fds[id] = plan_has(plan, id) ? os_perf_open(&attr, 0, -1, -1, 0) : -1;
    }
    kept->is_open = true;
}

void kept_events_close(struct kept_events *kept)
{
    for (size_t i = 0; kept->is_open && i < LENGTH(kept->fds); i++)
        if (kept->fds[i] >= 0)
            os_close(kept->fds[i]);
    kept->is_open = false;
}
