/*
 * Finds the symbols that were stripped from a program, where gdb would look for them on this
 * machine. It never asks a debuginfod server. Each call returns a descriptor, or a negative number.
 */
#pragma once

#include "symbols/elf_file.h"

/* A path in a task's root or, failing that, in hwtop's own: the task may have exited. */
int open_for_task(pid_t pid, const char *path);

/* The separate debug file of the program at that path, by build id or by .gnu_debuglink. */
int debug_file_open(Elf *elf, pid_t pid, const char *path);

/* The small symbol table that Fedora's programs carry in .gnu_debugdata, unpacked. */
int debug_file_unpack(Elf *elf);

/* A file without a name that holds these bytes. */
int file_in_memory(const void *bytes, size_t size);
