/* The engine tells a file's kind by itself, so it is the seeds that aim this at recordings. */
#include "fuzz/replay_all.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    replay_all(data, size);
    return 0;
}
