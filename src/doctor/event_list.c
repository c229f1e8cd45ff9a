#include "hwtop/event_list.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "catalog/scope.h"
#include "event/figure.h"
#include "event/lookup.h"
#include "hwtop/text.h"
#include "machine/pmu.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "probe/probe.h"

#define MODE_MODIFIERS ":u :k :h :H :G"

struct loader {
    struct event_list *list;
    const struct machine *machine;
    int core_type;
    struct scope scope;
    const struct pmu *pmu;          /* whose events are being listed */
    const char *fields;             /* that PMU's */
    const char *folder, *subsystem; /* of the tracepoints being listed */
    const char *unlisted;           /* the description of a libpfm4 event that needs a unit mask */
};

static const char *keep(struct loader *loader, const char *text)
{
    return text_trim(text_clean(arena_strdup(&loader->list->arena, text ? text : "")));
}

static void add(struct loader *loader, const char *name, const char *origin,
                const char *description, const char *modifiers, bool is_unit_mask)
{
    *array_push(&loader->list->events) =
        (struct listed_event){keep(loader, name), keep(loader, origin), keep(loader, description),
                              keep(loader, modifiers), is_unit_mask};
}

/* Some names mean nothing alone: they need a unit mask, or a value for a field. */
static bool stands_alone(const struct loader *loader, const char *name)
{
    struct event event;
    struct error ignored;
    int status = event_parse(name, loader->machine, loader->core_type,
                             scope_pfm_table(&loader->scope), &event, &ignored);

    return status == 0 || status == -EOPNOTSUPP;
}

static int compare_names(const void *first, const void *second)
{
    const struct listed_event *a = first, *b = second;

    return strverscmp(a->name, b->name);
}

static void sort_since(struct event_list *list, size_t first)
{
    qsort(list->events.at + first, list->events.count - first, sizeof *list->events.at,
          compare_names);
}

static void load_generic(struct loader *loader)
{
    const struct generic_event *generic;
    char description[128];

    for (size_t i = 0; (generic = generic_event_at(i)); i++) {
        snprintf(description, sizeof description, "%s%s%s", generic->description,
                 *generic->alias ? "; also " : "", generic->alias);
        add(loader, generic->name, "generic", description, MODE_MODIFIERS, false);
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figure_name(figure))
            add(loader, figure_name(figure), "proc", figure_description(figure), "", false);
}

static void add_field(void *context, const char *name, UNUSED bool is_folder)
{
    struct loader *loader = context;

    loader->fields = arena_printf(&loader->list->arena, "%s %s=N", loader->fields, name);
}

static void add_sysfs_event(void *context, const char *event)
{
    struct loader *loader = context;
    const struct pmu *pmu = loader->pmu;
    char name[EVENT_MAX_LENGTH + 1], terms[256], unit[32], description[300];

    snprintf(name, sizeof name, "%s/%s/", pmu->family, event);
    if (!stands_alone(loader, name))
        return;
    kernel_read(terms, sizeof terms, PMU_FOLDER "/%s/events/%s", pmu->name, event);
    kernel_read(unit, sizeof unit, PMU_FOLDER "/%s/events/%s.unit", pmu->name, event);
    snprintf(description, sizeof description, "%s%s%s", terms, *unit ? ", in " : "", unit);
    add(loader, name, pmu->family, description, loader->fields, false);
}

static void load_sysfs(struct loader *loader, const struct pmu *pmu)
{
    size_t first = loader->list->events.count;
    char folder[PATH_MAX];

    loader->pmu = pmu;
    loader->fields = pmu->kind == PMU_CORE ? MODE_MODIFIERS : "";
    snprintf(folder, sizeof folder, PMU_FOLDER "/%s/format", pmu->name);
    os_list(folder, add_field, loader);
    pmu_each_event(pmu, add_sysfs_event, loader);
    sort_since(loader->list, first);
}

static bool is_listed(const struct event_list *list, const char *name)
{
    array_each (event, &list->events)
        if (strcasecmp(event->name, name) == 0)
            return true;
    return false;
}

/* An alias is described by its event's name, which comes before it in the file. */
static void load_cpu_file(struct loader *loader)
{
    const struct scope *scope = &loader->scope;
    size_t first = loader->list->events.count;

    for (size_t layer = 0; layer < scope->count; layer++) {
        const char *main_name = "";

        array_each (event, &scope->layers[layer]->events) {
            char description[EVENT_MAX_LENGTH + 1];
            size_t depth = 0;

            main_name = event->is_alias ? main_name : event->name;
            if (!event->text || scope_event(scope, event->name, &depth) != event ||
                is_listed(loader->list, event->name))
                continue;
            snprintf(description, sizeof description, "%s%s%s", event->text,
                     event->is_alias ? ", another name for " : "",
                     event->is_alias ? main_name : "");
            add(loader, event->name, scope->cpu->name, description, MODE_MODIFIERS, false);
        }
    }
    sort_since(loader->list, first);
}

/* The unit masks of an event that needs one are listed as events, with both descriptions. */
static void add_libpfm_entry(void *context, const struct libpfm_entry *entry)
{
    struct loader *loader = context;
    bool is_whole = stands_alone(loader, entry->name);

    if (!entry->is_unit_mask)
        loader->unlisted = is_whole ? NULL : keep(loader, entry->description);
    if (is_whole && !loader->unlisted) {
        add(loader, entry->name, entry->table, entry->description, entry->modifiers,
            entry->is_unit_mask);
    } else if (is_whole) {
        char *both = xasprintf("%s (%s)", entry->description, loader->unlisted);

        add(loader, entry->name, entry->table, both, entry->modifiers, false);
        free(both);
    }
}

static void add_tracepoint(void *context, const char *event, bool is_folder)
{
    struct loader *loader = context;
    char name[EVENT_MAX_LENGTH + 1];

    if (!is_folder ||
        kernel_read_number(-1, "%s/%s/%s/id", loader->folder, loader->subsystem, event) < 0)
        return;
    snprintf(name, sizeof name, "%s:%s", loader->subsystem, event);
    add(loader, name, "tracepoint", "", "", false);
}

static void add_subsystem(void *context, const char *name, bool is_folder)
{
    struct loader *loader = context;
    char folder[PATH_MAX];

    loader->subsystem = name;
    snprintf(folder, sizeof folder, "%s/%s", loader->folder, name);
    if (is_folder)
        os_list(folder, add_tracepoint, loader);
}

static void load_tracepoints(struct loader *loader)
{
    size_t first = loader->list->events.count;

    loader->folder = sysfs_tracepoint_folder();
    if (loader->folder)
        os_list(loader->folder, add_subsystem, loader);
    sort_since(loader->list, first);
}

void event_list_load(struct event_list *list, const struct machine *machine,
                     const struct catalog *catalog)
{
    struct loader loader = {.list = list, .machine = machine};
    const char *last_table = NULL;

    *list = (struct event_list){0};
    load_generic(&loader);
    for (; loader.core_type < machine->core_type_count; loader.core_type++) {
        loader.scope = scope_of_core_type(catalog, machine, loader.core_type, NULL);
        const char *table = scope_pfm_table(&loader.scope);

        if (machine->core_types[loader.core_type].pmu)
            load_sysfs(&loader, machine->core_types[loader.core_type].pmu);
        load_cpu_file(&loader);
        if (!last_table || strcmp(table, last_table) != 0)
            libpfm_each(machine, loader.core_type, table, !last_table, add_libpfm_entry, &loader);
        last_table = table;
    }
    loader.core_type = 0;
    array_each (pmu, &machine->pmus)
        if (pmu->kind != PMU_CORE && pmu_leads_family(machine, pmu))
            load_sysfs(&loader, pmu);
    load_tracepoints(&loader);
}

void event_list_free(struct event_list *list)
{
    array_free(&list->events);
    arena_free(&list->arena);
}

bool listed_event_matches(const struct listed_event *event, const char *pattern)
{
    for (const char *word = pattern; *(word += strspn(word, " "));) {
        int length = (int)strcspn(word, " ");
        char *glob = xasprintf("*%.*s*", length, word);

        for (char *at = glob; (at = strpbrk(at, ".:"));)
            *at = '?'; /* vendors write a dot where libpfm4 writes a colon */
        bool matches = fnmatch(glob, event->name, FNM_CASEFOLD) == 0 ||
                       fnmatch(glob, event->description, FNM_CASEFOLD) == 0;
        free(glob);
        if (!matches)
            return false;
        word += length;
    }
    return true;
}

static enum missing probe_text(const char *text, const struct machine *machine, int core_type,
                               const struct scope *scope)
{
    struct event event;
    struct error ignored;

    if (event_parse(text, machine, core_type, scope_pfm_table(scope), &event, &ignored) != 0)
        return MISSING_UNSUPPORTED;
    if (event.figure) /* from /proc, if need be */
        return figure_exists(event.figure, machine) ? MISSING_NONE : MISSING_UNSUPPORTED;
    if (event.kernel_only && !machine->access.kernel)
        return MISSING_FORBIDDEN;
    /* Opening a tracepoint patches the kernel, and closing it takes tens of milliseconds. */
    if (event.encoding.type == PERF_TYPE_TRACEPOINT)
        return MISSING_NONE;
    if (event.pmu->kind == PMU_CORE && machine->core_types[core_type].hardware != MISSING_NONE)
        return machine->core_types[core_type].hardware;
    event.encoding.exclude_kernel |= !machine->access.kernel && event.pmu->kind <= PMU_SOFTWARE;
    return probe_classify(probe_event(machine, &event));
}

enum missing listed_event_probe(const struct listed_event *event, const struct machine *machine,
                                const struct catalog *catalog)
{
    enum missing missing = MISSING_UNSUPPORTED;

    for (int core_type = 0; core_type < machine->core_type_count; core_type++) {
        struct scope scope = scope_of_core_type(catalog, machine, core_type, NULL);
        size_t depth = 0;
        const struct named_event *named = scope_event(&scope, event->name, &depth);
        const char *text = named && named->text ? named->text : event->name;
        enum missing here = probe_text(text, machine, core_type, &scope);

        if (here == MISSING_NONE)
            return here;
        missing = MAX(here, missing);
    }
    return missing;
}
