/* The small text files of sysfs and procfs. Paths are printf formats; failures return -errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hwtop/intset.h"

/* The start of a file, without its trailing white space. Returns the length. */
int kernel_read(char *text, size_t size, const char *path, ...) PRINTF_LIKE(3, 4);

/* A file of any length, or NULL. The caller frees it. */
char *kernel_read_all(const char *path, ...) PRINTF_LIKE(1, 2);

/* A file that holds one number, decimal or with 0x; otherwise if it cannot be read. */
long kernel_read_number(long otherwise, const char *path, ...) PRINTF_LIKE(2, 3);

/* Adds the members of a file like "0-3,8". */
int kernel_read_set(intset *set, const char *path, ...) PRINTF_LIKE(2, 3);

/* Adds the entries of a folder that are numbers: PIDs or TIDs. */
int kernel_list_numbers(intset *set, const char *path, ...) PRINTF_LIKE(2, 3);

/* In lines of "key: value" or "key value", where the key's value starts; or NULL. */
const char *kernel_field(const char *text, const char *key);

/* That value as a decimal number; false if the key is absent. */
bool kernel_field_number(const char *text, const char *key, uint64_t *number);
