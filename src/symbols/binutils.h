/*
 * The two jobs that hwtop leaves to binutils' programs: c++filt demangles names, and objdump
 * disassembles. Neither is given a target's file or the user's environment, only names and bytes,
 * and each has limits of time and memory.
 */
#pragma once

#include "hwtop/error.h"
#include "symbols/object.h"

typedef ARRAY(struct function *) function_list;

/* Sets the names of C++ and Rust functions, without parameters. False if c++filt is missing. */
bool demangle_functions(const function_list *functions);

/* Sets a function's instructions, unless it has them. */
int disassemble(struct function *function, struct error *error);
