/* The top-down tree of one row: what the drill counts now, and what it saw of other branches. */
#include <stdio.h>
#include <string.h>

#include "screen/views/functions.h"
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

#define LABEL_WIDTH 31
#define NUMBER_WIDTH 7
#define SHARE_WIDTH 14
#define REMARK_WIDTH 12
#define NAME_WIDTH 30
#define BAR_MOST_WIDTH 30
#define SIDE_BY_SIDE_WIDTH 140
#define ADVICE_LINES 4
#define CHART_LEAST_HEIGHT 8
#define PAGE_LINES 8

/* The latest that is known of a node. Its column is NULL if it was never counted. */
struct reading {
    struct path_step step;
    const struct frame *frame;
    const struct row *row;
    bool is_flagged, is_on_path;
};

struct line {
    const struct topdown_node *node;
    unsigned continuing; /* 1 << level, where a later sibling follows on the way down to it */
};

struct topdown {
    struct view view;
    struct topdown_tree tree;
    int core_type;
    const struct topdown_node *chosen; /* NULL while the cursor follows the end of the path */
    size_t cursor, top;

    /* As of the frame on show. */
    struct dashboard *dashboard;
    struct frame *frame;
    const struct row *known;  /* the row, as it was last seen */
    struct reading *readings; /* one for each of the tree's nodes */
    ARRAY(struct line) lines;
};

static struct reading *reading_of(const struct topdown *topdown, const struct topdown_node *node)
{
    return &topdown->readings[node - topdown->tree.nodes.at];
}

static const struct topdown_node *node_at_cursor(const struct topdown *topdown)
{
    return topdown->lines.count ? topdown->lines.at[topdown->cursor].node : NULL;
}

static struct drill *live_drill(const struct topdown *topdown)
{
    const struct session *session = topdown->dashboard->session;

    return session->is_drilling ? session->drill : NULL;
}

/* Readings */

static void read_frame(struct topdown *topdown, struct frame *frame, const struct row *row)
{
    array_each (node, &topdown->tree.nodes) {
        struct reading *reading = reading_of(topdown, node);

        if (reading->step.column && !reading->step.value.missing)
            continue;
        struct path_step step = path_step_named(frame, row, node->name);
        if (step.column && (!step.value.missing || !reading->step.column))
            *reading =
                (struct reading){step, frame, row, path_step_is_flagged(frame, row, step), false};
    }
}

/* Of each earlier plan, only the last frame in which the row ran can hold anything new. */
static void take_readings(struct topdown *topdown)
{
    const struct plan *seen = NULL;
    struct frame *frame;

    free(topdown->readings);
    topdown->readings = xcalloc(topdown->tree.nodes.count + 1, sizeof *topdown->readings);
    for (size_t before = 0; (frame = scrollback_frame(&topdown->dashboard->scrollback, before));
         before++) {
        const struct row *row = frame->plan == seen ? NULL : row_in_frame(topdown->known, frame);

        if (row && !verdict_ran_too_little(frame, row) &&
            row_topdown_type(frame, row) == topdown->core_type) {
            read_frame(topdown, frame, row);
            seen = frame->plan;
        }
    }
}

/* Returns the end of the path, or NULL. */
static const struct topdown_node *mark_path(struct topdown *topdown)
{
    const struct row *row = row_in_frame(topdown->known, topdown->frame);
    const struct topdown_node *end = NULL;

    if (!row || verdict_ran_too_little(topdown->frame, row))
        return NULL;
    const struct path path = path_of(topdown->frame, row);
    for (int i = 0; i < path.length; i++)
        if ((end = topdown_find(&topdown->tree, path.steps[i].node->name)))
            reading_of(topdown, end)->is_on_path = true;
    return end;
}

/* Lines */

static double rank_of(const struct topdown *topdown, const struct topdown_node *node)
{
    const struct path_step *step = &reading_of(topdown, node)->step;

    return step->column && !step->value.missing ? step->value.number : -1;
}

/* Shares of different things are not ranked against each other where they are only evidence. */
static int by_rank(const void *left, const void *right, void *topdown)
{
    const struct topdown_node *a = *(const struct topdown_node *const *)left,
                              *b = *(const struct topdown_node *const *)right;
    double difference = rank_of(topdown, b) - rank_of(topdown, a);

    if (a->is_evidence && b->is_evidence && strcmp(a->share_of, b->share_of) != 0)
        return strcmp(b->share_of, a->share_of);
    return difference != 0 ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

/* A capture may hold a deep node without its ancestors, which are then opened to show it. */
static bool is_open(const struct topdown *topdown, const char *name)
{
    const struct drill *drill = live_drill(topdown);

    array_each (node, &topdown->tree.nodes) {
        const struct reading *reading = reading_of(topdown, node);

        if (strcmp(node->parent, name) != 0)
            continue;
        if (reading->step.column && (column_is_listed(reading->step.column) || reading->is_on_path))
            return true;
        if (!node->is_leaf && is_open(topdown, node->name))
            return true;
    }
    return drill && strcmp(drill_open_node(drill, topdown->core_type), name) == 0;
}

static void list_children(struct topdown *topdown, const char *parent, unsigned continuing)
{
    ARRAY(const struct topdown_node *) children = {0};

    array_each (node, &topdown->tree.nodes)
        if (strcmp(node->parent, parent) == 0)
            *array_push(&children) = node;
    if (children.count)
        qsort_r(children.at, children.count, sizeof *children.at, by_rank, topdown);
    for (size_t i = 0; i < children.count; i++) {
        const struct topdown_node *node = children.at[i];
        unsigned own = continuing | (i + 1 < children.count ? 1U << node->level : 0);

        *array_push(&topdown->lines) = (struct line){node, own};
        if (is_open(topdown, node->name))
            list_children(topdown, node->name, own);
    }
    array_free(&children);
}

/* A hybrid's total has no top-down, so the core type that the verdict is about stands in. */
static const struct row *row_to_show(const struct topdown *topdown)
{
    const struct row *subject = topdown->view.subject.row;

    return subject->cpus && subject->core_type == ANY_CORE_TYPE &&
                   topdown->frame->plan->machine->core_type_count > 1
               ? verdict_main_row(topdown->frame)
               : subject;
}

static void refresh(struct view *view, struct dashboard *dashboard)
{
    struct topdown *topdown = (struct topdown *)view;
    bool is_new = !topdown->dashboard;

    topdown->dashboard = dashboard;
    topdown->frame = dashboard_frame(dashboard);
    topdown->known = row_to_show(topdown);
    const struct row *row = row_in_frame(topdown->known, topdown->frame);
    int type = row ? row_topdown_type(topdown->frame, row) : topdown->core_type;

    if (is_new || type != topdown->core_type) {
        topdown_free(&topdown->tree);
        topdown->tree =
            catalog_topdown(dashboard->session->catalog, topdown->frame->plan->machine, type);
        topdown->core_type = type;
        topdown->chosen = NULL;
        topdown->lines.count = 0;
    }
    take_readings(topdown);
    const struct topdown_node *end = mark_path(topdown);
    /* A frame without a path leaves the cursor on its node, wherever the new order puts that. */
    const struct topdown_node *wanted = topdown->chosen ? topdown->chosen
                                        : end           ? end
                                                        : node_at_cursor(topdown);
    topdown->lines.count = 0;
    list_children(topdown, "", 0);
    topdown->cursor = MIN(topdown->cursor, MAX(topdown->lines.count, 1) - 1);
    for (size_t i = 0; i < topdown->lines.count; i++)
        if (topdown->lines.at[i].node == wanted)
            topdown->cursor = i;
    if (is_new && dashboard->session->machine && !dashboard->session->is_drilling)
        dashboard_select_preset(dashboard, DRILL_PRESET);
}

/* Drawing */

static void click_line(struct dashboard *dashboard, const struct hotspot *spot)
{
    struct topdown *topdown = (struct topdown *)dashboard->view;

    topdown->cursor = spot->index;
    topdown->chosen = topdown->lines.at[spot->index].node;
}

static void draw_label(const struct topdown *topdown, const struct line *line, enum role ink,
                       struct area area)
{
    const struct topdown_node *node = line->node;

    put(&area, ROLE_WARNING, reading_of(topdown, node)->is_on_path ? "▶ " : "  ");
    for (int level = 2; level <= node->level; level++) {
        bool continues = line->continuing & 1U << level;

        put(&area, ROLE_BORDER,
            level == node->level ? (continues ? "├ " : "└ ") : (continues ? "│ " : "  "));
    }
    put(&area, ink, node->label);
    if (!node->is_leaf && !is_open(topdown, node->name))
        put(&area, ROLE_FAINT, " +");
}

static void draw_remark(const struct topdown *topdown, const struct topdown_node *node,
                        struct area area)
{
    const struct reading *reading = reading_of(topdown, node);
    double threshold = reading->step.column->bindings[topdown->core_type].threshold;

    if (reading->frame != topdown->frame)
        put_format(&area, ROLE_FAINT, "%s ago",
                   duration_text(topdown->frame->time - reading->frame->time).text);
    else if (node->is_evidence)
        put(&area, ROLE_FAINT, "evidence");
    else if (reading->is_flagged && reading->step.value.number > threshold)
        put_format(&area, reading->is_on_path ? ROLE_WARNING : ROLE_TEXT, "over %g%%", threshold);
}

/* If all are estimates, the title says so once, in place of a mark on each line. */
static bool all_are_estimates(const struct topdown *topdown)
{
    size_t measured = 0, estimated = 0;

    array_each (line, &topdown->lines) {
        const struct path_step *step = &reading_of(topdown, line->node)->step;

        measured += step->column && !step->value.missing;
        estimated += step->column && !step->value.missing && step->value.estimated;
    }
    return measured && estimated == measured;
}

static void draw_line(const struct topdown *topdown, const struct line *line, bool marks_estimate,
                      struct area area)
{
    const struct reading *reading = reading_of(topdown, line->node);
    const struct baseline *baseline = dashboard_baseline(topdown->dashboard);
    struct value value = reading->step.value;
    bool is_current = reading->frame == topdown->frame;
    enum role ink = !is_current ? ROLE_FAINT : reading->is_on_path ? ROLE_WARNING : ROLE_TEXT;

    draw_label(topdown, line, ink, cut_left(&area, MIN(LABEL_WIDTH, area.width / 2)));
    struct area number = cut_left(&area, NUMBER_WIDTH);
    if (!reading->step.column)
        return;
    if (value.missing) {
        number_put(&number, reading->step.column, value);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%s%.1f%%", marks_estimate && value.estimated ? ESTIMATE_MARK : "",
             value.number);
    put_right(&number, ink, text);
    if (baseline) {
        struct area change = cut_left(&area, CHANGE_WIDTH);

        if (is_current)
            number_put_change(
                &change, reading->step.column,
                baseline_compare(baseline, topdown->frame, reading->row, reading->step.column));
    }
    cut_left(&area, 1);
    struct area share = cut_left(&area, SHARE_WIDTH);
    put(&share, ROLE_FAINT, node_share_phrase(line->node));
    if (area.width >= BAR_MOST_WIDTH + NAME_WIDTH) {
        struct area name = cut_right(&area, NAME_WIDTH);

        put(&name, ROLE_FAINT, line->node->name);
    }
    meter_bar(cut_left(&area, MIN(area.width - REMARK_WIDTH - 1, BAR_MOST_WIDTH)),
              !is_current           ? ROLE_FAINT
              : reading->is_on_path ? ROLE_WARNING
                                    : ROLE_BAR,
              value.number / 100);
    cut_left(&area, 1);
    draw_remark(topdown, line->node, area);
}

static void draw_without_tree(const struct topdown *topdown, struct area area)
{
    const struct row *row = row_in_frame(topdown->known, topdown->frame);
    const struct verdict verdict = row ? verdict_of_row(topdown->frame, row) : (struct verdict){0};

    put_wrapped(&area, ROLE_TEXT, "The vendor publishes no top-down tree for this CPU.");
    cut_top(&area, 1);
    put_wrapped(&area, ROLE_WARNING, verdict.text);
    put_wrapped(&area, ROLE_TEXT, verdict.advice);
}

static void draw_tree(struct topdown *topdown, struct area area, enum framing framing)
{
    const struct machine *machine = topdown->frame->plan->machine;
    const struct drill *drill = live_drill(topdown);
    char *title = xasprintf("Top-down of %s", row_title(topdown->frame, topdown->known).text);
    struct panel panel = panel_open(area, framing, title);
    bool marks_once = all_are_estimates(topdown);

    free(title);
    if (marks_once)
        panel_remark(&panel, ROLE_TEXT, ESTIMATE_MARK " estimates");
    if (machine->core_type_count > 1 && topdown->known->core_type == ANY_CORE_TYPE)
        panel_remark(&panel, ROLE_TEXT, "on core type %s",
                     machine->core_types[topdown->core_type].label);
    if (drill && drill_is_pinned(drill, topdown->core_type))
        panel_remark(&panel, ROLE_WARNING, "pinned");
    else if (drill && topdown->lines.count)
        panel_remark(&panel, ROLE_FAINT, "following the largest share");
    if (!topdown->lines.count)
        draw_without_tree(topdown, panel.inside);
    topdown->top =
        layout_scroll(topdown->top, topdown->cursor, topdown->lines.count, panel.inside.height);
    for (size_t i = topdown->top; i < topdown->lines.count && panel.inside.height > 0; i++) {
        struct area line = cut_top(&panel.inside, 1);

        if (i == topdown->cursor)
            line = area_clear(line, ROLE_SELECTION);
        dashboard_add_hotspot(topdown->dashboard, (struct hotspot){line, click_line, .index = i});
        draw_line(topdown, &topdown->lines.at[i], !marks_once, line);
    }
}

static void draw_advice(const struct topdown *topdown, const struct topdown_node *node,
                        struct area area, enum framing framing)
{
    const struct column *column = reading_of(topdown, node)->step.column;
    struct panel panel = panel_open(area, framing, node->label);
    int gap = panel.inside.height > 2 * ADVICE_LINES;

    panel_remark(&panel, ROLE_FAINT, "%s", node->name);
    if (column)
        put_wrapped(&panel.inside, ROLE_FAINT, column->metric.help);
    cut_top(&panel.inside, column ? gap : 0);
    put_wrapped(&panel.inside, ROLE_TEXT, node->advice);
    cut_top(&panel.inside, gap);
    if (node->is_evidence)
        put_wrapped(&panel.inside, ROLE_FAINT,
                    "This is evidence from outside the vendor's tree, and no part of its parent.");
    else if (node->level > 2 && strcmp(node->share_of, "cycles") == 0 && gap)
        put_wrapped(&panel.inside, ROLE_FAINT,
                    "Shares of cycles overlap. Compare siblings, but do not add them up.");
}

static void draw(struct view *view, struct dashboard *dashboard, struct area area,
                 enum framing framing)
{
    struct topdown *topdown = (struct topdown *)view;
    const struct topdown_node *node = node_at_cursor(topdown);
    /* An earlier plan's column means nothing in this frame. */
    const struct column *column = node && reading_of(topdown, node)->frame == topdown->frame
                                      ? reading_of(topdown, node)->step.column
                                      : NULL;
    int needed = MAX((int)topdown->lines.count + (int)framing, area.height * 3 / 5);
    bool beside = area.width >= SIDE_BY_SIDE_WIDTH;

    if (node && area.height - needed - (beside ? 0 : ADVICE_LINES + 2) >= CHART_LEAST_HEIGHT) {
        struct area lower =
            cut_bottom(&area, area.height - needed - (beside ? 0 : ADVICE_LINES + 2));
        struct area inside = panel_open(lower, framing, "History").inside;

        if (column)
            chart_draw(dashboard, topdown->known, column, inside);
        else
            put(&inside, ROLE_FAINT, "This node is not being counted. Enter opens it.");
    }
    if (node && (beside || area.height >= 3 * ADVICE_LINES))
        draw_advice(topdown, node,
                    beside ? cut_right(&area, area.width / 4)
                           : cut_bottom(&area, ADVICE_LINES + (int)framing),
                    framing);
    draw_tree(topdown, area, framing);
}

/* Keys */

static void pin(struct topdown *topdown, const struct topdown_node *node)
{
    struct error error;

    if (!live_drill(topdown))
        dashboard_warn(topdown->dashboard, "Only the live drill preset can count other nodes.");
    else if (session_pin(topdown->dashboard->session, topdown->core_type, node ? node->name : NULL,
                         &error) < 0)
        dashboard_warn(topdown->dashboard, "%s", error.message);
    topdown->chosen = node;
}

static void open_node(struct view *view, UNUSED struct dashboard *dashboard)
{
    struct topdown *topdown = (struct topdown *)view;

    if (topdown->lines.count)
        pin(topdown, topdown->lines.at[topdown->cursor].node);
}

static void follow(struct view *view, UNUSED struct dashboard *dashboard)
{
    pin((struct topdown *)view, NULL);
}

/* A node with no events of its own is located by those of its nearest ancestor. */
static void locate(struct view *view, struct dashboard *dashboard)
{
    struct topdown *topdown = (struct topdown *)view;
    const struct topdown_node *node = node_at_cursor(topdown);

    while (node && !*node->locate)
        node = topdown_find(&topdown->tree, node->parent);
    const char *events[] = {node ? node->locate : "cycles", "cycles,instructions"};
    functions_view_open(dashboard, &(struct selection){.metrics = (const char *[]){"ipc"},
                                                       .metric_count = 1,
                                                       .events = events,
                                                       .event_count = LENGTH(events)});
}

static bool move(struct view *view, UNUSED struct dashboard *dashboard, enum request request)
{
    struct topdown *topdown = (struct topdown *)view;

    if (!request_moves(request, &topdown->cursor, topdown->lines.count, PAGE_LINES))
        return request == REQUEST_SUGGESTED_PRESET;
    topdown->chosen = node_at_cursor(topdown);
    return true;
}

static void release(struct view *view, UNUSED struct dashboard *dashboard)
{
    struct topdown *topdown = (struct topdown *)view;

    topdown_free(&topdown->tree);
    free(topdown->readings);
    array_free(&topdown->lines);
}

static bool is_offered(const struct dashboard *dashboard)
{
    const struct plan *plan = dashboard_plan(dashboard);

    array_each (counter, &plan->counters)
        if (counter->core_type != ANY_CORE_TYPE)
            return !row_kind_is_code(dashboard->focus ? dashboard->focus->kind : ROW_TOTAL);
    return false;
}

static const struct view_key keys[] = {
    {{{PRESS_ENTER}, "open", "count this node's children, and stay", NULL}, open_node},
    {{{'a'}, "auto", "follow the largest share again", NULL}, follow},
    {{{'f'}, NULL, "the functions behind this node", NULL}, locate},
    {.press = NULL},
};

const struct view_ops topdown_view = {
    .name = "top-down",
    .size = sizeof(struct topdown),
    .hides_cursor = true,
    .opener = {{'d'}, "drill", "the top-down tree of the row", NULL},
    .keys = keys,
    .is_offered = is_offered,
    .refresh = refresh,
    .draw = draw,
    .request = move,
    .close = release,
};
