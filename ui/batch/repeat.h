/*
 * -r, --warmup, --prepare and --against: runs the command again and again, in place of batch_run.
 * It prints no report. It leaves the runs with the session, and those of --against as its baseline.
 */
#pragma once

#include "session/session.h"

/* A run that fails ends it with an error, and its status is the session's command_status. */
int repeat_run(struct session *session, struct error *error);
