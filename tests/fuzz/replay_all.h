/* Replays bytes as a file, and asks every frame for all that a screen could. */
#pragma once

#include "fuzz/file_holding.h"
#include "hwtop/source.h"
#include "hwtop/value.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void use_frame(struct frame *frame)
{
    for (enum row_kind kind = 0; kind <= ROW_TOTAL; kind++) {
        const row_list *rows = frame_rows(frame, kind);

        array_each (row, rows)
            array_each (column, &frame->plan->columns)
                value_of(frame, *row, column);
    }
}

static inline void play(struct source *source)
{
    struct frame *frame, *sum = NULL;
    struct error error;

    while (source_next(source, NULL, 0, &frame, &error) == SOURCE_FRAME) {
        use_frame(frame);
        frame_accumulate(&sum, frame);
        frame_unref(frame);
    }
    if (sum)
        use_frame(sum);
    frame_unref(sum);
}

static inline void replay_all(const uint8_t *data, size_t size)
{
    static struct catalog *catalog;
    struct source *source;
    struct error error;
    const struct replay_request request = {.path = file_holding(data, size)};

    catalog = catalog ? catalog : catalog_open();
    if (source_open_replay(catalog, &request, &source, &error) == 0) {
        play(source);
        source_switch(source, catalog_preset_at(catalog, 0), &error);
        source_seek(source, NS_PER_SECOND, &error);
        play(source);
        source_close(source);
    }
}
