#include "cli/privilege.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hwtop/text.h"

/* None of these lets hwtop open a file that its user could not. */
#define COUNTING_CAPABILITIES                                                                      \
    (UINT64_C(1) << CAP_PERFMON | UINT64_C(1) << CAP_SYS_ADMIN | UINT64_C(1) << CAP_IPC_LOCK)

static bool drop_other_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct words[_LINUX_CAPABILITY_U32S_3];

    if (syscall(SYS_capget, &header, words) != 0)
        return false;
    for (size_t i = 0; i < LENGTH(words); i++) {
        words[i].effective &= (uint32_t)(COUNTING_CAPABILITIES >> 32 * i);
        words[i].permitted &= (uint32_t)(COUNTING_CAPABILITIES >> 32 * i);
    }
    return syscall(SYS_capset, &header, words) == 0;
}

/* glibc and ncurses distrust the environment of a privileged process by themselves. */
static void forget_library_switches(void)
{
    for (char **variable = environ; *variable;) {
        char *name = xasprintf("%.*s", (int)strcspn(*variable, "="), *variable);
        bool is_switch = strchr(*variable, '=') &&
                         (text_starts_with(name, "LIBPFM_") || text_starts_with(name, "LIBPROC_"));

        if (!is_switch || unsetenv(name) != 0)
            variable++;
        free(name);
    }
}

int privilege_confine(struct error *error)
{
    if (getuid() != geteuid() || getgid() != getegid())
        return failure(error, EPERM,
                       "refusing to run setuid or setgid; use chmod ug-s, then "
                       "setcap cap_perfmon+ep on the program");
    if (!getauxval(AT_SECURE) || getuid() == 0)
        return 0;
    forget_library_switches();
    if (!drop_other_capabilities())
        return failure(error, EPERM, "cannot drop capabilities: %s", strerror(errno));
    return 0;
}
