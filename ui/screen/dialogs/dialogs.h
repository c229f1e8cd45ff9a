/*
 * What opens on top of a view and takes all keys until it closes. The controls call these
 * functions. Only one dialog is open at a time, and the dashboard owns it.
 */
#pragma once

#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

void picker_open(struct dashboard *dashboard);
void browser_open(struct dashboard *dashboard);
void help_open(struct dashboard *dashboard);
void notes_open(struct dashboard *dashboard);

/* For REQUEST_SEARCH, REQUEST_FILTER or REQUEST_USER. */
void prompt_open(struct dashboard *dashboard, enum request request);
void prompt_find_next(struct dashboard *dashboard);

/* Shared by the dialogs */

struct dialog_box {
    struct panel panel;
    struct area keys; /* the key bar, cleared */
};

/* A box with this much room inside, as far as the screen allows. A click outside it is Esc. */
struct dialog_box dialog_box_open(struct dashboard *dashboard, struct area screen,
                                  const char *title, int width, int height);

/* Draws what shows of the open dialog's list. A second click on an item presses this key. */
void dialog_draw_list(struct dashboard *dashboard, struct area area, size_t count, int key,
                      void (*draw_item)(const struct dashboard *, size_t index, struct area line));

/* "Label: text" and a caret. The end of a long text stays in sight. */
void dialog_put_entry(struct area *line, const char *label, const char *text);
