/* Any /proc/PID/maps leads every address to some function. */
#include <assert.h>

#include "support/discover.h"
#include "symbols/address_space.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct address_spaces spaces = {0};
    struct location location;
    struct mapping mapping;

    boot("skylake", "");
    sim_folder("/proc/77777");
    sim_file("maps", "%s", text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (mapping_parse(line, &mapping))
            assert(address_spaces_find(&spaces, 77777, mapping.end - 1, &location) &&
                   location.function->name);
    address_spaces_free(&spaces);
    free(text);
    return 0;
}
