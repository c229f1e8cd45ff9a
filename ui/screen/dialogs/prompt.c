/* One line of typing in place of the key bar: search, filter or user. It acts as it is typed. */
#include <pwd.h>
#include <string.h>

#include "screen/dialogs/dialogs.h"

#define KEYS_WIDTH 34

struct prompt {
    struct dialog dialog;
    enum request request;
    char *text; /* in the dashboard */
    size_t size;
    const char *problem; /* with what is typed; or NULL */
};

static bool find(struct dashboard *dashboard, size_t skipped)
{
    struct list *list = dashboard->view->tasks;

    if (!list_search(list, dashboard->search, list->cursor + skipped))
        return false;
    dashboard->focus = list;
    return true;
}

void prompt_find_next(struct dashboard *dashboard)
{
    if (!*dashboard->search)
        prompt_open(dashboard, REQUEST_SEARCH);
    else if (!find(dashboard, 1))
        dashboard_say(dashboard, "No task that ran lately matches '%s'.", dashboard->search);
}

/* Owners in a replay, and those known only by number, are not in this machine's list of users. */
static bool is_a_user(const struct dashboard *dashboard, const char *name)
{
    struct frame *frame;

    for (size_t age = 0; (frame = scrollback_frame(&dashboard->scrollback, age)); age++)
        for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD; kind++)
            array_each (row, &frame->rows[kind])
                if (strcmp((*row)->user, name) == 0)
                    return true;
    return dashboard->session->machine && getpwnam(name);
}

static void draw(struct dialog *dialog, struct dashboard *dashboard, struct area screen)
{
    const struct prompt *prompt = (struct prompt *)dialog;
    struct area line = area_clear(cut_bottom(&screen, 1), ROLE_STRIP);
    struct area keys = cut_right(&line, line.width >= 2 * KEYS_WIDTH ? KEYS_WIDTH : 0);

    cut_left(&line, 1);
    dialog_put_entry(&line, shortcuts[prompt->request].label, prompt->text);
    if (prompt->problem)
        put_format(&line, ROLE_WARNING, "  %s", prompt->problem);
    put_key(dashboard, &keys, PRESS_ENTER, "done");
    put_key(dashboard, &keys, PRESS_ESCAPE, "clear");
    if (prompt->request == REQUEST_SEARCH)
        put_key(dashboard, &keys, PRESS_DOWN, "next");
}

static bool press(struct dialog *dialog, struct dashboard *dashboard, int key)
{
    struct prompt *prompt = (struct prompt *)dialog;
    bool edited = key_edits(key == PRESS_ESCAPE ? CONTROL('U') : key, prompt->text, prompt->size);
    bool next = !edited && (key == PRESS_DOWN || request_of(key) == REQUEST_NEXT_MATCH);

    if (prompt->request == REQUEST_SEARCH && (edited || next))
        prompt->problem = *prompt->text && !find(dashboard, next) ? "no match" : NULL;
    if (prompt->request == REQUEST_USER) {
        prompt->problem =
            *prompt->text && !is_a_user(dashboard, prompt->text) ? "no such user" : NULL;
        if (prompt->problem && key == PRESS_ENTER)
            return true;
    }
    return key != PRESS_ENTER && key != PRESS_ESCAPE;
}

void prompt_open(struct dashboard *dashboard, enum request request)
{
    struct task_filter *filter = &dashboard->filter;
    struct prompt *prompt = xcalloc(1, sizeof *prompt);

    *prompt = (struct prompt){
        {.draw = draw, .press = press}, request, filter->text, sizeof filter->text, NULL};
    if (request == REQUEST_USER) {
        prompt->text = filter->user;
        prompt->size = sizeof filter->user;
    } else if (request == REQUEST_SEARCH) {
        prompt->text = memset(dashboard->search, 0, sizeof dashboard->search);
        prompt->size = sizeof dashboard->search;
    }
    if (!dashboard->view->below && !dashboard->view->ops->shows_tasks)
        dashboard_open_view(dashboard, &tasks_view);
    dashboard_show_dialog(dashboard, &prompt->dialog);
}
