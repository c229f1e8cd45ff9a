#include "event/libpfm_load.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <unistd.h>

#define FUNCTION(name) ((__typeof__(pfm_##name) *)dlsym(library, "pfm_" #name))

/*
 * libpfm4 takes its options from the environment, which a launched command must get unchanged. The
 * first lets it encode for a model that it does not recognise; the second stops it from opening
 * every tracepoint.
 */
static void initialize(void *library)
{
    static char inactive[] = "LIBPFM_ENCODE_INACTIVE=1", disabled[] = "LIBPFM_DISABLED_PMUS=perf";
    static char *options[] = {inactive, disabled, NULL};
    char **users = environ;

    environ = options;
    FUNCTION(initialize)();
    environ = users;
}

const struct libpfm *libpfm(void)
{
    static struct libpfm functions;
    static void *library;
    static bool tried;

    if (!tried && (library = dlopen("libpfm.so.4", RTLD_NOW))) {
        initialize(library);
        functions = (struct libpfm){FUNCTION(get_pmu_info),   FUNCTION(get_os_event_encoding),
                                    FUNCTION(strerror),       FUNCTION(find_event),
                                    FUNCTION(get_event_info), FUNCTION(get_event_attr_info),
                                    FUNCTION(get_event_next)};
    }
    tried = true;
    return library ? &functions : NULL;
}
