/* The whole screen: header, notes, the view, the timeline, the keys, and any dialog on top. */
#include "screen/page.h"

#include <string.h>

#include "screen/model/playback.h"

#define NOTE_INDENT 3
#define MESSAGE_MOST_LINES 4
#define FOCUS_MOST_TASKS 256

static int note_lines(const struct frame *frame, int width)
{
    int lines = 0;

    for (size_t i = 0; frame && i < frame->notes.count; i++)
        lines += text_lines(frame->notes.at[i], width - NOTE_INDENT - 1);
    return lines;
}

static void draw_notes(const struct frame *frame, struct area area)
{
    cut_right(&area, 1);
    array_each (note, &frame->notes)
        put_item(&area, ROLE_WARNING, " ! ", ROLE_WARNING, *note);
}

static void draw_notice(struct area area, const char *text)
{
    int width = MIN(text_columns(text), area.width);

    area = area_centered(area, width, text_lines(text, width));
    put_wrapped(&area, ROLE_FAINT, text);
}

static void draw_message(const struct dashboard *dashboard, struct area screen)
{
    const char *text = dashboard->message.message;
    int lines = MIN(text_lines(text, screen.width - 2), MESSAGE_MOST_LINES);
    struct area area = area_clear(cut_bottom(&screen, lines), ROLE_STRIP);

    area = area_part(area, 1, 0, area.width - 2, lines);
    put_wrapped(&area, dashboard->message_is_warning ? ROLE_WARNING : ROLE_TEXT, text);
}

static void draw_page(struct dashboard *dashboard, const struct page *page)
{
    const struct frame *frame = dashboard_frame(dashboard);

    header_draw(dashboard, page->header);
    footer_draw_keys(dashboard, page->keys);
    if (!frame) {
        draw_notice(page->body, dashboard->playback.ended ? "Nothing was counted."
                                                          : "Waiting for the first frame…");
        return;
    }
    header_draw_verdict(dashboard, page->verdict);
    draw_notes(frame, page->notes);
    dashboard->view->ops->draw(dashboard->view, dashboard, page->body, page->framing);
    footer_draw_timeline(dashboard, page->timeline);
}

/* A row of names is made of processes, so those are what must be looked up. */
static void add_to_focus(intset *ids, const struct entry *entry)
{
    if (entry->row->pid > 0)
        intset_add(ids, entry->row->number);
    if (entry->row->kind != ROW_NAME)
        return;
    array_each (process, frame_rows(entry->frame, ROW_PROCESS))
        if (ids->count < FOCUS_MOST_TASKS && strcmp((*process)->name, entry->row->id) == 0)
            intset_add(ids, (*process)->pid);
}

static void report_visible_tasks(const struct dashboard *dashboard)
{
    const struct entry *subject = &dashboard->view->subject;
    const struct list *list = dashboard->view->tasks;
    size_t end = MIN(list->top + (size_t)list->lines, list->entries.count);
    intset ids = {0};

    if (subject->row)
        add_to_focus(&ids, subject);
    for (size_t i = list->top; i < end; i++)
        add_to_focus(&ids, &list->entries.at[i]);
    source_set_focus(dashboard->session->source,
                     &(struct focus){ids.at, ids.count, subject->row ? subject->row->pid : 0});
    array_free(&ids);
}

void dashboard_draw(struct dashboard *dashboard, struct area screen)
{
    bool has_timeline = dashboard->playback.paused || playback_can_seek(dashboard);
    struct page page;

    dashboard->hotspots.count = 0;
    if (!layout_page(&page, screen, note_lines(dashboard_frame(dashboard), screen.width),
                     has_timeline)) {
        draw_notice(screen, "hwtop needs 40x10");
        return;
    }
    draw_page(dashboard, &page);
    report_visible_tasks(dashboard);
    if (dashboard->dialog) {
        dashboard->hotspots.count = 0;
        dashboard->dialog->draw(dashboard->dialog, dashboard, screen);
    }
    draw_message(dashboard, screen);
}
