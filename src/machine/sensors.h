/*
 * The temperature sensors of CPU packages, in hwmon. machine_read finds them, and the collector of
 * package rows reads them. A socket may have several, or none.
 */
#pragma once

#include "hwtop/machine.h"

/* Call it once the CPUs are known. */
void sensors_discover(struct machine *machine);

/* In thousandths of a degree Celsius; negative if it cannot be read. */
long sensor_read(const struct sensor *sensor);
