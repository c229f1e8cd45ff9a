#include "support/planning.h"

#include "sim/kernel/sim.h"
#include "support/testing.h"

void rig_open(struct rig *rig, const char *machine, const char *settings)
{
    sim_reset(machine);
    sim_set("%s", settings);
    *rig = (struct rig){.catalog = catalog_open()};
    assert_int_equal(machine_discover(&rig->machine, &rig->error), 0);
}

void rig_close(struct rig *rig)
{
    plan_unref(rig->plan);
    machine_unref(rig->machine);
    catalog_close(rig->catalog);
}

int rig_plan(struct rig *rig, const char *preset, const char *events, const char *metrics)
{
    const struct selection selection = {preset, &events, events != NULL, &metrics, metrics != NULL};
    const struct preset *chosen;
    int status = catalog_select(rig->catalog, rig->machine, &selection, &chosen, &rig->error);

    plan_unref(rig->plan);
    rig->plan = NULL;
    return status ? status
                  : plan_build(rig->machine, rig->catalog, chosen,
                               (struct plan_use){.whole_cpus = true}, &rig->plan, &rig->error);
}

struct frame *rig_frame(const struct rig *rig, enum row_kind whole)
{
    struct frame *frame = frame_new(rig->plan, whole);

    frame->interval = NS_PER_SECOND;
    return frame;
}

void rig_count(const struct rig *rig, struct row *row, int core_type, const char *name,
               double count)
{
    bool found = false;

    for (size_t i = 0; i < rig->plan->counters.count; i++) {
        const struct counter *counter = &rig->plan->counters.at[i];

        if (strcmp(counter->name, name) == 0 &&
            (counter->core_type == core_type || counter->core_type == ANY_CORE_TYPE)) {
            row->counts[i] = count_scaled(count, NS_PER_SECOND, NS_PER_SECOND);
            found = true;
        }
    }
    if (!found)
        fail_msg("the plan has no counter %s", name);
}
