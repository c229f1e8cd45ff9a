#include "support/watch.h"

#include <errno.h>

/* Read once, as some tests open thousands of watches. */
static struct catalog *catalog;

int watch_open(struct watch *watch)
{
    struct selection selection = {watch->preset, .metrics = &watch->metrics,
                                  .metric_count = watch->metrics != NULL};
    struct live_request request = {.target = &watch->target,
                                   .row_kinds = 1U << watch->by,
                                   .interval = watch->interval ? watch->interval : NS_PER_SECOND,
                                   .interactive = watch->interactive};
    int status = machine_discover(&watch->machine, &watch->error);

    watch->target = (struct target){.cgroup = watch->cgroup, .user = ANY_USER};
    if (watch->pid)
        intset_add(&watch->target.pids, watch->pid);
    if (watch->interactive)
        request.row_kinds |= 1U << ROW_CPU | 1U << ROW_PROCESS;
    if (!catalog)
        catalog = catalog_open();
    if (status == 0)
        status =
            catalog_select(catalog, watch->machine, &selection, &request.preset, &watch->error);
    if (status == 0)
        status = source_open_live(watch->machine, catalog, &request, &watch->source, &watch->error);
    return status;
}

int watch_next(struct watch *watch)
{
    int event;

    frame_unref(watch->frame);
    watch->frame = NULL;
    do
        event = source_next(watch->source, NULL, 0, &watch->frame, &watch->error);
    while (event == SOURCE_WOKEN);
    if (event == SOURCE_ENDED)
        return failure(&watch->error, ESRCH, "the target has ended");
    return event == SOURCE_FRAME ? 0 : event;
}

struct value watch_total(const struct watch *watch, const char *metric)
{
    return value_named(watch->frame, frame_total(watch->frame), metric);
}

void watch_close(struct watch *watch)
{
    frame_unref(watch->frame);
    source_close(watch->source);
    machine_unref(watch->machine);
    array_free(&watch->target.pids);
}
