/* Lets the program link until the task collectors land. Delete this file with their arrival. */
#include "source/live/collector.h"

#include <errno.h>

__attribute__((weak)) int attach_collector_new(struct run *run, struct collector **collector,
                                               struct error *error)
{
    (void)run, (void)collector;
    return failure(error, ENOSYS, "attaching to tasks is not built yet");
}

__attribute__((weak)) struct collector *own_tasks_collector_new(struct run *run)
{
    return packages_collector_new(run);
}
