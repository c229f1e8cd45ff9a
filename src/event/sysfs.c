/* The events and format terms that PMUs publish in sysfs, and the tracepoints of tracefs. */
#include "event/lookup.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"
#include "machine/pmu.h"
#include "os/kernel_file.h"
#include "os/os.h"

/* Names that some machines have. Where they are absent they are unsupported, not mistyped. */
static const char known_pmus[] = "@(cpu?(_core|_atom|_lowpower)|msr|power?(_core)|cstate_*|i915*|"
                                 "uncore_*|amd_*|arm*|apple_*|hisi_*|nvidia_*)";
static const char known_events[] =
    "@(slots|topdown-@(retiring|bad-spec|[fb]e-bound|heavy-ops|br-mispredict|fetch-lat|mem-bound|"
    "total-slots|slots-@(issued|retired)|@(fetch|recovery)-bubbles)|mem-@(loads|stores)|"
    "energy-@(cores|core|pkg|ram|gpu|psys)|tsc|[am]perf|smi|cpu_cycles|inst_retired)";
static const char known_terms[] = "@(event|umask|edge|pc|any|inv|cmask|eq|in_tx?(_cp)|offcore_rsp|"
                                  "ldlat|frontend|long|rdwrmask)";

/* Whether it can name a file, and nothing outside that file's folder. */
static bool is_word(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-", text[length])))
        length++;
    return length > 0 && !text[length];
}

/* A file in one of the PMU's folders, by its name in lower case or as typed. Returns its length. */
static int read_entry(char *text, size_t size, const struct pmu *pmu, const char *folder,
                      const char *name, const char *suffix)
{
    char lower[EVENT_MAX_LENGTH + 1];

    if (!is_word(name))
        return -ENOENT;
    snprintf(lower, sizeof lower, "%s", name);
    text_lower(lower);
    int length =
        kernel_read(text, size, PMU_FOLDER "/%s/%s/%s%s", pmu->name, folder, lower, suffix);
    if (length == -ENOENT && strcmp(lower, name) != 0)
        length = kernel_read(text, size, PMU_FOLDER "/%s/%s/%s%s", pmu->name, folder, name, suffix);
    return length;
}

static uint64_t *config_named(struct encoding *encoding, const char *name, size_t length)
{
    static const char *const names[] = {"config", "config1", "config2"};
    uint64_t *configs[] = {&encoding->config, &encoding->config1, &encoding->config2};

    for (size_t i = 0; i < LENGTH(names); i++)
        if (strlen(names[i]) == length && strncasecmp(names[i], name, length) == 0)
            return configs[i];
    return NULL;
}

int sysfs_apply_format(struct encoding *encoding, const char *format, uint64_t value)
{
    const char *at = strchrnul(format, ':');
    uint64_t *config = config_named(encoding, format, (size_t)(at - format));

    if (!config || !*at)
        return -EINVAL;
    do {
        char *end;
        unsigned long first = strtoul(at + 1, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

        if (end == at + 1 || first > last || last > 63)
            return -EINVAL;
        for (unsigned long bit = first; bit <= last; bit++, value >>= 1)
            *config = (*config & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
        at = end;
    } while (*at == ',');
    return *at ? -EINVAL : value ? -ERANGE : 0;
}

static void offer_entry(void *nearest, const char *name, UNUSED bool is_folder)
{
    if (is_word(name))
        nearest_offer(nearest, name);
}

static int fail_for_term(const struct event_query *query, const struct pmu *pmu,
                         const struct event_term *term)
{
    struct nearest nearest = {.typed = term->key};
    const char *folder = term->value ? "format" : "events";
    char path[PATH_MAX];
    bool is_sound = name_matches(term->key, term->value ? known_terms : known_events) ||
                    (!term->value && pmu->kind == PMU_PACKAGE);

    snprintf(path, sizeof path, PMU_FOLDER "/%s/%s", pmu->name, folder);
    os_list(path, offer_entry, &nearest);
    return failure(query->error, (is_sound ? EOPNOTSUPP : EINVAL),
                   "event '%s': %s has no %s '%s'%s", query->text, pmu->family,
                   term->value ? "field" : "event", term->key, nearest.hint);
}

/* -ENOENT, with no message, if the PMU has no such field. */
static int apply_field(const struct event_query *query, const struct pmu *pmu,
                       const struct event_term *term)
{
    uint64_t *config = config_named(&query->event->encoding, term->key, strlen(term->key));
    char format[128];

    if (!config && read_entry(format, sizeof format, pmu, "format", term->key, "") <= 0)
        return -ENOENT;
    if (term->value && *term->value == '?')
        return failure(query->error, EINVAL, "event '%s' needs a value for %s", query->text,
                       term->key);
    if (config) {
        *config = term->number;
        return 0;
    }
    int status = sysfs_apply_format(&query->event->encoding, format, term->number);
    if (status == -ERANGE)
        return failure(query->error, EINVAL, "event '%s': %s=%s does not fit in %s", query->text,
                       term->key, term->value, format);
    if (status < 0)
        return failure(query->error, EOPNOTSUPP, "event '%s': cannot set %s, which is in %s",
                       query->text, term->key, format);
    return 0;
}

static bool has_term(const struct event_spec *spec, const char *key)
{
    for (size_t i = 0; i < spec->term_count; i++)
        if (strcasecmp(spec->terms[i].key, key) == 0)
            return true;
    return false;
}

static int apply_scale(const struct event_query *query, const struct pmu *pmu, const char *name)
{
    char text[64];
    int length = read_entry(text, sizeof text, pmu, "events", name, ".scale");
    double *scale = &query->event->scale;

    /* A unit without its scale would have raw steps shown as joules. */
    if ((length == -ENOENT && read_entry(text, sizeof text, pmu, "events", name, ".unit") <= 0) ||
        (length > 0 && text_to_double(text, scale) && *scale > 0))
        return 0;
    return failure(query->error, EOPNOTSUPP, "cannot read the scale of %s", query->text);
}

/* Applies a file of the events folder, but for the fields that the user gave. Else -ENOENT. */
static int apply_alias(const struct event_query *query, const struct pmu *pmu, const char *name,
                       const struct event_spec *given)
{
    char text[EVENT_MAX_LENGTH + 1];
    struct event_spec alias;

    if (read_entry(text, sizeof text, pmu, "events", name, "") <= 0)
        return -ENOENT;
    int status = event_spec_parse(text, &alias, query->error);
    for (size_t i = 0; status == 0 && i < alias.term_count; i++)
        if (!given || !has_term(given, alias.terms[i].key))
            status = apply_field(query, pmu, &alias.terms[i]);
    if (status == -ENOENT)
        return failure(query->error, EOPNOTSUPP, "event '%s' uses a field that %s lacks",
                       query->text, pmu->family);
    return status < 0 ? status : apply_scale(query, pmu, name);
}

int sysfs_encode_alias(const struct event_query *query, const struct pmu *pmu, const char *name)
{
    int status = apply_alias(query, pmu, name, NULL);

    return status < 0 ? status : event_set_pmu(query, pmu);
}

int sysfs_encode_name(const struct event_query *query, const char *name)
{
    const struct pmu *other_core = NULL;
    char text[2];

    array_each (pmu, &query->machine->pmus) {
        if (pmu->kind == PMU_SOFTWARE || !pmu_leads_family(query->machine, pmu) ||
            read_entry(text, sizeof text, pmu, "events", name, "") < 0)
            continue;
        if (pmu->kind != PMU_CORE || pmu == query->core_type->pmu)
            return sysfs_encode_alias(query, pmu, name);
        other_core = pmu;
    }
    if (other_core)
        return failure(query->error, EOPNOTSUPP, "only %s has %s", other_core->name, name);
    if (!name_matches(name, known_events))
        return -ENOENT;
    if (!query->core_type->pmu)
        return event_set_pmu(query, NULL);
    return failure(query->error, EOPNOTSUPP, "this machine has no event %s", name);
}

/*
 * As in perf, "cpu" is the core PMU of any core type, the prefix "uncore_" may be left out, and
 * NAME_* stands for a whole family.
 */
static int find_pmu(const struct event_query *query, const char *typed, const struct pmu **pmu)
{
    char name[EVENT_MAX_LENGTH + 1], uncore[sizeof name + sizeof "uncore_"];
    struct nearest nearest = {.typed = name};
    int wildcard = name_matches(typed, "*_[*]") ? 2 : name_matches(typed, "*[*]") ? 1 : 0;

    snprintf(name, sizeof name, "%.*s", (int)strlen(typed) - wildcard, typed);
    if (strcasecmp(name, "cpu") == 0)
        return (*pmu = query->core_type->pmu) ? 0 : event_set_pmu(query, NULL);
    snprintf(uncore, sizeof uncore, "uncore_%s", name);
    if (!(*pmu = pmu_named(query->machine, name)) && !(*pmu = pmu_named(query->machine, uncore))) {
        if (name_matches(name, known_pmus))
            return failure(query->error, EOPNOTSUPP, "this machine has no %s PMU", name);
        nearest_offer(&nearest, "cpu");
        array_each (other, &query->machine->pmus)
            nearest_offer(&nearest, other->family);
        return failure(query->error, EINVAL, "event '%s': no PMU is named '%s'%s", query->text,
                       name, nearest.hint);
    }
    if ((*pmu)->kind == PMU_CORE && *pmu != query->core_type->pmu)
        return failure(query->error, EOPNOTSUPP, "it counts only on %s", (*pmu)->name);
    query->event->one_member =
        strcmp((*pmu)->name, (*pmu)->family) != 0 &&
        (!strcasecmp((*pmu)->name, name) || !strcasecmp((*pmu)->name, uncore));
    return 0;
}

/* A bare word is an event, a field set to 1, or on a core PMU any other name of an event. */
static int apply_term(const struct event_query *query, const struct pmu *pmu,
                      const struct event_spec *spec, const struct event_term *term)
{
    int status = term->value ? -ENOENT : apply_alias(query, pmu, term->key, spec);

    if (status == -ENOENT)
        status = apply_field(query, pmu, term);
    if (status == -ENOENT && !term->value && pmu->kind == PMU_CORE && term == spec->terms) {
        status = event_encode_name(query, term->key);
        bool takes_fields = spec->term_count == 1 || query->event->encoding.type == pmu->type;
        if (status == 0 && (query->event->pmu != pmu || !takes_fields))
            status = -ENOENT;
    }
    return status == -ENOENT ? fail_for_term(query, pmu, term) : status;
}

int sysfs_encode_terms(const struct event_query *query, const struct event_spec *spec)
{
    const struct pmu *pmu = NULL;
    int status = find_pmu(query, spec->pmu, &pmu);

    for (size_t i = 0; status == 0 && i < spec->term_count; i++)
        status = apply_term(query, pmu, spec, &spec->terms[i]);
    return status < 0 || query->event->pmu ? status : event_set_pmu(query, pmu);
}

const char *sysfs_tracepoint_folder(void)
{
    static const char *const folders[] = {"/sys/kernel/tracing/events",
                                          "/sys/kernel/debug/tracing/events"};

    for (size_t i = 0; i < LENGTH(folders); i++) {
        int fd = os_open(folders[i]);

        os_close(fd);
        if (fd >= 0)
            return folders[i];
    }
    return NULL;
}

int sysfs_encode_tracepoint(const struct event_query *query, const char *name)
{
    const struct pmu *pmu = pmu_named(query->machine, "tracepoint");
    const char *colon = strchr(name, ':');

    if (!colon || fnmatch("+([a-z0-9_-]):+([a-zA-Z0-9_])", name, FNM_EXTMATCH) != 0)
        return -ENOENT;
    const char *folder = sysfs_tracepoint_folder();
    query->event->kernel_only = true;
    if (!pmu || !folder)
        return failure(query->error, EOPNOTSUPP,
                       "tracepoints need a readable tracefs on /sys/kernel/tracing");
    long id = kernel_read_number(-1, "%s/%.*s/%s/id", folder, (int)(colon - name), name, colon + 1);
    if (id < 0)
        return -ENOENT;
    query->event->encoding.config = (uint64_t)id;
    return event_set_pmu(query, pmu);
}
