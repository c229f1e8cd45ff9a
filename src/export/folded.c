/*
 * Folded stacks, "root;caller;leaf COUNT", for flame graph tools. It holds one event. The counts
 * are samples, because some viewers make an entry for each unit.
 */
#include <math.h>

#include "export/report.h"

static void folded_write(UNUSED void **state, const struct report *report, FILE *file)
{
    const struct frame *frame = report->frame;
    const struct column *event = report->lead;

    if (!event)
        return;
    double samples = (double)profile_samples(frame, frame_profile(frame), event);
    array_each (each, report_finest_rows(report)) {
        const struct row *row = *each;
        struct value share = profile_share(frame, row, event);

        if (share.missing || share.number <= 0)
            continue;
        for (const char *at = row->name; *at; at++)
            putc(*at == ';' && row->kind != ROW_STACK ? ',' : *at, file);
        if (row->line)
            fprintf(file, ";%s:%d", row->file, row->line);
        /* From the share, so that samples of different periods weigh what they should. */
        fprintf(file, " %.0f\n", fmax(1, share.number / 100 * samples));
    }
}

const struct format_ops folded_format = {
    .name = "folded", .hides_notes = true, .write = folded_write};
