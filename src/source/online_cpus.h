/* Keeps a run's list of online CPUs up to date, for the live source. */
#pragma once

#include "collect/collector.h"

/* Fails with -EINVAL if the target names a CPU that is not online. */
int online_cpus_check_target(const struct run *run, struct error *error);

/* Whether the run's collectors must hear of CPUs that come and go. */
bool online_cpus_matter(const struct run *run);

/* Keeps the last list if the kernel's cannot be read. */
void online_cpus_refresh(struct run *run);
