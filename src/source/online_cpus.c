#include "source/online_cpus.h"

#include <errno.h>

#include "machine/topology.h"

void online_cpus_refresh(struct run *run)
{
    intset online = {0};

    if (topology_refresh(run->machine, &online) == 0) {
        run->online.count = 0;
        array_each (cpu, &online)
            if (!run->target->cpus.count || intset_has(&run->target->cpus, *cpu))
                *array_push(&run->online) = *cpu;
    }
    array_free(&online);
}

/* A task's counters follow it to any CPU, unless they are split by CPU or take samples. */
bool online_cpus_matter(const struct run *run)
{
    return !target_is_tasks(run->target) || run->target->cpus.count || run_wants(run, ROW_CPU) ||
           run_wants(run, ROW_FUNCTION);
}

int online_cpus_check_target(const struct run *run, struct error *error)
{
    intset all = {0};
    int status = 0;

    array_each (cpu, &run->machine->cpus)
        intset_add(&all, cpu->id);
    array_each (cpu, &run->target->cpus) {
        if (!status && !intset_has(&all, *cpu)) {
            char *list = intset_format(&all);

            status = failure(error, EINVAL, "there is no CPU %d online; this machine has %s", *cpu,
                             list);
            free(list);
        }
    }
    array_free(&all);
    return status;
}
