#include "symbols/libraries.h"

#include <dlfcn.h>
#include <stdbool.h>

struct library {
    const char *file;
    void *handle;
    bool tried;
};

/* True only for the call that loads it. */
static bool load(struct library *library)
{
    bool is_first = !library->tried;

    library->tried = true;
    return is_first && (library->handle = dlopen(library->file, RTLD_LAZY));
}

#define LOOK_UP(name) (__typeof__(name) *)dlsym(library.handle, #name),

const struct libelf *libelf(void)
{
    static struct library library = {.file = "libelf.so.1"};
    static struct libelf functions;

    if (load(&library)) {
        functions = (struct libelf){LIBELF_FUNCTIONS(LOOK_UP)};
        functions.elf_version(EV_CURRENT);
    }
    return library.handle ? &functions : NULL;
}

const struct libdw *libdw(void)
{
    static struct library library = {.file = "libdw.so.1"};
    static struct libdw functions;

    if (load(&library))
        functions = (struct libdw){LIBDW_FUNCTIONS(LOOK_UP)};
    return library.handle ? &functions : NULL;
}

const struct liblzma *liblzma(void)
{
    static struct library library = {.file = "liblzma.so.5"};
    static struct liblzma functions;

    if (load(&library))
        functions = (struct liblzma){LIBLZMA_FUNCTIONS(LOOK_UP)};
    return library.handle ? &functions : NULL;
}
