/*
 * The requests that are common to all views, and the keys that make them. One table feeds the
 * controls, the key bar, the help and a check of the manual. Keys that only one view has are in its
 * view_ops.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONTROL(letter) ((letter)&0x1f)

/* A key is a Unicode character, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_F0, /* F1 is PRESS_F0 + 1 */
};

struct input {
    int key;
    int x, y; /* of the mouse */
};

enum request {
    REQUEST_SUGGESTED_PRESET,
    REQUEST_BASELINE,
    REQUEST_UP,
    REQUEST_DOWN,
    REQUEST_LEFT,
    REQUEST_RIGHT,
    REQUEST_PAGE_UP,
    REQUEST_PAGE_DOWN,
    REQUEST_FIRST,
    REQUEST_LAST,
    REQUEST_NEXT_VIEW,
    REQUEST_PREVIOUS_VIEW,
    REQUEST_DETAILS,
    REQUEST_BACK,
    REQUEST_PRESETS,
    REQUEST_PREVIOUS_PRESET,
    REQUEST_NEXT_PRESET,
    REQUEST_EVENTS,
    REQUEST_GROUPING,
    REQUEST_THREADS,
    REQUEST_KERNEL_THREADS,
    REQUEST_CGROUPS,
    REQUEST_NAMES,
    REQUEST_TREE,
    REQUEST_PREVIOUS_COLUMN,
    REQUEST_NEXT_COLUMN,
    REQUEST_INVERT,
    REQUEST_SEARCH,
    REQUEST_NEXT_MATCH,
    REQUEST_FILTER,
    REQUEST_USER,
    REQUEST_PAUSE,
    REQUEST_EARLIER,
    REQUEST_LATER,
    REQUEST_JUMP_BACK,
    REQUEST_JUMP_AHEAD,
    REQUEST_MORE,
    REQUEST_LESS,
    REQUEST_NOTES,
    REQUEST_THEME,
    REQUEST_SAVE,
    REQUEST_HELP,
    REQUEST_QUIT,
    REQUEST_COUNT,
};

struct shortcut {
    int keys[2];       /* the second may be 0 */
    const char *label; /* for the key bar; NULL if it is never there */
    const char *help;  /* NULL for the second of a pair, which the first describes */
    const char *topic; /* set on the first of each group */
};

extern const struct shortcut shortcuts[REQUEST_COUNT];

bool shortcut_has(const struct shortcut *shortcut, int key);

/* REQUEST_COUNT for a key that means nothing. */
enum request request_of(int key);

struct key_cap {
    char text[16];
};

struct key_cap key_cap(int key); /* "q", "Enter", "F10" */

/* Moves a cursor through a list if the request is a vertical move, and says whether it was. */
bool request_moves(enum request request, size_t *cursor, size_t count, int page);

/* Applies a character, Backspace or Ctrl-U to UTF-8 text. Returns false for any other key. */
bool key_edits(int key, char *text, size_t size);
