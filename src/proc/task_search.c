#include "proc/task_search.h"

#include <errno.h>
#include <regex.h>
#include <string.h>

#include "os/kernel_file.h"
#include "os/os.h"
#include "proc/task_figures.h"

struct listed {
    pid_t pid;
    struct task_stat stat;
};

typedef ARRAY(struct listed) process_list;

static process_list list_processes(void)
{
    process_list all = {0};
    intset pids = {0};
    struct os_self self;
    struct task_stat stat;

    os_describe_self(&self);
    kernel_list_numbers(&pids, "/proc");
    array_each (pid, &pids)
        if (*pid != self.pid && task_stat_read(&stat, *pid, *pid) == 0 && stat.parent != self.pid &&
            (!stat.exited || stat.threads > 1))
            *array_push(&all) = (struct listed){*pid, stat};
    array_free(&pids);
    return all;
}

/* The kernel cuts a name to 15 bytes, so a longer one is looked for in the command line too. */
static bool has_name(const struct listed *process, const char *name)
{
    const size_t kept = sizeof process->stat.comm - 1;
    char command[4096];

    if (strncmp(process->stat.comm, name, kept) != 0)
        return false;
    if (strlen(name) <= kept)
        return true;
    int length = kernel_read(command, sizeof command, "/proc/%d/cmdline", process->pid);
    return length > 0 && memmem(command, (size_t)length, name, strlen(name));
}

static bool matches_whole(const regex_t *pattern, const char *text)
{
    regmatch_t match;

    return regexec(pattern, text, 1, &match, 0) == 0 && match.rm_so == 0 && !text[match.rm_eo];
}

size_t processes_named(intset *pids, const char *name)
{
    process_list all = list_processes();
    regex_t pattern;
    bool is_pattern = regcomp(&pattern, name, REG_EXTENDED) == 0;
    size_t count = 0;

    array_each (process, &all) {
        if (has_name(process, name) ||
            (is_pattern && matches_whole(&pattern, process->stat.comm))) {
            intset_add(pids, process->pid);
            count++;
        }
    }
    if (is_pattern)
        regfree(&pattern);
    array_free(&all);
    return count;
}

/* A child's PID is lower than its parent's once the numbers have wrapped, hence the rounds. */
void processes_add_descendants(intset *pids)
{
    process_list all = list_processes();
    size_t before;

    do {
        before = pids->count;
        array_each (process, &all)
            if (intset_has(pids, process->stat.parent))
                intset_add(pids, process->pid);
    } while (pids->count > before);
    array_free(&all);
}

/* NSpid lists our PID in each namespace from that of /proc down to our own. */
bool proc_is_foreign(void)
{
    char text[8192];
    int status = kernel_read(text, sizeof text, "/proc/self/status");
    const char *ids = kernel_field(text, "NSpid");

    return status == -ENOENT || (ids && ids[strspn(ids, "0123456789")] == '\t');
}
