#include "plan/resolve.h"

#include <errno.h>
#include <string.h>

#include "event/figure.h"
#include "event/spec.h"
#include "probe/probe.h"

/* What the probe found: 0 or -errno. */
static int probed_status(const struct chooser *chooser, const struct event *event)
{
    const struct resolver *resolver = chooser->context;
    const struct event_finding *finding =
        findings_lookup(resolver->findings, event->pmu, &event->encoding);

    if (!finding)
        *array_push(resolver->unprobed) = *event;
    return finding ? finding->status : 0;
}

static int parse(const struct chooser *chooser, const char *text, struct event *event,
                 struct error *error)
{
    return event_parse(text, chooser->machine, chooser->core_type, scope_pfm_table(&chooser->scope),
                       event, error);
}

/* Between slashes a name is the CPU file's, for that PMU, and never a user's label. */
static const struct named_event *definition_of(const struct scope *scope,
                                               const struct event_spec *spec, size_t *depth)
{
    const struct named_event *named;
    struct event_spec inner;

    if (!*spec->pmu)
        return scope_event(scope, spec->event, depth);
    if (!*event_spec_name(spec) || strcspn(spec->event, ",=") != strcspn(spec->event, ","))
        return NULL;
    while ((named = scope_event(scope, event_spec_name(spec), depth)) && named->origin.path)
        ++*depth;
    if (!named || !named->text)
        return named;
    event_spec_parse(named->text, &inner, &(struct error){0});
    bool is_core = !*inner.pmu || event_spec_has_core_pmu(&inner);
    return (is_core ? event_spec_has_core_pmu(spec) : !strcasecmp(inner.pmu, spec->pmu)) ? named
                                                                                         : NULL;
}

/* Follows a name through the layers from depth on, down to something that the kernel knows. */
static int resolve(const struct chooser *chooser, const char *name, size_t depth,
                   struct event *event, struct error *error)
{
    char text[3 * EVENT_MAX_LENGTH];
    struct event_spec spec;

    const struct named_event *named =
        event_spec_parse(name, &spec, error) ? NULL : definition_of(&chooser->scope, &spec, &depth);
    if (!named)
        return parse(chooser, name, event, error);
    if (!named->text)
        return -EOPNOTSUPP;
    bool is_generic = named->is_alias && event_generic_name(event_spec_name(&spec));
    event_spec_expand(&spec, named->text, text, sizeof text);
    int status = resolve(chooser, text, depth + 1, event, error);

    /* The kernel's own mapping is used if it opens. The code still tells which counters suit. */
    struct event generic;
    if (is_generic && parse(chooser, name, &generic, error) == 0) {
        struct event tried = generic;

        tried.encoding.exclude_kernel |= !chooser->machine->access.kernel;
        if (status || probed_status(chooser, &tried) == 0) {
            generic.code = status ? generic.code : event->code;
            *event = generic;
            return 0;
        }
    }
    return status;
}

/* Without a CPU file's word for it, the generic events still have their fixed counters. */
static struct constraint constraint_of(const struct chooser *chooser, const struct event *event)
{
    static const unsigned fixed[] = {[PERF_COUNT_HW_CPU_CYCLES] = FIXED_CYCLES,
                                     [PERF_COUNT_HW_INSTRUCTIONS] = FIXED_INSTRUCTIONS,
                                     [PERF_COUNT_HW_REF_CPU_CYCLES] = FIXED_REF_CYCLES};
    struct constraint constraint = scope_constraint(&chooser->scope, event->code);
    uint32_t generic = (uint32_t)event->encoding.config;

    if (event->encoding.type == PERF_TYPE_HARDWARE && generic < LENGTH(fixed) && fixed[generic])
        constraint.fixed = fixed[generic];
    /* Where slots have no counter of their own, as on E-cores, these codes are ordinary events. */
    if (!(chooser->machine->core_types[chooser->core_type].nominal.fixed & FIXED_SLOTS))
        constraint.needs_slots = false;
    return constraint;
}

static enum cause cause_of_pmu(enum missing hardware)
{
    return hardware == MISSING_FORBIDDEN     ? CAUSE_PMU_FORBIDDEN
           : hardware == MISSING_IMPLAUSIBLE ? CAUSE_PMU_READS_ZERO
                                             : CAUSE_NO_PMU;
}

static enum cause cause_of_refusal(int status)
{
    enum missing missing = probe_classify(status);

    return status == -ENODATA               ? CAUSE_EVENT_READS_ZERO
           : missing == MISSING_FORBIDDEN   ? CAUSE_EVENT_FORBIDDEN
           : missing == MISSING_UNSCHEDULED ? CAUSE_NO_DESCRIPTOR
                                            : CAUSE_NO_EVENT;
}

static unsigned rows_of(struct plan_use use)
{
    return use.whole_cpus ? ~0U : use.in_cgroup ? 1U << ROW_CGROUP : 1U << ROW_PROCESS;
}

/*
 * Settles how this user can count the event, if at all. Switches and migrations happen in the
 * kernel: counted in user mode they would read a false 0, so they come from /proc instead.
 */
static enum cause settle_access(const struct chooser *chooser, struct event *event)
{
    const struct machine *machine = chooser->machine;
    const struct resolver *resolver = chooser->context;
    struct encoding *encoding = &event->encoding;
    enum missing hardware = machine->core_types[chooser->core_type].hardware;
    bool in_kernel =
        event->kernel_only && !encoding->exclude_kernel; /* unless that 0 was asked for */

    if (!figure_exists(event->figure, machine))
        return figure_is_sensed(event->figure) ? CAUSE_NO_SENSOR : CAUSE_NO_PRESSURE;
    if (!resolver->use.whole_cpus &&
        (figure_is_sensed(event->figure) || (event->pmu && event->pmu->kind == PMU_PACKAGE)))
        return CAUSE_SOCKETS_ONLY;
    if (figure_row_kinds(event->figure) == 1U << ROW_TOTAL)
        return event->figure == FIGURE_DURATION || resolver->use.command ? CAUSE_NONE
                                                                         : CAUSE_NOT_FOR_TARGET;
    if (!event->pmu && event->figure && !(figure_row_kinds(event->figure) & rows_of(resolver->use)))
        return CAUSE_NOT_FOR_TARGET;
    if (!event->pmu)
        return CAUSE_NONE;
    if (event->pmu->kind == PMU_CORE && hardware)
        return cause_of_pmu(hardware);
    if (!in_kernel && (encoding->exclude_user || encoding->exclude_kernel))
        event->figure = FIGURE_NONE; /* /proc knows no modes */
    if (!machine->access.kernel && (encoding->exclude_user || event->pmu->kind >= PMU_PER_CPU))
        return CAUSE_EVENT_FORBIDDEN;
    encoding->exclude_kernel |= !machine->access.kernel;
    int status = in_kernel && encoding->exclude_kernel ? -EACCES : probed_status(chooser, event);
    /* The whole machine's collector counts switches itself, since even an idle event slows them. */
    if ((status && event->figure) ||
        (event->figure == FIGURE_SWITCHES && resolver->use.whole_cpus && !resolver->use.sampled))
        event->pmu = NULL;
    return status && event->pmu ? cause_of_refusal(status) : CAUSE_NONE;
}

/* No general counter can stand in for these, so a formula that needs one must give way. */
static bool fixed_counter_is_taken(const struct chooser *chooser, struct constraint constraint)
{
    const struct resolver *resolver = chooser->context;
    unsigned needed = constraint.needs_slots ? FIXED_SLOTS : constraint.fixed & FIXED_ONLY;

    return needed & chooser->machine->core_types[chooser->core_type].nominal.fixed &
           ~resolver->findings->usable[chooser->core_type].fixed;
}

static void settle(const struct chooser *chooser, struct resolved_event *resolved)
{
    const struct resolver *resolver = chooser->context;
    struct event *event = &resolved->event;

    resolved->constraint = constraint_of(chooser, event);
    event->always_counts |= resolved->constraint.always_counts;
    resolved->reason.cause = settle_access(chooser, event);
    if (!resolved->reason.cause && fixed_counter_is_taken(chooser, resolved->constraint))
        resolved->reason.cause = CAUSE_NO_COUNTER;
    const struct event_finding *finding =
        findings_lookup(resolver->findings, event->pmu, &event->encoding);
    resolved->alone = finding && finding->alone;
}

static const struct resolved_event *find_resolved(const struct resolver *resolver, const char *name)
{
    array_each (event, &resolver->events)
        if (event_names_equal(event->name, name))
            return event;
    return NULL;
}

/* Whether the name is a label or a code, rather than one that a CPU file gives. */
static bool is_users(const struct chooser *chooser, const char *name)
{
    const struct named_event *named = scope_event(&chooser->scope, name, &(size_t){0});

    return !named || named->origin.path;
}

/* A group can hold slots and each top-down event only once, whoever asked for it. */
static int first_like(const struct resolver *resolver, const struct resolved_event *fresh)
{
    bool is_unique = fresh->constraint.needs_slots || fresh->constraint.fixed == FIXED_SLOTS;

    array_each (other, &resolver->events)
        if (!other->reason.cause && event_counts_same(&other->event, &fresh->event) &&
            (is_unique || (!other->is_users && !fresh->is_users)))
            return other->shared;
    return (int)resolver->events.count;
}

int resolver_find(const struct chooser *chooser, const char *name, struct reason *reason,
                  struct error *error)
{
    struct resolver *resolver = chooser->context;
    const struct resolved_event *known = find_resolved(resolver, name);
    enum missing hardware = chooser->machine->core_types[chooser->core_type].hardware;
    struct resolved_event fresh = {0};

    if (known) {
        *reason = known->reason;
        return 0;
    }
    int status = resolve(chooser, name, 0, &fresh.event, error);
    if (status && status != -EOPNOTSUPP)
        return status;
    fresh.name = fresh.reason.event = arena_strdup(chooser->arena, name);
    if (!status)
        settle(chooser, &fresh);
    else if (fresh.event.kernel_only) /* a tracepoint, which needs no PMU */
        fresh.reason.cause = CAUSE_NO_TRACEFS;
    else if (hardware == MISSING_UNSUPPORTED && !strchr(name, '/'))
        fresh.reason.cause = CAUSE_NO_PMU;
    else
        fresh.reason.cause = CAUSE_NO_EVENT;
    fresh.is_users = is_users(chooser, name);
    fresh.shared = first_like(resolver, &fresh);
    *array_push(&resolver->events) = fresh;
    *reason = fresh.reason;
    return 0;
}

int resolver_find_sampled(const struct chooser *chooser, const char *name, struct reason *reason,
                          struct error *error)
{
    const struct resolver *resolver = chooser->context;
    int status = resolver_find(chooser, name, reason, error);
    int index = status ? -1 : resolver_index(resolver, name);

    if (index >= 0 && (resolver->events.at[index].constraint.needs_slots ||
                       resolver->events.at[index].constraint.fixed == FIXED_SLOTS))
        reason->cause = CAUSE_CANNOT_SAMPLE;
    return status;
}

int resolver_index(const struct resolver *resolver, const char *name)
{
    const struct resolved_event *event = find_resolved(resolver, name);

    return event && !event->reason.cause ? (int)(event - resolver->events.at) : -1;
}
