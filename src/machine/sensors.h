/* The temperature sensors of CPU packages. */
#pragma once

#include "hwtop/machine.h"

/* Call it once the CPUs are known. */
void sensors_discover(struct machine *machine);

/* In thousandths of a degree Celsius; negative if it cannot be read. */
long sensor_read(const struct sensor *sensor);
