/* Pages to read: the keys and marks, and the verdict with the frame's notes in full. */
#include <limits.h>

#include "screen/dialogs/dialogs.h"

#define COLUMN_WIDTH 50
#define KEYS_WIDTH 13

struct reader {
    struct dialog dialog;
    const char *title;
    int (*write)(const struct dashboard *dashboard, struct area page); /* returns its lines */
    size_t last_top;
};

static void put_topic(struct area *page, const char *topic)
{
    cut_top(page, page->y > 0);
    put_wrapped(page, ROLE_HEADING, topic);
}

/* Writes the meaning on a new line, and returns the room before it. */
static struct area put_meaning(struct area *page, const char *meaning)
{
    struct area line = cut_top(page, 1), terms = cut_left(&line, KEYS_WIDTH);

    put(&line, ROLE_TEXT, meaning);
    return terms;
}

static void put_term(struct area *page, const char *term, const char *meaning)
{
    struct area terms = put_meaning(page, meaning);

    put(&terms, ROLE_ACCENT, term);
}

/* Several shortcuts share a line, with their main keys first. */
static void put_shortcuts(struct area *page, const struct shortcut *first, size_t count)
{
    if (!first->help)
        return;
    struct area terms = put_meaning(page, first->help);

    for (size_t k = 0; k < LENGTH(first->keys); k++)
        for (const struct shortcut *each = first; each < first + count; each++)
            if (each->keys[k])
                put_format(&terms, k ? ROLE_FAINT : ROLE_ACCENT, "%s ",
                           key_cap(each->keys[k]).text);
}

static void put_keys(struct area *page, enum request first, enum request end)
{
    for (enum request request = first; request < end; request++) {
        bool is_pair = request + 1 < end && !shortcuts[request + 1].help;

        if (shortcuts[request].topic)
            put_topic(page, shortcuts[request].topic);
        put_shortcuts(page, &shortcuts[request], is_pair ? 2 : 1);
    }
}

static void put_view_keys(struct area *page, const struct view_ops *ops)
{
    char topic[64];

    if (!ops->keys)
        return;
    snprintf(topic, sizeof topic, "The %s view", ops->name);
    put_topic(page, topic);
    for (const struct view_key *key = ops->keys; key->press; key++)
        put_shortcuts(page, &key->shortcut, 1);
}

static void put_marks(struct area *page)
{
    put_topic(page, "Marks");
    put_term(page, ESTIMATE_MARK, "an estimate; Enter has its coverage");
    put_term(page, "idle", "too little ran to tell");
    for (enum missing missing = MISSING_IDLE; missing <= MISSING_FEW_SAMPLES; missing++)
        put_term(page, missing_word(missing), missing_phrase(missing));
    put_term(page, "-", "not read: the task is new or gone");
    put_term(page, "×3", "three exited tasks of one name");
    put_term(page, "▲ ▼", "a change beyond the noise");
}

static void put_main_path(struct area *page)
{
    put_topic(page, "Why is it slow?");
    put_term(page, "Up Down", "pick a task");
    put_shortcuts(page, &shortcuts[REQUEST_SUGGESTED_PRESET], 1);
    for (size_t i = 0; i < LENGTH(views); i++)
        put_shortcuts(page, &views[i]->opener, 1);
    put_shortcuts(page, &shortcuts[REQUEST_BASELINE], 1);
}

static int write_help(UNUSED const struct dashboard *dashboard, struct area page)
{
    struct area left = cut_left(&page, page.width >= 2 * COLUMN_WIDTH ? COLUMN_WIDTH : 0);

    put_main_path(left.width ? &left : &page);
    put_keys(left.width ? &left : &page, REQUEST_UP, REQUEST_PAUSE);
    put_keys(&page, REQUEST_PAUSE, REQUEST_COUNT);
    for (size_t i = 0; i < LENGTH(views); i++)
        put_view_keys(&page, views[i]);
    put_marks(&page);
    return MAX(left.y, page.y);
}

static int write_notes(const struct dashboard *dashboard, struct area page)
{
    const struct verdict verdict = dashboard_verdict_on(dashboard, dashboard->view->subject.row);

    put_wrapped(&page, ROLE_TITLE, *verdict.text ? verdict.text : "Too little ran to judge.");
    put_wrapped(&page, ROLE_TEXT, verdict.advice);
    array_each (note, &dashboard_frame(dashboard)->notes) {
        cut_top(&page, 1);
        put_wrapped(&page, ROLE_WARNING, *note);
    }
    return page.y;
}

/* The page is written whole on a grid of its own, and the box shows a part of that. */
static void draw(struct dialog *dialog, struct dashboard *dashboard, struct area screen)
{
    struct reader *reader = (struct reader *)dialog;
    int width = MIN(2 * COLUMN_WIDTH, screen.width - 4);
    int height = reader->write(dashboard, (struct area){.width = width, .height = SHRT_MAX});
    struct dialog_box box = dialog_box_open(dashboard, screen, reader->title, width, height);
    struct grid grid = {.ascii = screen.grid->ascii};

    dialog->lines = box.panel.inside.height;
    reader->last_top = (size_t)(height - dialog->lines);
    dialog->top = MIN(dialog->top, reader->last_top);
    reader->write(dashboard, grid_reset(&grid, width, height));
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

static void open_reader(struct dashboard *dashboard, struct reader page)
{
    struct reader *reader = xcalloc(1, sizeof *reader);

    *reader = page;
    reader->dialog = (struct dialog){.draw = draw, .press = press};
    dashboard_show_dialog(dashboard, &reader->dialog);
}

void help_open(struct dashboard *dashboard)
{
    open_reader(dashboard, (struct reader){.title = "Help", .write = write_help});
}

void notes_open(struct dashboard *dashboard)
{
    open_reader(dashboard, (struct reader){.title = "Notes", .write = write_notes});
}
