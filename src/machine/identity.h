/*
 * What the processor is, and whether it is a virtual one. machine_read calls it, and the catalog
 * picks a CPU file by the result. On Arm each core type has an identity of its own.
 */
#pragma once

#include "hwtop/machine.h"

/* Sets the machine's model and virtual, and the identity and label of each core type. */
void identity_discover(struct machine *machine);

/* The same from the MIDR register of one Arm core type. Returns the core's name. */
const char *identity_read_midr(struct machine *machine, int core_type, uint32_t midr);

bool identity_is(const struct cpu_identity *identity, const char *vendor);
bool identity_is_x86(const struct cpu_identity *identity);
