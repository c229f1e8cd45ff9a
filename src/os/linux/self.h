/* Shared within src/os. */
#pragma once

/* In a child before exec: undoes os_raise_descriptor_limit. */
void os_restore_descriptor_limit(void);
