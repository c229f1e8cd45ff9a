/* The whole screen: header, notes, the view, the timeline, the keys, and any dialog on top. */
#include "screen/page.h"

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

static void report_visible_tasks(const struct dashboard *dashboard)
{
    const struct entry *subject = &dashboard->view->subject;
    const struct list *list = dashboard->view->tasks;
    size_t end = MIN(list->top + (size_t)list->lines, list->entries.count);
    pid_t ids[FOCUS_MOST_TASKS];
    struct focus focus = {.ids = ids};

    if (subject->row && subject->row->pid > 0) {
        focus.opened = subject->row->pid;
        ids[focus.count++] = subject->row->number;
    }
    for (size_t i = list->top; i < end && focus.count < LENGTH(ids); i++)
        if (list->entries.at[i].row->pid > 0)
            ids[focus.count++] = list->entries.at[i].row->number;
    source_set_focus(dashboard->session->source, &focus);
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
