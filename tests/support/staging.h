/* What tests say about a stage, and a config folder of their own. */
#pragma once

#include "support/stage.h"
#include "support/testing.h"

/* These take extended regular expressions, which stay within a line. */
#define assert_shows(stage, pattern) expect_on_stage(stage, pattern, true, __LINE__)
#define assert_hides(stage, pattern) expect_on_stage(stage, pattern, false, __LINE__)
void expect_on_stage(struct stage *stage, const char *pattern, bool shown, int line);

/* The place and the first cell of a text that must be on show. */
struct input place_of(struct stage *stage, const char *text);
const struct cell *cell_of(struct stage *stage, const char *text);

const char *selected_line(struct stage *stage);

/* For cmocka's set-up and tear-down: an empty folder is both the current and the config folder. */
int enter_scratch(void **state);
int leave_scratch(void **state);

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

void write_file(const char *path, const char *text);
