/* The CPUs above the tasks, and the two views that give either the whole screen. */
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

static void refresh_overview(struct view *view, struct dashboard *dashboard)
{
    bool is_among_cpus = dashboard->focus == &dashboard->cores || !dashboard_has_tasks(dashboard);

    dashboard->focus = is_among_cpus ? &dashboard->cores : view->tasks;
}

static void draw_overview(struct view *view, struct dashboard *dashboard, struct area area,
                          enum framing framing)
{
    if (!dashboard_has_tasks(dashboard)) {
        cpu_panel_draw(dashboard, area, framing);
        return;
    }
    struct area most = area_part(area, 0, 0, area.width, area.height * 5 / 8);

    cpu_panel_draw(dashboard, cut_top(&area, cpu_panel_height(dashboard, most, framing)), framing);
    task_panel_draw(dashboard, view->tasks, area, framing);
}

static bool cross_panels(struct view *view, struct dashboard *dashboard, enum request request)
{
    return dashboard_cross(dashboard, request, &dashboard->cores, list_is_at_end(&dashboard->cores),
                           view->tasks);
}

const struct view_ops overview_view = {
    .name = "overview",
    .size = sizeof(struct view),
    .in_tab_cycle = true,
    .shows_cpus = true,
    .shows_tasks = true,
    .refresh = refresh_overview,
    .draw = draw_overview,
    .request = cross_panels,
};

static void refresh_cores(struct view *view, struct dashboard *dashboard)
{
    dashboard->focus = &dashboard->cores;
    if (!view->ops->is_offered(dashboard))
        dashboard_open_view(dashboard, &overview_view);
}

static void draw_cores(UNUSED struct view *view, struct dashboard *dashboard, struct area area,
                       enum framing framing)
{
    cpu_panel_draw(dashboard, area, framing);
}

const struct view_ops cores_view = {
    .name = "cores",
    .size = sizeof(struct view),
    .in_tab_cycle = true,
    .shows_cpus = true,
    .is_offered = dashboard_has_cpus,
    .refresh = refresh_cores,
    .draw = draw_cores,
};

static void refresh_tasks(struct view *view, struct dashboard *dashboard)
{
    dashboard->focus = view->tasks;
    if (!view->ops->is_offered(dashboard))
        dashboard_open_view(dashboard, &overview_view);
}

static void draw_tasks(struct view *view, struct dashboard *dashboard, struct area area,
                       enum framing framing)
{
    task_panel_draw(dashboard, view->tasks, area, framing);
}

const struct view_ops tasks_view = {
    .name = "tasks",
    .size = sizeof(struct view),
    .in_tab_cycle = true,
    .shows_tasks = true,
    .is_offered = dashboard_has_tasks,
    .refresh = refresh_tasks,
    .draw = draw_tasks,
};
