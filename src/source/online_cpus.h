/* Keeps a monitor's list of online CPUs up to date, for the live source. */
#pragma once

#include "collect/collector.h"

/* Fails with -EINVAL if the target names a CPU that is not online. */
int online_cpus_check_target(const struct monitor *monitor, struct error *error);

/* Whether the monitor's collectors must hear of CPUs that come and go. */
bool online_cpus_matter(const struct monitor *monitor);

/* Keeps the last list if the kernel's cannot be read. */
void online_cpus_refresh(struct monitor *monitor);
