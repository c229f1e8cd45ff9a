#include "event/event.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "event/figure.h"
#include "event/lookup.h"
#include "hwtop/text.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "os/kernel_file.h"

#define X86_ENABLE_BITS UINT64_C(0x530000) /* user, kernel, interrupt and enable */
#define INTEL_HIGH_UMASK UINT64_C(0xff0000000000)
#define ARM_IMPLEMENTER_APPLE 0x61

/* Those of perf's modifiers that hwtop takes. p asks for precise samples, and changes no count. */
#define COUNTING_MODIFIERS "ukhHGp"

bool event_raw_code(const char *name, bool x86, uint64_t *code)
{
    if (*name != 'r' && *name != 'R')
        return false;
    const char *digits = name + (strncasecmp(name + 1, "0x", 2) == 0 ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");

    if (length == 0 || length > 16 || digits[length])
        return false;
    *code = strtoull(digits, NULL, 16) & ~(x86 ? X86_ENABLE_BITS : 0);
    return true;
}

int event_set_pmu(const struct event_query *query, const struct pmu *pmu)
{
    if (!pmu)
        return failure(query->error, EOPNOTSUPP, "this machine exposes no PMU");
    query->event->pmu = pmu;
    query->event->encoding.type = pmu->type;
    return 0;
}

static int encode_figure(const struct event_query *query, const char *name)
{
    query->event->figure = figure_named(name);
    return query->event->figure ? 0 : -ENOENT;
}

int event_encode_name(const struct event_query *query, const char *name)
{
    const struct generic_event *generic = generic_event_named(name);

    if (generic)
        return generic_event_encode(query, generic);
    if (event_raw_code(name, false, &query->event->encoding.config))
        return event_set_pmu(query, query->core_type->pmu);
    int status = sysfs_encode_name(query, name);
    return status == -ENOENT ? libpfm_encode(query, name) : status;
}

static int fail_for_modifier(const struct event_query *query, const char *modifier)
{
    return failure(query->error, EINVAL,
                   "event '%s' has an unknown modifier '%s'; use u, k, h, H or G", query->text,
                   modifier);
}

static int encode_plain(const struct event_query *query, char *name)
{
    int status = encode_figure(query, name);

    if (status == -ENOENT)
        status = event_encode_name(query, name);
    if (status != -ENOENT)
        return status;

    char *colon = strchr(name, ':');
    if (colon) {
        *colon = '\0';
        status = event_encode_name(query, name);
        if (status == 0 || generic_event_named(name))
            return fail_for_modifier(query, colon + 1);
        if (status != -ENOENT)
            return status; /* with no PMU, there is no telling a unit mask from a mistake */
        *colon = ':';
    }
    status = sysfs_encode_tracepoint(query, name);
    return status == -ENOENT ? failure(query->error, ENOENT, "unknown event '%s'", query->text)
                             : status;
}

/* As in perf, naming any mode excludes those that are not named. */
static int apply_modes(const struct event_query *query, const struct event_spec *spec)
{
    struct event *event = query->event;
    struct encoding *encoding = &event->encoding;

    if (*spec->modifiers && (!event->pmu || event->pmu->kind > PMU_SOFTWARE))
        return failure(query->error, EINVAL, "event '%s' takes no modifiers", query->text);
    if (spec->modes & (MODE_USER | MODE_KERNEL | MODE_HYPERVISOR)) {
        encoding->exclude_user = !(spec->modes & MODE_USER);
        encoding->exclude_kernel = !(spec->modes & MODE_KERNEL);
        encoding->exclude_hv = !(spec->modes & MODE_HYPERVISOR);
    }
    if (spec->modes & (MODE_HOST | MODE_GUEST)) {
        encoding->exclude_host = !(spec->modes & MODE_HOST);
        encoding->exclude_guest = !(spec->modes & MODE_GUEST);
    }
    if (event->kernel_only && encoding->exclude_kernel && !event->figure)
        return failure(query->error, EINVAL, "event '%s' happens only in kernel mode", query->text);
    return 0;
}

static int encode(const struct event_query *query, struct event_spec *spec)
{
    if (!spec->modifiers[strspn(spec->modifiers, COUNTING_MODIFIERS)]) {
        int status =
            *spec->pmu ? sysfs_encode_terms(query, spec) : encode_plain(query, spec->event);

        return status ? status : apply_modes(query, spec);
    }
    if (*spec->pmu)
        return fail_for_modifier(query, spec->modifiers);
    /* The other letters may be libpfm4's, whose :e is edge and whose :S is a unit mask. */
    snprintf(spec->event, sizeof spec->event, "%s", query->text);
    return encode_plain(query, text_trim(spec->event));
}

/* A kernel that does not know these bits drops them, and counts some other event. */
static bool loses_high_umask(const struct event_query *query)
{
    struct encoding unused = {0};
    char format[128];

    if (!identity_is(&query->core_type->identity, "intel") ||
        !(query->event->code & INTEL_HIGH_UMASK))
        return false;
    kernel_read(format, sizeof format, PMU_FOLDER "/%s/format/umask", query->event->pmu->name);
    return sysfs_apply_format(&unused, format, UINT16_MAX) != 0;
}

/* Any code opens, so those that the PMU would not count must be caught here. */
static int finish_core_event(const struct event_query *query)
{
    const struct cpu_identity *identity = &query->core_type->identity;
    struct event *event = query->event;

    if (identity_is(identity, "arm") && identity->family == ARM_IMPLEMENTER_APPLE)
        event->encoding.exclude_guest = true; /* its driver takes no other */
    if (event->encoding.type != event->pmu->type)
        return 0;
    if (identity_is_x86(identity))
        event->encoding.config &= ~X86_ENABLE_BITS;
    event->code = event->encoding.config;
    if (pmu_disowns_code(event->pmu, event->code))
        return failure(query->error, EOPNOTSUPP, "this CPU does not implement %s", query->text);
    if (loses_high_umask(query))
        return failure(query->error, EOPNOTSUPP, "this kernel cannot encode %s", query->text);
    return 0;
}

int event_parse(const char *text, const struct machine *machine, int core_type,
                const char *pfm_table, struct event *event, struct error *error)
{
    const struct event_query query = {text,      machine, &machine->core_types[core_type],
                                      pfm_table, event,   error};
    struct event_spec spec;
    int status = event_spec_parse(text, &spec, error);

    *event = (struct event){.code = NO_CODE, .scale = 1};
    if (status == 0)
        status = encode(&query, &spec);
    if (status == 0 && event->pmu && event->pmu->kind == PMU_CORE)
        status = finish_core_event(&query);
    return status;
}

bool encoding_same_modes(const struct encoding *a, const struct encoding *b)
{
    return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
           a->exclude_hv == b->exclude_hv && a->exclude_guest == b->exclude_guest &&
           a->exclude_host == b->exclude_host;
}

bool encoding_equal(const struct encoding *a, const struct encoding *b)
{
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && encoding_same_modes(a, b);
}

bool encoding_is_clock(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_SOFTWARE && (encoding->config == PERF_COUNT_SW_CPU_CLOCK ||
                                                    encoding->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool event_counts_same(const struct event *a, const struct event *b)
{
    return a->code != NO_CODE && a->code == b->code && a->encoding.config1 == b->encoding.config1 &&
           a->encoding.config2 == b->encoding.config2 &&
           encoding_same_modes(&a->encoding, &b->encoding);
}

static void offer_name(void *nearest, const char *name)
{
    nearest_offer(nearest, name);
}

static void offer_entry(void *nearest, const struct libpfm_entry *entry)
{
    nearest_offer(nearest, entry->name);
}

void event_offer_names(const struct machine *machine, const char *pfm_table,
                       struct nearest *nearest)
{
    const struct generic_event *generic;

    for (size_t i = 0; (generic = generic_event_at(i)); i++) {
        nearest_offer(nearest, generic->name);
        if (*generic->alias)
            nearest_offer(nearest, generic->alias);
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figure_name(figure))
            nearest_offer(nearest, figure_name(figure));
    array_each (pmu, &machine->pmus)
        if (pmu_leads_family(machine, pmu))
            pmu_each_event(pmu, offer_name, nearest);
    libpfm_each(machine, 0, pfm_table, false, offer_entry, nearest);
}
