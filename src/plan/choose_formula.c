#include "plan/choose_formula.h"

#include <errno.h>
#include <string.h>

#include "event/event.h"
#include "hwtop/text.h"
#include "hwtop/topdown.h"

static const struct reason NO_FORMULA = {.cause = CAUSE_NO_FORMULA};

static int choose_for_name(struct chooser *chooser, const char *name, struct origin origin,
                           struct choice *choice, struct error *error);

static int refuse_unknown(const struct chooser *chooser, const char *name, bool as_event,
                          struct error *error)
{
    struct nearest nearest = {.typed = arena_strndup(chooser->arena, name, strcspn(name, ":"))};
    const char *kind = as_event ? "event" : "metric or event";

    if (scope_has_formula(&chooser->scope, name) && as_event)
        return failure(error, EINVAL, "'%s' is a metric, not an event; name it with -M", name);
    if (scope_has_formula(&chooser->scope, name))
        return failure(error, EINVAL, "'%s' is defined in terms of itself", name);
    const char *node = arena_printf(chooser->arena, NODE_PREFIX "%s", name);
    if (!as_event && scope_has_formula(&chooser->scope, node)) /* toplev's name for it */
        return failure(error, EINVAL, "unknown %s '%s'; did you mean '%s'?", kind, name,
                       scope_describe(&chooser->scope, node).name);
    if (!as_event)
        scope_offer_metrics(&chooser->scope, &nearest);
    event_offer_names(chooser->machine, scope_pfm_table(&chooser->scope), &nearest);
    scope_offer_events(&chooser->scope, &nearest);
    if (!*nearest.hint && !as_event && strchr(name, '-'))
        return failure(error, EINVAL, "unknown %s '%s'; a minus needs spaces around it", kind,
                       name);
    return failure(error, EINVAL, "unknown %s '%s'%s", kind, name,
                   *nearest.hint ? nearest.hint
                   : as_event    ? "; see hwtop --list-events"
                                 : "; see hwtop --list-metrics");
}

/* An unknown name is a user's mistake, unless it belongs to some other CPU. */
static int choose_event(struct chooser *chooser, const char *name, struct origin origin,
                        bool as_event, struct choice *choice, struct error *error)
{
    const struct named_event *named = scope_event(&chooser->scope, name, &(size_t){0});
    bool is_users = named && named->origin.path && named->text;
    const char *text = is_users ? named->text : name;

    /* An event is exported under the CPU file's spelling, whichever built-in formula asks first. */
    if (named && !origin.path && strcasecmp(named->name, name) == 0)
        name = named->name;
    origin = is_users ? named->origin : origin;
    *choice = (struct choice){0};
    int status = chooser->find(chooser, name, &choice->reason, error);
    bool is_metric = as_event && scope_has_formula(&chooser->scope, text);

    if (status == -ENOENT && origin.path && (is_metric || !catalog_knows(chooser->catalog, text))) {
        refuse_unknown(chooser, text, as_event || is_users, error);
        return origin_blame(origin, error);
    }
    if (status == -EINVAL && origin.path)
        return origin_blame(origin, error);
    /* The generic CPU file tries Intel's names everywhere, so their absence explains nothing. */
    bool is_foreign = !origin.path && !named && !strchr(name, '/') && !event_generic_name(name);
    if (status || (is_foreign && choice->reason.cause == CAUSE_NO_EVENT))
        choice->reason = NO_FORMULA;
    if (!choice->reason.cause)
        choice->formula = formula_of_name(name, chooser->arena);
    return 0;
}

/* Of several reasons, unsupported is given before forbidden: privilege alone would not help. */
static int expand(struct chooser *chooser, const struct named_formula *named, struct choice *choice,
                  struct error *error)
{
    const struct formula *formula = named->formula, *parts[FORMULA_MAX_NAMES];

    for (size_t i = 0; i < formula->name_count; i++) {
        struct choice part;
        int status = choose_for_name(chooser, formula->names[i], named->origin, &part, error);

        if (status)
            return status;
        if (part.reason.cause &&
            (!choice->reason.cause || reason_missing(part.reason) < reason_missing(choice->reason)))
            choice->reason = part.reason;
        parts[i] = part.formula;
    }
    if (choice->reason.cause ||
        (choice->formula = formula_substitute(formula, parts, chooser->arena)))
        return 0;
    error_set(error, "the formula for %s is too large once expanded", named->name);
    return origin_blame(named->origin, error);
}

/* A formula's outcome is empty while it is being expanded, which is how a cycle shows. */
static int expand_once(struct chooser *chooser, const struct named_formula *named,
                       struct choice *choice, struct error *error)
{
    const struct choice *known = map_get(&chooser->choices, (uintptr_t)named);

    if (known) {
        *choice = *known;
        return 0;
    }
    if (chooser->depth == FORMULA_MAX_DEPTH) {
        error_set(error, "the formula for %s is nested too deeply", named->name);
        return origin_blame(named->origin, error);
    }
    struct choice *outcome = arena_alloc(chooser->arena, 1, sizeof *outcome);

    map_put(&chooser->choices, (uintptr_t)named, outcome);
    *choice = (struct choice){0};
    chooser->depth++;
    int status = expand(chooser, named, choice, error);
    chooser->depth--;
    *outcome = *choice;
    return status;
}

static bool applies(const struct chooser *chooser, const struct formula *formula)
{
    unsigned unmet =
        (formula->when & ~chooser->conditions) | (formula->unless & chooser->conditions);

    return !(unmet & ~chooser->unknown);
}

static int choose_for_name(struct chooser *chooser, const char *name, struct origin origin,
                           struct choice *choice, struct error *error)
{
    bool is_circular = false;
    struct reason best = {0};

    if (!scope_has_formula(&chooser->scope, name))
        return choose_event(chooser, name, origin, false, choice, error);
    for (struct formula_cursor cursor = {0}; scope_next_formula(&chooser->scope, name, &cursor);) {
        if (!applies(chooser, cursor.found->formula))
            continue;
        int status = expand_once(chooser, cursor.found, choice, error);
        if (status || choice->formula)
            return status;
        is_circular |= !choice->reason.cause;
        if (reason_missing(choice->reason) > reason_missing(best))
            best = choice->reason;
    }
    /* In "x = 2 * x", the second x is the event, if it is no inherited formula. */
    if (is_circular && !best.cause)
        return choose_event(chooser, name, origin, false, choice, error);
    *choice = (struct choice){.reason = best.cause ? best : NO_FORMULA};
    return 0;
}

int choose_formula(struct chooser *chooser, const struct preset_item *item, struct choice *choice,
                   struct error *error)
{
    int status = item->is_event
                     ? choose_event(chooser, item->name, item->origin, true, choice, error)
                     : choose_for_name(chooser, item->name, item->origin, choice, error);

    if (!status && !choice->formula && chooser->fallback)
        return choose_formula(chooser->fallback, item, choice, error);
    return status;
}

void chooser_release(struct chooser *chooser)
{
    map_free(&chooser->choices);
}
