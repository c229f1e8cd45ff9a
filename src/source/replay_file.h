/* Opens a replay's file with the reader that its first line calls for. */
#pragma once

#include "input/reader.h"

/* May wait for a stream. The caller closes *reader, if it was set, even after a failure. */
int replay_file_open(const struct catalog *catalog, const struct replay_request *request,
                     struct reader **reader, struct error *error);
