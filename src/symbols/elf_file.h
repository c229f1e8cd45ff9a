/*
 * What hwtop reads from one ELF file, through libelf. The file is the target's and may be damaged
 * or shrink at any moment, so it is read and never mapped, and whatever is wrong is left out.
 */
#pragma once

#include "symbols/libraries.h"
#include "symbols/symbol_table.h"

#define BUILD_ID_SIZE 129 /* in hexadecimal, with its end */

/* A part of the file that is loaded as code. */
struct code_segment {
    uint64_t offset, size, address;
};

typedef ARRAY(struct code_segment) code_segment_list;

/* NULL if libelf is not installed, or this is no ELF file. The descriptor stays the caller's. */
Elf *elf_file_open(int fd);
void elf_file_close(Elf *elf); /* or NULL */

/* Sets the header too. The name is "" unless the file has the section's content. */
const char *elf_file_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The section of that name, if the file has its content; else NULL. */
Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);
Elf_Data *elf_file_data(Elf *elf, const char *name);

/* The programs that give source lines, inflated; or NULL. */
Elf_Data *elf_file_debug_lines(Elf *elf);

/* "" if it has none. */
void elf_file_build_id(Elf *elf, char id[BUILD_ID_SIZE]);

void elf_file_segments(Elf *elf, code_segment_list *segments);

/* Each of these fills an empty table, which is then to be sorted. */

/* The functions in ".symtab" or ".dynsym". Their names are read from fd later. */
void elf_file_functions(Elf *elf, int fd, const char *section, struct symbol_table *table);

/* The stubs that lead to other libraries, named as their targets are. */
void elf_file_plt_stubs(Elf *elf, int fd, struct symbol_table *table);

/* Where each function starts, without names. Even a stripped file keeps this, for unwinding. */
void elf_file_function_starts(Elf *elf, struct symbol_table *table);
