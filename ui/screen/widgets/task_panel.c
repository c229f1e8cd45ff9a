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

static size_t count_active(const struct list *list)
{
    size_t count = 0;

    array_each (entry, &list->entries)
        count += entry->row->kind != ROW_ANCESTOR;
    return count;
}

void task_panel_draw(struct dashboard *dashboard, struct list *list, struct area area,
                     enum framing framing)
{
    static const char *const titles[] = {[ROW_PROCESS] = "Processes",
                                         [ROW_THREAD] = "Threads",
                                         [ROW_CGROUP] = "Cgroups",
                                         [ROW_NAME] = "Names"};
    struct panel panel =
        panel_open(area, framing, list_shows_tree(list) ? "Process tree" : titles[list->kind]);
    struct area *inside = &panel.inside;
    bool is_filtered =
        list == &dashboard->tasks && (*dashboard->filter.text || *dashboard->filter.user);
    struct table table;

    table_open(&table, dashboard, list, inside->width);
    panel_remark(&panel, ROLE_FAINT, "%zu active", count_active(list));
    if (list_shows_tree(list))
        panel_remark(&panel, ROLE_FAINT, "← → fold");
    if (list == &dashboard->tasks)
        remark_on_filter(&panel, &dashboard->filter);
    table_remark_on_hidden(&table, &panel);
    if (list == &dashboard->tasks &&
        (!dashboard->view->ops->shows_cpus || dashboard_plan(dashboard)->user_only))
        table_put_legend(&table, &panel);
    struct area heading = cut_top(inside, 1);

    list->lines = inside->height;
    list->top = layout_scroll(list->top, list->cursor, list->entries.count, list->lines);
    table_find_estimates(&table, list->top, list->top + (size_t)list->lines);
    table_draw_heading(&table, heading);
    for (size_t i = list->top; i < list->entries.count && inside->height > 0; i++)
        table_draw_row(&table, i, cut_top(inside, 1));
    if (!list->entries.count)
        put(inside, ROLE_FAINT,
            is_filtered ? "None that ran lately matches; Esc clears the filter."
                        : "None has run lately.");
    table_close(&table);
}
