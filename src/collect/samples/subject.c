/* From a row on the screen to the tasks, CPUs or cgroup whose samples belong to it. */
#include "collect/samples/samples.h"

#include <string.h>

static void add_namesakes(intset *pids, struct frame *frame, const char *name)
{
    array_each (process, frame_rows(frame, ROW_PROCESS))
        if ((*process)->number > 0 && strcmp((*process)->name, name) == 0)
            intset_add(pids, (*process)->number);
}

void sample_subject_set(struct sample_subject *subject, struct frame *frame, const struct row *row)
{
    array_free(&subject->pids);
    array_free(&subject->tids);
    array_free(&subject->cpus);
    free(subject->cgroup);
    free(subject->name);
    *subject = (struct sample_subject){0};
    if (!row || row->kind == ROW_TOTAL || strcmp(row->id, UNATTRIBUTED) == 0)
        return;
    if (row->kind == ROW_PROCESS || row->kind == ROW_THREAD) {
        intset_add(row->kind == ROW_PROCESS ? &subject->pids : &subject->tids, row->number);
        subject->name =
            xasprintf("%s %s (%s)", row->kind == ROW_PROCESS ? "PID" : "TID", row->id, row->name);
        return;
    }
    subject->name = xasprintf("%s%s", row->kind == ROW_CGROUP ? "cgroup " : "", row->name);
    if (row->kind == ROW_CGROUP)
        subject->cgroup = xstrdup(row->id);
    else if (row->kind == ROW_NAME)
        add_namesakes(&subject->pids, frame, row->id);
    else
        row_cpus(frame, row, &subject->cpus);
}
