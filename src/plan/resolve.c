#include "plan/resolve.h"

#include <errno.h>
#include <string.h>

#include "event/figure.h"
#include "event/spec.h"
#include "probe/probe.h"

static int parse(const struct binder *binder, const char *text, struct event *event,
                 struct error *error)
{
    return event_parse(text, binder->machine, binder->core_type, scope_pfm_table(&binder->scope),
                       event, error);
}

/* Follows a name through the layers from depth on, down to something that the kernel knows. */
static int resolve(const struct binder *binder, const char *name, size_t depth, struct event *event,
                   struct error *error)
{
    char text[3 * EVENT_MAX_LENGTH];
    struct event_spec spec;

    event_spec_parse(name, &spec, error);
    const struct named_event *named =
        *spec.pmu ? NULL : scope_event(&binder->scope, spec.event, &depth);
    if (!named)
        return parse(binder, name, event, error);
    if (!named->text)
        return -EOPNOTSUPP;
    bool is_generic = named->is_alias && event_generic_name(spec.event);
    snprintf(text, sizeof text, "%s%s%s", named->text, *spec.modifiers ? ":" : "", spec.modifiers);
    int status = resolve(binder, text, depth + 1, event, error);

    /* The kernel's own mapping comes first; the code still tells the planner what it needs. */
    struct event generic;
    if (is_generic && parse(binder, name, &generic, error) == 0) {
        struct event tried = generic;

        tried.encoding.exclude_kernel |= !binder->machine->access.kernel;
        if (status || probe_event(binder->machine, &tried) == 0) {
            generic.code = status ? generic.code : event->code;
            *event = generic;
            return 0;
        }
    }
    return status;
}

/* Without a CPU file's word for it, the generic events still have their fixed counters. */
static struct constraint constraint_of(const struct binder *binder, const struct event *event)
{
    static const unsigned fixed[] = {[PERF_COUNT_HW_CPU_CYCLES] = FIXED_CYCLES,
                                     [PERF_COUNT_HW_INSTRUCTIONS] = FIXED_INSTRUCTIONS,
                                     [PERF_COUNT_HW_REF_CPU_CYCLES] = FIXED_REF_CYCLES};
    struct constraint constraint = scope_constraint(&binder->scope, event->code);
    uint32_t generic = (uint32_t)event->encoding.config;

    if (event->encoding.type == PERF_TYPE_HARDWARE && generic < LENGTH(fixed) && fixed[generic])
        constraint.fixed = fixed[generic];
    /* Where slots have no counter of their own, as on E-cores, these codes are ordinary events. */
    if (!(binder->machine->core_types[binder->core_type].nominal.fixed & FIXED_SLOTS))
        constraint.needs_slots = false;
    return constraint;
}

static struct lack lack_of_hardware(enum missing hardware)
{
    return (struct lack){hardware, hardware == MISSING_FORBIDDEN ? "this user may not count events"
                                   : hardware == MISSING_IMPLAUSIBLE
                                       ? "the counters always read 0"
                                       : "this machine exposes no hardware counters"};
}

static struct lack lack_of(const struct binder *binder, enum missing missing, const char *name)
{
    return (struct lack){missing,
                         arena_printf(binder->arena,
                                      missing == MISSING_FORBIDDEN     ? "%s needs more privilege"
                                      : missing == MISSING_UNSCHEDULED ? "no descriptor for %s"
                                                                       : "no event %s here",
                                      name)};
}

static unsigned rows_of(struct plan_use use)
{
    return use.whole_cpus ? ~0U : use.in_cgroup ? 1U << ROW_CGROUP : 1U << ROW_PROCESS;
}

/*
 * Settles how this user can count the event, if at all. Switches and migrations happen in the
 * kernel: counted in user mode they would read a false 0, so they come from /proc instead.
 */
static struct lack try_event(const struct binder *binder, const char *name, struct event *event)
{
    const struct machine *machine = binder->machine;
    const struct stock *stock = binder->context;
    struct encoding *encoding = &event->encoding;
    enum missing hardware = machine->core_types[binder->core_type].hardware;
    bool in_kernel = event->kernel_only;
    const char *absence = figure_absence(event->figure, machine);

    if (absence)
        return (struct lack){MISSING_UNSUPPORTED, absence};
    if (!stock->use.whole_cpus &&
        (figure_is_sensed(event->figure) || (event->pmu && event->pmu->kind == PMU_PACKAGE)))
        return (struct lack){MISSING_UNSUPPORTED, "it is counted for whole sockets, not for tasks"};
    if (!event->pmu && event->figure && !(figure_row_kinds(event->figure) & rows_of(stock->use)))
        return (struct lack){MISSING_UNSUPPORTED, "the kernel does not keep it for this target"};
    if (!event->pmu)
        return (struct lack){0};
    if (event->pmu->kind == PMU_CORE && hardware)
        return lack_of_hardware(hardware);
    if (!in_kernel && (encoding->exclude_user || encoding->exclude_kernel))
        event->figure = FIGURE_NONE; /* /proc knows no modes */
    if (!machine->access.kernel && (encoding->exclude_user || event->pmu->kind >= PMU_PER_CPU))
        return lack_of(binder, MISSING_FORBIDDEN, name);
    encoding->exclude_kernel |= !machine->access.kernel;
    int status = in_kernel && encoding->exclude_kernel ? -EACCES : probe_event(machine, event);
    if (status && event->figure)
        event->pmu = NULL;
    return status && event->pmu ? lack_of(binder, probe_classify(status), name) : (struct lack){0};
}

static const struct stocked_event *stocked(const struct stock *stock, const char *name)
{
    array_each (event, &stock->events)
        if (strcasecmp(event->name, name) == 0)
            return event;
    return NULL;
}

/* Whether the name is a label or a code, rather than one that a CPU file gives. */
static bool is_users(const struct binder *binder, const char *name)
{
    const struct named_event *named = scope_event(&binder->scope, name, &(size_t){0});

    return !named || named->origin.path;
}

/* A group can hold slots and each top-down event only once, whoever asked for it. */
static int first_like(const struct stock *stock, const struct stocked_event *fresh)
{
    bool is_unique = fresh->constraint.needs_slots || fresh->constraint.fixed == FIXED_SLOTS;

    array_each (other, &stock->events)
        if (!other->lack.missing && event_counts_same(&other->event, &fresh->event) &&
            (is_unique || (!other->is_users && !fresh->is_users)))
            return other->shared;
    return (int)stock->events.count;
}

int stock_find(const struct binder *binder, const char *name, struct lack *lack,
               struct error *error)
{
    struct stock *stock = binder->context;
    const struct stocked_event *known = stocked(stock, name);
    enum missing hardware = binder->machine->core_types[binder->core_type].hardware;
    struct stocked_event fresh = {0};

    if (known) {
        *lack = known->lack;
        return 0;
    }
    int status = resolve(binder, name, 0, &fresh.event, error);
    if (status && status != -EOPNOTSUPP)
        return status;
    fresh.name = arena_strdup(binder->arena, name);
    if (!status)
        fresh.lack = try_event(binder, name, &fresh.event);
    else if (fresh.event.kernel_only) /* a tracepoint, which needs no PMU */
        fresh.lack =
            (struct lack){MISSING_UNSUPPORTED, arena_strdup(binder->arena, error->message)};
    else if (hardware == MISSING_UNSUPPORTED && !strchr(name, '/'))
        fresh.lack = lack_of_hardware(hardware);
    else
        fresh.lack = lack_of(binder, MISSING_UNSUPPORTED, name);
    if (!fresh.lack.missing)
        fresh.constraint = constraint_of(binder, &fresh.event);
    fresh.is_users = is_users(binder, name);
    fresh.shared = first_like(stock, &fresh);
    *array_push(&stock->events) = fresh;
    *lack = fresh.lack;
    return 0;
}

int stock_find_sampled(const struct binder *binder, const char *name, struct lack *lack,
                       struct error *error)
{
    const struct stock *stock = binder->context;
    int status = stock_find(binder, name, lack, error);
    int index = status ? -1 : stock_index(stock, name);

    if (index >= 0 && (stock->events.at[index].constraint.needs_slots ||
                       stock->events.at[index].constraint.fixed == FIXED_SLOTS))
        *lack = (struct lack){MISSING_UNSUPPORTED, "it cannot be sampled"};
    return status;
}

int stock_index(const struct stock *stock, const char *name)
{
    const struct stocked_event *event = stocked(stock, name);

    return event && !event->lack.missing ? (int)(event - stock->events.at) : -1;
}

void stock_release(struct stock *stock)
{
    array_free(&stock->events);
}
