/* A scrolling table of processes, threads or cgroups. */
#include "screen/widgets/widgets.h"

static void remark_on_filter(struct panel *panel, const struct task_filter *filter)
{
    if (*filter->text)
        panel_remark(panel, ROLE_WARNING, "filter: %s", filter->text);
    if (*filter->user)
        panel_remark(panel, ROLE_WARNING, "user: %s", filter->user);
    if (!filter->kernel_threads)
        panel_remark(panel, ROLE_FAINT, "no kernel threads");
}

void tasks_draw(struct dashboard *dashboard, struct roster *roster, struct area area,
                enum framing framing)
{
    static const char *const titles[] = {"Processes", "Threads", "Cgroups"};
    struct panel panel = panel_open(area, framing, titles[roster->kind - ROW_PROCESS]);
    struct area *inside = &panel.inside;
    struct table table;

    table_open(&table, dashboard, roster, inside->width);
    panel_remark(&panel, ROLE_FAINT, "%zu active", roster->entries.count);
    if (roster == &dashboard->tasks)
        remark_on_filter(&panel, &dashboard->filter);
    table_remark_on_hidden(&table, &panel);
    if (roster == &dashboard->tasks &&
        (dashboard->settings.view == VIEW_TASKS || dashboard_plan(dashboard)->user_only))
        table_put_legend(&table, &panel);
    table_draw_heading(&table, cut_top(inside, 1));

    roster->lines = inside->height;
    roster->top = layout_scroll(roster->top, roster->cursor, roster->entries.count, roster->lines);
    for (size_t i = roster->top; i < roster->entries.count && inside->height > 0; i++)
        table_draw_row(&table, i, cut_top(inside, 1));
    if (!roster->entries.count)
        put(inside, ROLE_FAINT, "None has run lately.");
    table_close(&table);
}
