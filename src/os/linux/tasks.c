/* Task names and owners, from libproc2 or, on older systems, from its predecessor libprocps 3.3. */
#include "os/os.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HAVE_LIBPROCPS
#include <proc/readproc.h>
#else
#include <libproc2/pids.h>
#endif

/* The headers of Linux 4.18 lack it, but the running kernel may not. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#define BATCH_MAX 255 /* the ids that libproc2 takes at a time */

typedef void task_visitor(void *context, const struct os_task *task);

/* For a task with no command line, both libraries make one up: its name in brackets. */
static const char *true_command(const char *command, const char *name)
{
    size_t length = strlen(name);
    bool is_made_up =
        command[0] == '[' && strncmp(command + 1, name, length) == 0 && command[1 + length] == ']';

    return is_made_up ? "" : command;
}

/*
 * Both libraries are made to take the name from the status file. They would otherwise read stat,
 * which the kernel sums over all threads of the process.
 */
#ifdef HAVE_LIBPROCPS

static int describe_batch(const pid_t *ids, size_t count, task_visitor *visit, void *context)
{
    pid_t batch[BATCH_MAX + 1] = {0};

    memcpy(batch, ids, count * sizeof *batch);
    PROCTAB *table = openproc(
        PROC_PID | PROC_FILLSTATUS | PROC_FILLUSR | PROC_FILLARG | PROC_EDITCMDLCVT, batch);
    if (!table)
        return errno ? -errno : -EIO;
    for (proc_t *found; (found = readproc(table, NULL)); freeproc(found))
        visit(context, &(struct os_task){.tid = found->tid,
                                         .pid = found->tgid,
                                         .uid = (uid_t)found->euid,
                                         .name = found->cmd,
                                         .user = found->euser,
                                         .command = true_command(*found->cmdline, found->cmd)});
    closeproc(table);
    return 0;
}

#else

enum { TID, PID, UID, USER, NAME, COMMAND, STATUS_FILE, ITEM_COUNT };

static enum pids_item items[ITEM_COUNT] = {
    [TID] = PIDS_ID_PID,          [PID] = PIDS_ID_TGID, [UID] = PIDS_ID_EUID,
    [USER] = PIDS_ID_EUSER,       [NAME] = PIDS_CMD,    [COMMAND] = PIDS_CMDLINE,
    [STATUS_FILE] = PIDS_ID_RUID,
};

static struct os_task task_from(const struct pids_result *results)
{
    const char *name = results[NAME].result.str;

    return (struct os_task){.tid = results[TID].result.s_int,
                            .pid = results[PID].result.s_int,
                            .uid = results[UID].result.u_int,
                            .name = name,
                            .user = results[USER].result.str,
                            .command = true_command(results[COMMAND].result.str, name)};
}

static int describe_batch(const pid_t *ids, size_t count, task_visitor *visit, void *context)
{
    static struct pids_info *handle; /* It is kept, as making one costs more than a look-up. */
    int status = handle ? 0 : procps_pids_new(&handle, items, ITEM_COUNT);
    unsigned batch[BATCH_MAX];

    if (status < 0)
        return status;
    memcpy(batch, ids, count * sizeof *batch);
    struct pids_fetch *found = procps_pids_select(handle, batch, (int)count, PIDS_SELECT_PID);
    if (!found)
        return errno ? -errno : -EIO;
    for (int i = 0; i < found->counts->total; i++) {
        struct os_task task = task_from(found->stacks[i]->head);

        visit(context, &task);
    }
    return 0;
}

#endif

int os_describe_tasks(const pid_t *ids, size_t count, task_visitor *visit, void *context)
{
    pid_t batch[BATCH_MAX];
    size_t used = 0;
    int status = 0;

    for (size_t i = 0; status == 0 && i < count; i++) {
        if (ids[i] > 0) /* Both libraries take a zero for the end of the list. */
            batch[used++] = ids[i];
        if (used == BATCH_MAX || (used > 0 && i + 1 == count)) {
            status = describe_batch(batch, used, visit, context);
            used = 0;
        }
    }
    return status;
}

int os_watch_process(pid_t pid)
{
    long fd = syscall(SYS_pidfd_open, pid, 0);

    return fd < 0 ? -errno : (int)fd;
}
