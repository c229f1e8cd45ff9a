/* Pages to read: the keys and marks, and the verdict with the frame's notes in full. */
#include <limits.h>

#include "screen/dialogs/dialogs.h"

#define COLUMN_WIDTH 46
#define KEYS_WIDTH 9

struct reader {
    struct dialog dialog;
    const char *title;
    const struct dashboard *notes_of; /* NULL for the help */
    size_t last_top;
};

static void put_topic(struct area *page, const char *topic)
{
    cut_top(page, page->y > 0);
    put_wrapped(page, ROLE_HEADING, topic);
}

static void put_term(struct area *page, const char *term, const char *other, const char *meaning)
{
    struct area line = cut_top(page, 1), terms = cut_left(&line, KEYS_WIDTH);

    put_format(&terms, ROLE_ACCENT, "%s %s", term, other);
    put(&line, ROLE_TEXT, meaning);
}

static void put_shortcut(struct area *page, const struct shortcut *key)
{
    if (key->topic)
        put_topic(page, key->topic);
    if (key->help)
        put_term(page, key_cap(key->keys[0]).text, key_cap(key->keys[1]).text, key->help);
}

static void put_keys(struct area *page, enum request first, enum request end)
{
    for (enum request request = first; request < end; request++)
        put_shortcut(page, &shortcuts[request]);
}

static void put_view_keys(struct area *page, const struct view_ops *ops)
{
    char topic[64];

    if (!ops->keys)
        return;
    snprintf(topic, sizeof topic, "The %s view", ops->name);
    put_topic(page, topic);
    for (const struct view_key *key = ops->keys; key->press; key++)
        put_shortcut(page, &key->shortcut);
}

static void put_marks(struct area *page)
{
    put_topic(page, "Marks");
    put_term(page, ESTIMATE_MARK, "", "an estimate; Enter has its coverage");
    put_term(page, "idle", "", "too little ran to tell");
    for (enum missing missing = MISSING_IDLE; missing <= MISSING_FORBIDDEN; missing++)
        put_term(page, missing_word(missing), "", missing_phrase(missing));
    put_term(page, "-", "", "the task was out of sight or gone");
    put_term(page, "▲ ▼", "", "a change beyond the noise");
}

static void put_main_path(struct area *page)
{
    put_topic(page, "Why is it slow?");
    put_term(page, "Up Down", "", "pick a task");
    put_shortcut(page, &shortcuts[REQUEST_SUGGESTED_PRESET]);
    for (size_t i = 0; i < LENGTH(views); i++)
        put_shortcut(page, &views[i]->opener);
    put_term(page, "b", "", "then fix it, and see what changed");
}

static int write_help(struct area page)
{
    struct area left = cut_left(&page, page.width >= 2 * COLUMN_WIDTH ? COLUMN_WIDTH : 0);

    put_main_path(left.width ? &left : &page);
    put_keys(left.width ? &left : &page, 0, REQUEST_PAUSE);
    put_keys(&page, REQUEST_PAUSE, REQUEST_COUNT);
    for (size_t i = 0; i < LENGTH(views); i++)
        put_view_keys(&page, views[i]);
    put_marks(&page);
    return MAX(left.y, page.y);
}

static int write_notes(const struct dashboard *dashboard, struct area page)
{
    const struct verdict *verdict = &dashboard->verdict;

    put_wrapped(&page, ROLE_TITLE, *verdict->text ? verdict->text : "Too little ran to judge.");
    if (*verdict->advice)
        put_wrapped(&page, ROLE_TEXT, verdict->advice);
    array_each (note, &dashboard_frame(dashboard)->notes) {
        cut_top(&page, 1);
        put_wrapped(&page, ROLE_WARNING, *note);
    }
    return page.y;
}

/* Returns the lines that it took. */
static int write_page(const struct reader *reader, struct area page)
{
    return reader->notes_of ? write_notes(reader->notes_of, page) : write_help(page);
}

/* The page is written whole on a grid of its own, and the box shows a part of that. */
static void draw(struct dialog *dialog, struct dashboard *dashboard, struct area screen)
{
    struct reader *reader = (struct reader *)dialog;
    int width = MIN(2 * COLUMN_WIDTH, screen.width - 4);
    int height = write_page(reader, (struct area){.width = width, .height = SHRT_MAX});
    struct dialog_box box = dialog_box_open(dashboard, screen, reader->title, width, height);
    struct grid grid = {.ascii = screen.grid->ascii};

    dialog->lines = box.panel.inside.height;
    reader->last_top = (size_t)(height - dialog->lines);
    dialog->top = MIN(dialog->top, reader->last_top);
    write_page(reader, grid_reset(&grid, width, height));
    area_copy(box.panel.inside, &grid, (int)dialog->top);
    grid_free(&grid);
    put_key(dashboard, &box.keys, PRESS_ESCAPE, "close");
    if (dialog->top < reader->last_top)
        put_key(dashboard, &box.keys, PRESS_PAGE_DOWN, "more");
}

/* Any key that does not scroll closes it. */
static bool press(struct dialog *dialog, UNUSED struct dashboard *dashboard, int key)
{
    return request_moves(request_of(key), &dialog->top, ((struct reader *)dialog)->last_top + 1,
                         dialog->lines);
}

static void open_page(struct dashboard *dashboard, const char *title, bool of_notes)
{
    struct reader *reader = xcalloc(1, sizeof *reader);

    *reader =
        (struct reader){{.draw = draw, .press = press}, title, of_notes ? dashboard : NULL, 0};
    dashboard_show_dialog(dashboard, &reader->dialog);
}

void help_open(struct dashboard *dashboard)
{
    open_page(dashboard, "Help", false);
}

void notes_open(struct dashboard *dashboard)
{
    open_page(dashboard, "Notes", true);
}
