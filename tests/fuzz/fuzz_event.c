/* Any text is an event or is refused with a reason, on every kind of PMU. */
#include <assert.h>
#include <errno.h>

#include "event/event.h"
#include "support/discover.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const tables[] = {"", "spr", "amd64_fam19h_zen4"};
    static struct machine *machine;
    char *text = strndup((const char *)data, size);

    if (!machine)
        machine = boot_and_discover("alderlake", "");
    for (size_t i = 0; i < LENGTH(tables); i++) {
        struct error error = {""};
        struct event event;
        int status = event_parse(text, machine, (int)i % 2, tables[i], &event, &error);

        if (status == 0)
            assert((event.pmu || event.figure) && event.scale > 0);
        else
            assert(*error.message &&
                   (status == -EOPNOTSUPP || status == -ENOENT || status == -EINVAL));
    }
    assert(sim_open_descriptors() == 0);
    free(text);
    return 0;
}
