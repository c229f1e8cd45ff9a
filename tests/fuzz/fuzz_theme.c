/* A theme file, from its text to colours that the terminal has. */
#include "fuzz/file_holding.h"
#include "screen/draw/theme.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct theme theme;
    struct error error;

    if (theme_load(&theme, file_holding(data, size), &error) != 0)
        return 0;
    for (int colors = 8; colors <= 256; colors *= 2) {
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            struct look look = theme_look(&theme, role, ROLE_SELECTION, colors);

            if (look.foreground < SHADE_DEFAULT || look.foreground >= colors ||
                look.background < SHADE_DEFAULT || look.background >= colors)
                abort();
        }
    }
    return 0;
}
