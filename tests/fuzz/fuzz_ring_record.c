/* No record from a ring is read past its end, whatever it claims to be. */
#include <string.h>

#include "collect/samples/profile.h"
#include "perf/task_record.h"
#include "support/discover.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile profile = {0};
    struct perf_event_header header;
    struct code_sample sample;
    struct mapping mapping;
    pid_t pid;

    boot("skylake", "");
    for (; size >= sizeof header; data += header.size, size -= header.size) {
        memcpy(&header, data, sizeof header);
        if (header.size < sizeof header || header.size % sizeof(uint64_t) || header.size > size)
            break; /* the ring refuses these */
        struct perf_event_header *record = memcpy(xcalloc(1, header.size), data, header.size);

        if (code_sample_decode(&sample, record))
            profile_add(&profile, &sample, 0, 1);
        if (mapping_decode(&mapping, &pid, record))
            address_spaces_map(&profile.spaces, pid, &mapping);
        task_record_decode(&(struct task_record){0}, record, 0);
        lost_decode(record);
        free(record);
    }
    profile_free(&profile);
    return 0;
}
