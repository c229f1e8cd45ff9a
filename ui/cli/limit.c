#include "cli/limit.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "hwtop/text.h"

static bool parse_bound(struct limit *limit, char *bound)
{
    size_t length = strlen(bound);

    limit->has_percent_sign = length > 0 && bound[length - 1] == '%';
    bound[length - limit->has_percent_sign] = '\0';
    limit->is_on_change = limit->has_percent_sign && (*bound == '+' || *bound == '-');
    return text_to_double(text_trim(bound), &limit->bound);
}

int limit_parse(struct limit *limit, const char *text, struct error *error)
{
    size_t sign = strcspn(text, "<>");
    char *name = xstrdup(text), *bound = name + sign + (text[sign] != '\0');

    *limit = (struct limit){.text = text, .is_upper = text[sign] == '>'};
    name[sign] = '\0';
    int length = snprintf(limit->name, sizeof limit->name, "%s", text_trim(name));
    bool is_valid =
        length > 0 && length < (int)sizeof limit->name && parse_bound(limit, text_trim(bound));
    free(name);
    if (!is_valid)
        return failure(
            error, EINVAL,
            "'%s' is not FIGURE>LIMIT or FIGURE<LIMIT, as in 'ipc<1.5' or 'instructions>+2%%'%s",
            text, text[sign] ? "" : "; put it in quotes, or the shell takes the > for itself");
    return 0;
}

int limit_check_plan(const struct limit *limit, const struct plan *plan, struct error *error)
{
    const struct column *column = plan_column(plan, limit->name);

    if (!column)
        return failure(error, ENODATA,
                       "--fail-if: %s is not among the figures; name it with -e or -M",
                       limit->name);
    if (limit->has_percent_sign && !limit->is_on_change && strcmp(column->metric.unit, "%") != 0)
        return failure(
            error, EINVAL,
            "--fail-if: %s is no percentage; to limit its change, give a sign: '%s%s%g%%'",
            limit->name, limit->name, limit->is_upper ? ">+" : "<-", limit->bound);
    if (column->missing)
        return failure(error, ENODATA, "--fail-if: %s cannot be counted: it is %s%s%s", limit->name,
                       missing_name(column->missing), *column->why ? ", as " : "", column->why);
    return 0;
}

static bool is_beyond(const struct limit *limit, double number)
{
    return limit->is_upper ? number > limit->bound : number < limit->bound;
}

static int judge_change(const struct limit *limit, struct change change, struct error *message)
{
    if (change.trend == TREND_UNKNOWN)
        return failure(message, ENODATA, "--fail-if: the baseline has no value for %s",
                       limit->name);
    double percent = change.delta == 0 ? 0 : 100 * change.delta / fabs(change.before);

    if (!is_beyond(limit, percent))
        return LIMIT_KEPT;
    if (change.trend == TREND_UNSURE || change.trend == TREND_STEADY) {
        error_set(message, "--fail-if '%s' does not hold: the change of %+.3g%% %s", limit->text,
                  percent,
                  change.trend == TREND_STEADY ? "is within the noise; more runs would narrow it"
                                               : "may be noise, which one run or one mean does not "
                                                 "show; use -r, and --record the baseline");
        return LIMIT_UNSURE;
    }
    error_set(message, "--fail-if '%s' holds: %s changed by %+.3g%%", limit->text, limit->name,
              percent);
    return LIMIT_CROSSED;
}

int limit_judge(const struct limit *limit, struct frame *summary, const struct baseline *baseline,
                struct error *message)
{
    if (!summary)
        return failure(message, ENODATA, "--fail-if: %s was not measured", limit->name);
    int status = limit_check_plan(limit, summary->plan, message);
    if (status < 0)
        return status;

    const struct column *column = plan_column(summary->plan, limit->name);
    struct value value = value_of(summary, frame_total(summary), column);
    if (value.missing)
        return failure(message, ENODATA, "--fail-if: %s was not measured: it is %s", limit->name,
                       missing_name(value.missing));
    if (limit->is_on_change)
        return judge_change(
            limit, baseline_compare(baseline, summary, frame_total(summary), column), message);
    error_set(message, "--fail-if '%s' holds: %s is %.10g", limit->text, limit->name, value.number);
    return is_beyond(limit, value.number) ? LIMIT_CROSSED : LIMIT_KEPT;
}
