/*
 * libelf, libdw and liblzma, each loaded on first use, so that a run without functions pays for
 * none of them. libdwfl is avoided on purpose: it is slow to search, and may use the network.
 */
#pragma once

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <lzma.h>

/* clang-format off */
#define LIBELF_FUNCTIONS(F) \
    F(elf_version) F(elf_begin) F(elf_end) F(elf_nextscn) F(elf_getscn) F(elf_getdata) \
    F(elf_getshdrstrndx) F(elf_strptr) F(elf_getphdrnum) F(gelf_getehdr) F(gelf_getphdr) \
    F(gelf_getshdr) F(gelf_getsym) F(gelf_getrela) F(gelf_getnote) F(gelf_update_shdr) \
    F(elf_compress) F(elf_compress_gnu)
#define LIBDW_FUNCTIONS(F) \
    F(dwarf_begin_elf) F(dwarf_end) F(dwarf_next_lines) F(dwarf_getsrcdirs) F(dwarf_onesrcline) \
    F(dwarf_lineaddr) F(dwarf_lineendsequence) F(dwarf_lineno) F(dwarf_linesrc) F(dwarf_setalt) \
    F(dwelf_dwarf_gnu_debugaltlink)
#define LIBLZMA_FUNCTIONS(F) F(lzma_stream_buffer_decode)
/* clang-format on */

#define FUNCTION_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

struct libelf {
    LIBELF_FUNCTIONS(FUNCTION_POINTER)
};

struct libdw {
    LIBDW_FUNCTIONS(FUNCTION_POINTER)
};

struct liblzma {
    LIBLZMA_FUNCTIONS(FUNCTION_POINTER)
};

/* Each is NULL if the library is not installed. */
const struct libelf *libelf(void);
const struct libdw *libdw(void);
const struct liblzma *liblzma(void);
