/* The lines of a capture alone: with no plan to build, this runs far more inputs than a replay. */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "perfstat/line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct capture_line *line = xcalloc(1, sizeof *line);
    const struct capture_reading *reading = &line->reading;
    char *text = strndup((const char *)data, size), *rest = text;
    struct error error;
    double count;

    while (rest) {
        capture_line_parse(line, strsep(&rest, "\n"));
        if (line->type != LINE_READING)
            continue;
        assert(reading->share >= 0 && reading->share <= 1);
        if (!reading->missing &&
            digits_parse(&line->digits, reading->value, reading->notation, &count, &error) == 0)
            assert(count >= 0);
    }
    free(text);
    free(line);
    return 0;
}
