/* The vendors' event names, as libpfm4 encodes them. */
#include "event/lookup.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "event/libpfm_load.h"

#define ALL_MODES (PFM_PLM0 | PFM_PLM3 | PFM_PLMH)

/* Where libpfm 4.13 gives a vendor's name the code of some other event. */
static const struct {
    const char *pattern; /* of the fully qualified name */
    uint16_t wrong, right;
} corrections[] = {
    {"*::INST_RETIRED:ANY:*", 0x100, 0xc0},
    {"spr::INST_RETIRED:ANY:*", 0x1c0, 0xc0},
    {"*::CPU_CLK_UNHALTED:THREAD:*", 0x200, 0x3c},
    {"*::TOPDOWN:BACKEND_BOUND_SLOTS:*", 0x200, 0x2a4},
    {"*::TOPDOWN:BAD_SPEC_SLOTS:*", 0x400, 0x4a4},
    {"*::TOPDOWN:BR_MISPREDICT_SLOTS:*", 0x800, 0x8a4},
    {"*::TOPDOWN:MEMORY_BOUND_SLOTS:*", 0x1000, 0x10a4},
    {"*::L2_RQSTS:DEMAND_DATA_RD_HIT:*", 0x4124, 0xc124},
    {"*::L2_RQSTS:*RFO_HIT:*", 0x4224, 0xc224},
    {"*::L2_RQSTS:CODE_RD_HIT:*", 0x4424, 0xc424},
    {"*::L2_RQSTS:*PF_HIT:*", 0xd824, 0xd024},
    {"*::L2_RQSTS:*PF_MISS:*", 0x3824, 0x3024},
};

static bool describe_table(pfm_pmu_t id, pfm_pmu_info_t *table)
{
    *table = (pfm_pmu_info_t){.size = sizeof *table};
    return libpfm()->get_pmu_info(id, table) == PFM_SUCCESS;
}

/* What libpfm4 detects holds only for the first CPU of the real machine. */
static bool table_applies(const pfm_pmu_info_t *table, const struct machine *machine,
                          const struct core_type *type, const char *pfm_table)
{
    bool detected = table->is_present && !machine->simulated;

    if (table->type != PFM_PMU_TYPE_CORE)
        return detected && table->type == PFM_PMU_TYPE_UNCORE;
    if (*pfm_table)
        return strcasecmp(table->name, pfm_table) == 0;
    return detected && type->identity.model == machine->core_types[0].identity.model;
}

static uint64_t correct(const char *full_name, uint64_t config)
{
    for (size_t i = 0; i < LENGTH(corrections); i++)
        if ((uint16_t)config == corrections[i].wrong &&
            fnmatch(corrections[i].pattern, full_name, 0) == 0)
            return config ^ corrections[i].wrong ^ corrections[i].right;
    return config;
}

static const struct pmu *pmu_of_type(const struct machine *machine, uint32_t type)
{
    array_each (pmu, &machine->pmus)
        if (pmu->type == type && pmu->kind != PMU_CORE)
            return pmu;
    return NULL;
}

static int encode(const struct event_query *query, const char *name, const pfm_pmu_info_t *table)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    char *full_name = NULL;
    pfm_perf_encode_arg_t request = {.attr = &attr, .fstr = &full_name, .size = sizeof request};
    int status = libpfm()->get_os_event_encoding(name, ALL_MODES, PFM_OS_PERF_EVENT, &request);
    const struct pmu *pmu = query->core_type->pmu;
    struct encoding *encoding = &query->event->encoding;

    if (status == PFM_SUCCESS)
        *encoding = (struct encoding){.config = correct(full_name, attr.config),
                                      .config1 = attr.config1,
                                      .config2 = attr.config2};
    free(full_name);
    if (table->type == PFM_PMU_TYPE_CORE) {
        encoding->exclude_user = attr.exclude_user;
        encoding->exclude_kernel = attr.exclude_kernel;
        encoding->exclude_host = attr.exclude_host;
        /* libpfm4 also excludes guests when nobody asked. */
        encoding->exclude_guest = attr.exclude_guest && strcasestr(name, ":mh");
    } else if (status == PFM_SUCCESS || status == PFM_ERR_NOTSUPP || status == PFM_ERR_NOTFOUND) {
        if (status != PFM_SUCCESS || !(pmu = pmu_of_type(query->machine, attr.type)))
            return failure(query->error, EOPNOTSUPP, "this machine has no %s PMU", table->name);
        query->event->one_member = true;
    }
    if (status != PFM_SUCCESS)
        return failure(query->error, EINVAL, "event '%s': %s; see hwtop --list-events %.*s",
                       query->text, libpfm()->strerror(status), (int)strcspn(query->text, ":."),
                       query->text);
    return event_set_pmu(query, pmu);
}

/* The table that has the event, whatever unit masks and modifiers follow its name. */
static bool find_table(const char *name, pfm_pmu_info_t *table)
{
    const char *scope = strstr(name, "::"), *start = scope ? scope + 2 : name;
    pfm_event_info_t event = {.size = sizeof event};
    char *bare = xasprintf("%.*s", (int)(start - name + (long)strcspn(start, ":.")), name);
    int index = libpfm()->find_event(bare);

    free(bare);
    return index >= 0 && libpfm()->get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
           describe_table(event.pmu, table);
}

int libpfm_encode(const struct event_query *query, const char *name)
{
    char scoped[2 * EVENT_MAX_LENGTH];
    pfm_pmu_info_t table;

    /* Hyphens are for the names in sysfs, which presets try on any CPU. */
    if (strchr(name, ',') || name[strcspn(name, "-:")] == '-' || !libpfm())
        return -ENOENT;
    snprintf(scoped, sizeof scoped, "%s::%s", query->pfm_table, name);
    if (*query->pfm_table && !strstr(name, "::") && find_table(scoped, &table))
        return encode(query, scoped, &table);
    if (!find_table(name, &table))
        return -ENOENT;
    if (table_applies(&table, query->machine, query->core_type, query->pfm_table))
        return encode(query, name, &table);
    if (!strstr(name, "::"))
        return -ENOENT;
    return failure(query->error, EOPNOTSUPP, "libpfm4's %s table is for other hardware",
                   table.name);
}

static bool describe_attribute(int event, int index, pfm_event_attr_info_t *attribute)
{
    *attribute = (pfm_event_attr_info_t){.size = sizeof *attribute};
    return libpfm()->get_event_attr_info(event, index, PFM_OS_PERF_EVENT, attribute) == PFM_SUCCESS;
}

/* Like ":u :k :e :i :c=N". */
static void list_modifiers(const pfm_event_info_t *event, char *text, size_t size)
{
    pfm_event_attr_info_t attribute;

    *text = '\0';
    for (int i = 0; i < event->nattrs && describe_attribute(event->idx, i, &attribute); i++) {
        size_t length = strlen(text);

        if (attribute.type == PFM_ATTR_MOD_BOOL || attribute.type == PFM_ATTR_MOD_INTEGER)
            snprintf(text + length, size - length, "%s:%s%s", length ? " " : "", attribute.name,
                     attribute.type == PFM_ATTR_MOD_INTEGER ? "=N" : "");
    }
}

static void visit_event(const pfm_pmu_info_t *table, const pfm_event_info_t *event,
                        void (*visit)(void *context, const struct libpfm_entry *entry),
                        void *context)
{
    char name[EVENT_MAX_LENGTH + 1], modifiers[256];
    struct libpfm_entry entry = {table->name, name, event->desc, modifiers, false};
    bool is_core = table->type == PFM_PMU_TYPE_CORE;
    pfm_event_attr_info_t mask;

    list_modifiers(event, modifiers, sizeof modifiers);
    snprintf(name, sizeof name, "%s%s%s", is_core ? "" : table->name,
             is_core ? "" : "::", event->name);
    visit(context, &entry);
    size_t length = strlen(name);
    for (int i = 0; i < event->nattrs && describe_attribute(event->idx, i, &mask); i++) {
        if (mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name + length, sizeof name - length, ":%s", mask.name);
        entry.description = mask.desc;
        entry.is_unit_mask = true;
        visit(context, &entry);
    }
}

/* The tables of a PMU's second and later units, such as skx_unc_imc1, repeat the first's. */
static bool is_repeat(const pfm_pmu_info_t *table)
{
    return fnmatch("*[1-9]?(0)", table->name, FNM_EXTMATCH) == 0;
}

void libpfm_each(const struct machine *machine, int core_type, const char *pfm_table,
                 bool other_pmus, void (*visit)(void *context, const struct libpfm_entry *entry),
                 void *context)
{
    pfm_pmu_info_t table;

    for (pfm_pmu_t id = PFM_PMU_NONE; libpfm() && id < PFM_PMU_MAX; id++) {
        if (!describe_table(id, &table) ||
            (table.type != PFM_PMU_TYPE_CORE && (!other_pmus || is_repeat(&table))) ||
            !table_applies(&table, machine, &machine->core_types[core_type], pfm_table))
            continue;
        for (int index = table.first_event; index >= 0; index = libpfm()->get_event_next(index)) {
            pfm_event_info_t event = {.size = sizeof event};

            if (libpfm()->get_event_info(index, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
                visit_event(&table, &event, visit, context);
        }
    }
}
