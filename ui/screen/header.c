/* The first two lines: what is counted and how, then the verdict. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "screen/page.h"
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

#define MOST_FACTS 16
#define SEPARATOR_WIDTH 3
#define CAUSE_LEAST_WIDTH 60
#define CAUSE_ROOMY_WIDTH 100

/* Each fact has its place in the line, and a rank for when there is no room for all. */
struct facts {
    struct {
        enum role ink;
        char text[96];
    } at[MOST_FACTS];
    struct span spans[MOST_FACTS];
    size_t count;
};

PRINTF_LIKE(4, 5)
static struct span *add_fact(struct facts *facts, int rank, enum role ink, const char *format, ...)
{
    char *text = facts->at[facts->count].text;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof facts->at[0].text, format, arguments);
    va_end(arguments);
    facts->at[facts->count].ink = ink;
    facts->spans[facts->count] = (struct span){.rank = rank, .least = text_columns(text)};
    return &facts->spans[facts->count++];
}

static void let_shrink(struct span *span, int least)
{
    span->ideal = span->least;
    span->least = MIN(span->least, least);
}

static bool uses_counters(const struct plan *plan)
{
    return plan_group_count(plan, 0) > 0;
}

/* Counters that the watchdog or another user holds are the usual cause of multiplexing. */
static void add_counters(struct facts *facts, const struct plan *plan)
{
    const struct core_type *type = &plan->machine->core_types[0];
    int all = capacity_total(type->nominal), usable = capacity_total(plan->capacity[0]);

    if (uses_counters(plan) && usable < all)
        add_fact(facts, 4, ROLE_WARNING, "%d of %d counters free", usable, all);
}

static void add_subject(struct facts *facts, const struct dashboard *dashboard)
{
    const struct frame *frame = dashboard_frame(dashboard);
    const struct plan *plan = dashboard_plan(dashboard);
    const struct machine *machine = plan->machine;

    if (frame && *frame->target)
        let_shrink(add_fact(facts, 1, ROLE_TITLE, "%s", frame->target), 20);
    if (!dashboard->session->machine)
        let_shrink(add_fact(facts, 6, ROLE_TITLE, "%s", machine->host), 12);
    let_shrink(add_fact(facts, 8, ROLE_TEXT, "%s", machine->model), 16);
    if (machine->cpus.count)
        add_fact(facts, 7, ROLE_TEXT, "%zu CPU%s", machine->cpus.count,
                 machine->cpus.count == 1 ? "" : "s");
    add_counters(facts, plan);
    if (plan->user_only || plan->kernel_only)
        add_fact(facts, 3, ROLE_WARNING, "%s mode only", plan->user_only ? "user" : "kernel");
}

static void add_method(struct facts *facts, const struct dashboard *dashboard)
{
    const struct frame *frame = dashboard_frame(dashboard);
    const struct plan *plan = dashboard_plan(dashboard);
    char cost[96];

    let_shrink(add_fact(facts, 0, ROLE_ACCENT, "%s", plan->preset), 12);
    if (dashboard->session->machine) {
        plan_describe_cost(plan, cost, sizeof cost);
        char *remark = strstr(cost, ", no multiplexing"); /* which goes without saying here */

        if (remark)
            *remark = '\0';
        if (uses_counters(plan))
            add_fact(facts, 5, ROLE_TEXT, "%s", cost);
        add_fact(facts, 2, ROLE_TEXT, "%s", duration_text(dashboard->settings.interval).text);
    }
    if (frame && frame->own_cpu >= 0)
        add_fact(facts, 6, ROLE_FAINT, "self %.1f%%", 100 * frame->own_cpu);
}

static void put_badge(struct area *line, enum role ink, const char *text)
{
    put_format(line, ink, " %s ", text);
    cut_left(line, 1);
}

static void put_badges(struct area *line, const struct dashboard *dashboard)
{
    const struct session *session = dashboard->session;

    put_badge(line, ROLE_BADGE, "hwtop");
    if (dashboard_plan(dashboard)->machine->simulated)
        put_badge(line, ROLE_ALERT, "SIMULATED");
    if (dashboard->playback.paused)
        put_badge(line, ROLE_ALERT, "PAUSED");
    else if (dashboard->playback.ended)
        put_badge(line, ROLE_ALERT, session->machine ? "EXITED" : "ENDED");
    else if (!session->machine)
        put_badge(line, ROLE_BADGE, "REPLAY");
    if (session->options->record)
        put_badge(line, ROLE_ALERT, "REC");
    if (dashboard_baseline(dashboard))
        put_badge(line, ROLE_BADGE, "BASELINE");
}

static void put_facts(const struct facts *facts, size_t first, size_t end, struct area line)
{
    const char *separator = "";

    for (size_t i = first; i < end; i++) {
        if (!facts->spans[i].width)
            continue;
        put(&line, ROLE_FAINT, separator);
        separator = " · ";

        struct area area = cut_left(&line, facts->spans[i].width);
        put(&area, facts->at[i].ink, facts->at[i].text);
    }
}

void header_draw(const struct dashboard *dashboard, struct area line)
{
    struct facts facts = {0};
    int right = -SEPARATOR_WIDTH;

    line = area_clear(line, ROLE_STRIP);
    put_badges(&line, dashboard);
    cut_right(&line, 1);
    add_subject(&facts, dashboard);
    size_t split = facts.count;
    add_method(&facts, dashboard);

    layout_spans(facts.spans, facts.count, line.width, SEPARATOR_WIDTH);
    for (size_t i = split; i < facts.count; i++)
        right += facts.spans[i].width ? facts.spans[i].width + SEPARATOR_WIDTH : 0;
    put_facts(&facts, split, facts.count, cut_right(&line, right));
    put_facts(&facts, 0, split, line);
}

/* What the key for the cause would look at just now; "" if the key bar says all there is. */
static struct short_text cause_label(const struct dashboard *dashboard, int width)
{
    const char *preset = dashboard->verdict.preset;
    const struct row *picked = dashboard_picked(dashboard);
    struct short_text label = {""};
    bool is_drill = strcmp(preset, DRILL_PRESET) == 0;

    if (dashboard->view->below ||
        width < (picked || is_drill ? CAUSE_ROOMY_WIDTH : CAUSE_LEAST_WIDTH))
        return label;
    if (picked && picked->kind != ROW_TOTAL)
        snprintf(label.text, sizeof label.text, "cause in %s", picked->name);
    else if (is_drill)
        label = (struct short_text){"find the cause"};
    else if (*preset && strcmp(preset, dashboard_plan(dashboard)->preset) != 0)
        snprintf(label.text, sizeof label.text, "%.32s preset", preset);
    return label;
}

/* A view of one row has that row's verdict. With no bottleneck, it says what was found fine. */
void header_draw_verdict(struct dashboard *dashboard, struct area line)
{
    const struct row *subject = dashboard->view->subject.row;
    const struct verdict verdict = dashboard_verdict_on(dashboard, subject);
    int key = shortcuts[REQUEST_SUGGESTED_PRESET].keys[0];
    struct short_text label = cause_label(dashboard, line.width);

    cut_left(&line, 1);
    if (*label.text) {
        struct area corner = cut_right(&line, key_width(key, label.text));

        put_key(dashboard, &corner, key, label.text);
    }
    if (*verdict.line)
        put(&line, ROLE_TITLE,
            text_columns(verdict.line) <= line.width ? verdict.line : verdict.brief);
    else if (dashboard->view->ops != &functions_view) /* which counts too little to judge by */
        put(&line, ROLE_FAINT, verdict.text);
}
