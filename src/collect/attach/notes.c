#include "collect/attach/notes.h"

#include <errno.h>
#include <string.h>

#include "probe/probe.h"

#define SHARE_STEP 5 /* percent; a note that holds steady is repeated less */

static void note_open_errors(const struct process_tree *tree, struct frame *frame)
{
    const struct task_names *names = &tree->context->names;

    each_thread (thread, tree) {
        if (!thread->open_error || thread->open_error == -ESRCH ||
            thread->state == THREAD_INHERITED)
            continue;
        const struct task_name *task = task_names_get(names, thread->pid);
        if (probe_classify(thread->open_error) == MISSING_FORBIDDEN)
            frame_note(frame,
                       "process %d%s%s may not be counted by this user, so only /proc is read; "
                       "run hwtop with sudo",
                       thread->pid, task ? " of " : "", task ? task->user : "");
        else
            frame_note(frame, "cannot open counters on process %d: %s", thread->pid,
                       strerror(-thread->open_error));
        return;
    }
}

void note_gaps(const struct process_tree *tree, const struct thread_sums *sums, size_t left_out)
{
    uint64_t time = sums->counted_time + sums->uncounted_time;
    uint64_t share = time ? 100 * sums->counted_time / time : 100;

    if (sums->uncounted_time || !sums->has_evlists)
        note_open_errors(tree, sums->frame);
    if (tree->total == TOTAL_INCOMPLETE)
        frame_note(sums->frame,
                   "process %d started threads during the attach or changed its user, so its total "
                   "may lack some",
                   tree->processes.at->pid);

    if (!left_out)
        return;
    char consequence[128] = "the total is whole, but only the busiest threads are told apart";
    if (tree->total == TOTAL_OF_THREADS)
        snprintf(consequence, sizeof consequence,
                 "only the busiest threads are counted, and cover at least %d%% of the CPU time",
                 (int)(share / SHARE_STEP * SHARE_STEP));
    note_few_descriptors(sums->frame, consequence,
                         os_raise_descriptor_limit() +
                             left_out * evlist_descriptors(tree->context->monitor, false));
}

void note_unfollowed_descendants(struct frame *frame)
{
    frame_note(frame, "brief tasks are unattributed: to follow each fork takes at most 256 "
                      "threads, and enough descriptors and locked memory");
}

void note_missed_descendants(const struct descendants *descendants, struct frame *frame)
{
    if (descendants->has_losses)
        frame_note(frame, "tasks started faster than hwtop could follow: the total is whole, but "
                          "some brief ones are unattributed");
    else if (descendants->missed)
        frame_note(frame, "some processes ended before they could be counted apart: the total is "
                          "whole, and they are unattributed");
    if (descendants->too_brief)
        frame_note(frame, "some processes ended before each group of counters had its turn; count "
                          "fewer events, as with -M ipc");
}
