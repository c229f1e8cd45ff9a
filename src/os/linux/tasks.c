#include "os/os.h"

#include <errno.h>
#include <libproc2/pids.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SELECT_MAX 255 /* the ids that libproc2 takes at a time */

enum { TID, PID, UID, USER, NAME, COMMAND, STATUS_FILE, ITEM_COUNT };

/*
 * Asking for something that only the status file has makes libproc2 take the name from there too.
 * It would otherwise read stat, which the kernel sums over all threads of the process.
 */
static enum pids_item items[ITEM_COUNT] = {
    [TID] = PIDS_ID_PID,          [PID] = PIDS_ID_TGID, [UID] = PIDS_ID_EUID,
    [USER] = PIDS_ID_EUSER,       [NAME] = PIDS_CMD,    [COMMAND] = PIDS_CMDLINE,
    [STATUS_FILE] = PIDS_ID_RUID,
};

/* For a task with no command line, libproc2 makes one up: its name in brackets. */
static bool is_made_up(const char *command, const char *name)
{
    size_t length = strlen(name);

    return command[0] == '[' && strncmp(command + 1, name, length) == 0 &&
           command[1 + length] == ']';
}

static struct os_task task_from(const struct pids_result *results)
{
    const char *name = results[NAME].result.str, *command = results[COMMAND].result.str;

    return (struct os_task){.tid = results[TID].result.s_int,
                            .pid = results[PID].result.s_int,
                            .uid = results[UID].result.u_int,
                            .name = name,
                            .user = results[USER].result.str,
                            .command = is_made_up(command, name) ? "" : command};
}

int os_describe_tasks(const pid_t *ids, size_t count,
                      void (*visit)(void *context, const struct os_task *task), void *context)
{
    static struct pids_info *handle; /* kept, as making one costs more than a look-up */
    int status = handle ? 0 : procps_pids_new(&handle, items, ITEM_COUNT);

    if (status < 0)
        return status;
    for (size_t done = 0; done < count; done += SELECT_MAX) {
        size_t size = count - done < SELECT_MAX ? count - done : SELECT_MAX;
        unsigned batch[SELECT_MAX];

        memcpy(batch, ids + done, size * sizeof *batch);
        struct pids_fetch *found = procps_pids_select(handle, batch, (int)size, PIDS_SELECT_PID);
        if (!found)
            return errno ? -errno : -EIO;
        for (int i = 0; i < found->counts->total; i++) {
            struct os_task task = task_from(found->stacks[i]->head);

            visit(context, &task);
        }
    }
    return 0;
}

int os_watch_process(pid_t pid)
{
    long fd = syscall(SYS_pidfd_open, pid, 0);

    return fd < 0 ? -errno : (int)fd;
}
