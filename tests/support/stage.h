/* The dashboard on a simulated machine, drawn in memory: no terminal, and no real time. */
#pragma once

#include "screen/model/dashboard.h"
#include "screen/screen.h"

struct stage {
    struct options options;
    struct session session;
    struct dashboard dashboard;
    struct grid grid;
    struct arena arena;
};

/* Starts hwtop with these options, between spaces, at 120x40. A failure ends the program. */
struct stage *stage_open(const char *machine, const char *sim_settings, const char *options);
void stage_close(struct stage *stage);

/* Each of these ends by drawing. */
void stage_resize(struct stage *stage, int width, int height);
void stage_run(struct stage *stage, int frames); /* and to the end of a seek, or of the source */
void stage_input(struct stage *stage, struct input input);
void stage_press(struct stage *stage, int key);
void stage_type(struct stage *stage, const char *keys); /* "\n" is Enter, "\033" Esc */

/* These are UTF-8 without trailing spaces, and live as long as the stage. */
const char *stage_line(struct stage *stage, int y);
const char *stage_text(struct stage *stage);

/* Where this text first shows, with a key of PRESS_CLICK; or a key of 0. */
struct input stage_find(struct stage *stage, const char *text);
