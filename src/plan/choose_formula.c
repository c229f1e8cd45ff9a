#include "plan/choose_formula.h"

#include <errno.h>
#include <string.h>

#include "event/event.h"
#include "hwtop/text.h"

static const struct lack NO_FORMULA = {MISSING_UNSUPPORTED, "this CPU has no events for it"};

static int bind_name(struct binder *binder, const char *name, struct origin origin,
                     struct bound *bound, struct error *error);

static int refuse_unknown(const struct binder *binder, const char *name, bool as_event,
                          struct error *error)
{
    struct nearest nearest = {.typed = arena_strndup(binder->arena, name, strcspn(name, ":"))};
    const char *kind = as_event ? "event" : "metric or event";

    if (scope_has_formula(&binder->scope, name) && as_event)
        return failure(error, EINVAL, "'%s' is a metric, not an event; name it with -M", name);
    if (scope_has_formula(&binder->scope, name))
        return failure(error, EINVAL, "'%s' is defined in terms of itself", name);
    if (*name == '{')
        return failure(error, EINVAL, "'%s': leave out the braces; hwtop makes the groups", name);
    if (!as_event)
        scope_offer_metrics(&binder->scope, &nearest);
    event_offer_names(binder->machine, scope_pfm_table(&binder->scope), &nearest);
    scope_offer_events(&binder->scope, &nearest);
    if (!*nearest.hint && !as_event && strchr(name, '-'))
        return failure(error, EINVAL, "unknown %s '%s'; a minus needs spaces around it", kind,
                       name);
    return failure(error, EINVAL, "unknown %s '%s'%s", kind, name,
                   *nearest.hint ? nearest.hint
                   : as_event    ? "; see hwtop --list-events"
                                 : "; see hwtop --list-metrics");
}

/* An unknown name is a user's mistake, unless it belongs to some other CPU. */
static int bind_event(struct binder *binder, const char *name, struct origin origin, bool as_event,
                      struct bound *bound, struct error *error)
{
    const struct named_event *named = scope_event(&binder->scope, name, &(size_t){0});
    bool is_users = named && named->origin.path && named->text;
    const char *text = is_users ? named->text : name;

    origin = is_users ? named->origin : origin;
    *bound = (struct bound){0};
    int status = binder->find(binder, name, &bound->lack, error);
    bool is_metric = as_event && scope_has_formula(&binder->scope, text);

    if (status == -ENOENT && origin.path && (is_metric || !catalog_knows(binder->catalog, text))) {
        refuse_unknown(binder, text, as_event || is_users, error);
        return origin_blame(origin, error);
    }
    if (status == -EINVAL && origin.path)
        return origin_blame(origin, error);
    if (status)
        bound->lack = NO_FORMULA;
    if (!bound->lack.missing)
        bound->formula = formula_of_name(name, binder->arena);
    return 0;
}

/* No privilege would help a formula with an unsupported part, so that is the cause to give. */
static int expand(struct binder *binder, const struct named_formula *named, struct bound *bound,
                  struct error *error)
{
    const struct formula *formula = named->formula, *parts[FORMULA_MAX_NAMES];

    for (size_t i = 0; i < formula->name_count; i++) {
        struct bound part;
        int status = bind_name(binder, formula->names[i], named->origin, &part, error);

        if (status)
            return status;
        if (part.lack.missing && (!bound->lack.missing || part.lack.missing < bound->lack.missing))
            bound->lack = part.lack;
        parts[i] = part.formula;
    }
    if (bound->lack.missing || (bound->formula = formula_substitute(formula, parts, binder->arena)))
        return 0;
    error_set(error, "the formula for %s is too large once expanded", named->name);
    return origin_blame(named->origin, error);
}

/* Works each formula out once. While that lasts its outcome is empty, and it cannot use itself. */
static int bind_formula(struct binder *binder, const struct named_formula *named,
                        struct bound *bound, struct error *error)
{
    const struct bound *known = map_get(&binder->outcomes, (uintptr_t)named);

    if (known) {
        *bound = *known;
        return 0;
    }
    if (binder->depth == FORMULA_MAX_DEPTH) {
        error_set(error, "the formula for %s is nested too deeply", named->name);
        return origin_blame(named->origin, error);
    }
    struct bound *outcome = arena_alloc(binder->arena, 1, sizeof *outcome);

    map_put(&binder->outcomes, (uintptr_t)named, outcome);
    *bound = (struct bound){0};
    binder->depth++;
    int status = expand(binder, named, bound, error);
    binder->depth--;
    *outcome = *bound;
    return status;
}

static bool applies(const struct binder *binder, const struct formula *formula)
{
    return binder->ignore_conditions ||
           !((formula->when & ~binder->conditions) || (formula->unless & binder->conditions));
}

static int bind_name(struct binder *binder, const char *name, struct origin origin,
                     struct bound *bound, struct error *error)
{
    bool is_circular = false;
    struct lack best = {0};

    if (!scope_has_formula(&binder->scope, name))
        return bind_event(binder, name, origin, false, bound, error);
    for (struct formula_cursor cursor = {0}; scope_next_formula(&binder->scope, name, &cursor);) {
        if (!applies(binder, cursor.found->formula))
            continue;
        int status = bind_formula(binder, cursor.found, bound, error);
        if (status || bound->formula)
            return status;
        is_circular |= !bound->lack.missing;
        if (bound->lack.missing > best.missing)
            best = bound->lack;
    }
    /* In "x = 2 * x", the second x is the event, if it is no inherited formula. */
    if (is_circular && !best.missing)
        return bind_event(binder, name, origin, false, bound, error);
    *bound = (struct bound){.lack = best.missing ? best : NO_FORMULA};
    return 0;
}

int binder_bind(struct binder *binder, const struct preset_item *item, struct bound *bound,
                struct error *error)
{
    int status = item->is_event ? bind_event(binder, item->name, item->origin, true, bound, error)
                                : bind_name(binder, item->name, item->origin, bound, error);

    if (!status && !bound->formula && binder->second_choice)
        return binder_bind(binder->second_choice, item, bound, error);
    return status;
}

void binder_release(struct binder *binder)
{
    map_free(&binder->outcomes);
}
