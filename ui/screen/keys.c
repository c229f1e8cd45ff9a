#include "screen/keys.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "hwtop/memory.h"

#define F(number) (PRESS_F0 + (number))

const struct shortcut shortcuts[REQUEST_COUNT] = {
    [REQUEST_SUGGESTED_PRESET] = {{'m'}, "cause", "find the cause", NULL},
    [REQUEST_BASELINE] = {{'b'}, "compare", "compare with now, to see a fix", NULL},

    [REQUEST_UP] = {{PRESS_UP, 'k'}, "pick", "move up or down", "Moving"},
    [REQUEST_DOWN] = {{PRESS_DOWN, 'j'}, NULL, NULL, NULL},
    [REQUEST_LEFT] = {{'h'}, NULL, "move across; so do Left and Right", NULL},
    [REQUEST_RIGHT] = {{'l'}, NULL, NULL, NULL},
    [REQUEST_PAGE_UP] = {{PRESS_PAGE_UP}, NULL, "move by a page", NULL},
    [REQUEST_PAGE_DOWN] = {{PRESS_PAGE_DOWN}, NULL, NULL, NULL},
    [REQUEST_FIRST] = {{PRESS_HOME}, NULL, "the first or the last row", NULL},
    [REQUEST_LAST] = {{PRESS_END}, NULL, NULL, NULL},
    [REQUEST_NEXT_VIEW] = {{PRESS_TAB}, "view", "overview, cores, tasks, history", NULL},
    [REQUEST_PREVIOUS_VIEW] = {{PRESS_BACK_TAB}, NULL, NULL, NULL},
    [REQUEST_DETAILS] = {{PRESS_ENTER}, "details", "details of the row", NULL},
    [REQUEST_BACK] = {{PRESS_ESCAPE}, "back", "back, or clear the filters", NULL},

    [REQUEST_PRESETS] = {{'p', F(2)}, "preset", "pick a preset", "Counting"},
    [REQUEST_PREVIOUS_PRESET] = {{'['}, NULL, "the previous or the next preset", NULL},
    [REQUEST_NEXT_PRESET] = {{']'}, NULL, NULL, NULL},
    [REQUEST_EVENTS] = {{'e'}, "events", "browse and add events", NULL},

    [REQUEST_GROUPING] = {{'g'}, "group", "group CPUs by core, L3, node, ...", "Rows"},
    [REQUEST_THREADS] = {{'H'}, "threads", "threads or processes", NULL},
    [REQUEST_KERNEL_THREADS] = {{'K'}, NULL, "hide or show kernel threads", NULL},
    [REQUEST_CGROUPS] = {{'c'}, NULL, "cgroups or processes", NULL},
    [REQUEST_NAMES] = {{'N'}, "names", "one row for each name", NULL},
    [REQUEST_TREE] = {{'t', F(5)}, "tree", "process tree; Left, Right fold it", NULL},
    [REQUEST_PREVIOUS_COLUMN] = {{'<'}, NULL, "sort by another column", NULL},
    [REQUEST_NEXT_COLUMN] = {{'>', F(6)}, "sort", NULL, NULL},
    [REQUEST_INVERT] = {{'I'}, NULL, "invert the order", NULL},
    [REQUEST_SEARCH] = {{'/'}, "search", "search the tasks", NULL},
    [REQUEST_NEXT_MATCH] = {{'n', F(3)}, NULL, "the next match", NULL},
    [REQUEST_FILTER] = {{'\\', F(4)}, "filter", "filter the tasks", NULL},
    [REQUEST_USER] = {{'u'}, "user", "one user's tasks", NULL},

    [REQUEST_PAUSE] = {{'Z', ' '}, "pause", "freeze the view, or resume", "Time"},
    [REQUEST_EARLIER] = {{PRESS_LEFT}, "earlier", "step through time, while paused", NULL},
    [REQUEST_LATER] = {{PRESS_RIGHT}, "later", NULL, NULL},
    [REQUEST_JUMP_BACK] = {{'{'}, "rewind", "jump by a tenth of the timeline", NULL},
    [REQUEST_JUMP_AHEAD] = {{'}'}, "skip", NULL, NULL},
    [REQUEST_MORE] = {{'+', '='}, "faster", "the interval, or a replay's speed", NULL},
    [REQUEST_LESS] = {{'-'}, "slower", NULL, NULL},

    [REQUEST_NOTES] = {{'i'}, "notes", "the verdict and notes in full", "Other"},
    [REQUEST_THEME] = {{'T'}, "theme", "the next theme", NULL},
    [REQUEST_SAVE] = {{'W'}, NULL, "save the settings", NULL},
    [REQUEST_HELP] = {{'?', F(1)}, "help", "this help", NULL},
    [REQUEST_QUIT] = {{'q', F(10)}, "quit", "quit", NULL},
};

bool shortcut_has(const struct shortcut *shortcut, int key)
{
    return key && (shortcut->keys[0] == key || shortcut->keys[1] == key);
}

enum request request_of(int key)
{
    for (enum request request = 0; request < REQUEST_COUNT; request++)
        if (shortcut_has(&shortcuts[request], key))
            return request;
    return REQUEST_COUNT;
}

struct key_cap key_cap(int key)
{
    static const struct {
        int key;
        struct key_cap name;
    } names[] = {
        {' ', {"Space"}},
        {PRESS_TAB, {"Tab"}},
        {PRESS_ENTER, {"Enter"}},
        {PRESS_ESCAPE, {"Esc"}},
        {PRESS_UP, {"Up"}},
        {PRESS_DOWN, {"Down"}},
        {PRESS_LEFT, {"Left"}},
        {PRESS_RIGHT, {"Right"}},
        {PRESS_PAGE_UP, {"PgUp"}},
        {PRESS_PAGE_DOWN, {"PgDn"}},
        {PRESS_HOME, {"Home"}},
        {PRESS_END, {"End"}},
        {PRESS_BACK_TAB, {"S-Tab"}},
    };
    struct key_cap name = {{(char)key}};

    for (size_t i = 0; i < LENGTH(names); i++)
        if (names[i].key == key)
            return names[i].name;
    if (key > PRESS_F0)
        snprintf(name.text, sizeof name.text, "F%d", key - PRESS_F0);
    return name;
}

bool request_moves(enum request request, size_t *cursor, size_t count, int page)
{
    size_t last = count ? count - 1 : 0, leap = (size_t)MAX(page, 1);

    switch (request) {
    case REQUEST_UP: *cursor -= MIN(*cursor, 1); return true;
    case REQUEST_DOWN: *cursor = MIN(*cursor + 1, last); return true;
    case REQUEST_PAGE_UP: *cursor -= MIN(*cursor, leap); return true;
    case REQUEST_PAGE_DOWN: *cursor = MIN(*cursor + leap, last); return true;
    case REQUEST_FIRST: *cursor = 0; return true;
    case REQUEST_LAST: *cursor = last; return true;
    default: return false;
    }
}

bool key_edits(int key, char *text, size_t size)
{
    size_t length = strlen(text);

    if (key == CONTROL('U')) {
        length = 0;
    } else if (key == PRESS_BACKSPACE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key < PRESS_UP) {
        char bytes[MB_LEN_MAX];
        size_t more = wcrtomb(bytes, (wchar_t)key, &(mbstate_t){0});

        if (more < size - length) {
            memcpy(text + length, bytes, more);
            length += more;
        }
    } else {
        return false;
    }
    text[length] = '\0';
    return true;
}
