#include "source/command_usage.h"

#include "proc/figure_set.h"

#define KIB 1024
#define EXEC_KIB 512 /* the most that a held child touches on its way to the exec */

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

void command_usage_add(struct frame *frame, const struct os_child *command)
{
    struct figures figures = {0};

    figures_set(&figures, FIGURE_DURATION, frame->interval);
    if (frame->ends_command) {
        figures_set(&figures, FIGURE_COMMAND_USER_TIME, nanoseconds_of(command->usage.ru_utime));
        figures_set(&figures, FIGURE_COMMAND_SYSTEM_TIME, nanoseconds_of(command->usage.ru_stime));
    }
    /* The kernel's peak includes the copy of hwtop that the child was before its exec. */
    if (frame->ends_command && command->usage.ru_maxrss > command->held_kib + EXEC_KIB)
        figures_set(&figures, FIGURE_PEAK_MEMORY, (uint64_t)command->usage.ru_maxrss * KIB);
    if (!(figures.known & figures_wanted(frame->plan)))
        return;
    /* The total of tasks is measured. Any other is summed later, with the host rows. */
    const row_list *totals = &frame->rows[ROW_TOTAL];
    row_fill_figures(totals->count ? totals->at[0] : frame_row(frame, ROW_HOST, "command", 0),
                     frame, &figures);
}
