/*
 * An object is anything that code runs from: a program, a library, the vDSO, the kernel, or the
 * memory that one process compiles into. It turns an address into a function, and reads its symbols
 * only when the first sample falls in it.
 */
#pragma once

#include <time.h>

#include "hwtop/map.h"
#include "symbols/elf_file.h"
#include "symbols/symbol_text.h"

enum object_kind { OBJECT_FILE, OBJECT_VDSO, OBJECT_KERNEL, OBJECT_JIT, OBJECT_UNKNOWN };

/* In the order in which they are searched. */
enum table_kind { TABLE_PLT, TABLE_FULL, TABLE_DYNAMIC, TABLE_PACKED, TABLE_STARTS, TABLE_COUNT };

struct object {
    enum object_kind kind;
    char *path; /* "/usr/lib/libc.so.6", "[kernel]" */
    uint64_t inode;
    struct timespec modified; /* of the file, when it was opened */
    pid_t pid; /* a process that has it mapped, in whose root its other files are looked for */
    int fd, debug_fd, packed_fd;
    bool is_loaded;
    bool has_starts; /* TABLE_STARTS is read at the first address that has no symbol */
    int machine;     /* EM_X86_64 and so on */
    code_segment_list segments;
    struct symbol_table tables[TABLE_COUNT];
    struct jit_position jit_position;
    struct line_table *lines; /* see lines.h */
    struct map functions;
    struct arena arena;
};

struct instruction {
    uint64_t address;
    const char *text; /* "call 0x1130 <memcpy@plt>" */
};

/* It lives as long as its object. */
struct function {
    struct object *object;
    uint64_t start,
        size;           /* in the object's own addresses; size is 0 if only the address is known */
    const char *symbol; /* as the linker knows it; "libc.so.6+0x2f40" or "[kernel]" for none */
    const char *name;   /* the symbol, until demangle_functions has seen it */
    bool is_demangled;
    struct instruction *instructions; /* once disassembled */
    size_t instruction_count;
};

struct object *object_new(enum object_kind kind, const char *path, uint64_t inode);
void object_free(struct object *object);

/* Opens the file that a process has mapped from start to end, unless it is open already. */
void object_open(struct object *object, pid_t pid, uint64_t start, uint64_t end);

/* Whether its file has been written to since it was opened, so that its symbols no longer fit. */
bool object_is_overwritten(const struct object *object);

/* Takes in what the process has added to its JIT map. */
void object_refresh_jit(struct object *object);

/* Reads the kernel's symbols afresh, for the modules and BPF programs that were loaded since. */
void object_refresh_kernel(struct object *object);

/* From an offset in the file to the address that its symbols use. */
uint64_t object_address(const struct object *object, uint64_t offset);

/* Never NULL: an address that no symbol covers gets a function of its own. */
struct function *object_function(struct object *object, uint64_t address);

/* The path without its folders. */
const char *object_name(const struct object *object);
