#include "machine/pmu.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"
#include "os/kernel_file.h"
#include "os/os.h"

/* Arm's common events, whose presence the PMU reports: 0x0000 to 0x003f and 0x4000 to 0x403f. */
#define ARM_COMMON_EVENTS 0x403f

struct event_walk {
    void (*visit)(void *context, const char *name);
    void *context;
};

/* NAME.scale and NAME.unit describe an event, and are none. */
static void visit_if_event(void *context, const char *name, bool is_folder)
{
    const struct event_walk *walk = context;

    if (!is_folder && !strchr(name, '.'))
        walk->visit(walk->context, name);
}

void pmu_each_event(const struct pmu *pmu, void (*visit)(void *context, const char *name),
                    void *context)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, PMU_FOLDER "/%s/events", pmu->name);
    os_list(folder, visit_if_event, &(struct event_walk){visit, context});
}

static void add_architected(void *context, const char *name)
{
    struct pmu *pmu = context;
    char text[32];

    kernel_read(text, sizeof text, PMU_FOLDER "/%s/events/%s", pmu->name, name);
    if (text_starts_with(text, "event="))
        intset_add(&pmu->architected, (uint16_t)strtoul(text + strlen("event="), NULL, 0));
}

bool pmu_disowns_code(const struct pmu *pmu, uint64_t code)
{
    return pmu->architected.count > 0 && (code & ~(uint64_t)ARM_COMMON_EVENTS) == 0 &&
           !intset_has(&pmu->architected, (int)code);
}

static const char *family_of(struct arena *arena, const char *name)
{
    const char *suffix = strrchr(name, '_');
    long number;

    if (!suffix || !text_to_long(suffix + 1, 0, LONG_MAX, &number))
        return name;
    return arena_strndup(arena, name, (size_t)(suffix - name));
}

/* -ENOENT for a PMU that counts nothing, such as breakpoint, or whose CPUs are all offline. */
static int classify(struct pmu *pmu)
{
    static const struct {
        const char *name;
        enum pmu_kind kind;
    } by_name[] = {{"cpu", PMU_CORE},
                   {"software", PMU_SOFTWARE},
                   {"tracepoint", PMU_SOFTWARE},
                   {"msr", PMU_PER_CPU}};

    for (size_t i = 0; i < LENGTH(by_name); i++) {
        pmu->kind = by_name[i].kind;
        if (strcmp(pmu->name, by_name[i].name) == 0)
            return 0;
    }
    int status = kernel_read_set(&pmu->cpus, PMU_FOLDER "/%s/cpumask", pmu->name);
    pmu->kind = status == -ENOENT ? PMU_CORE : PMU_PACKAGE;
    if (pmu->kind == PMU_CORE)
        status = kernel_read_set(&pmu->cpus, PMU_FOLDER "/%s/cpus", pmu->name);
    return status == 0 && pmu->cpus.count == 0 ? -ENOENT : status;
}

static int add_pmu(struct machine *machine, const char *name)
{
    struct pmu pmu = {.name = name};
    char type[16];
    int status = kernel_read(type, sizeof type, PMU_FOLDER "/%s/type", name);

    if (status < 0 || (status = classify(&pmu)) < 0) {
        array_free(&pmu.cpus);
        return status;
    }
    pmu.name = arena_strdup(&machine->arena, name);
    pmu.family = pmu.kind == PMU_PACKAGE ? family_of(&machine->arena, pmu.name) : pmu.name;
    pmu.type = (uint32_t)strtoul(type, NULL, 10);
    if (pmu.kind == PMU_CORE && text_starts_with(name, "armv"))
        pmu_each_event(&pmu, add_architected, &pmu);
    *array_push(&machine->pmus) = pmu;
    return 0;
}

struct discovery {
    struct machine *machine;
    int status;
};

/*
 * What is absent, hidden or malformed is left out. Any other failure is kept, because the sum over
 * a family of PMUs would fall short.
 */
static void note_failure(struct discovery *discovery, int status)
{
    if (status < 0 && status != -ENOENT && status != -EACCES && status != -EINVAL)
        discovery->status = status;
}

static void visit_pmu(void *context, const char *name, UNUSED bool is_folder)
{
    struct discovery *discovery = context;

    note_failure(discovery, add_pmu(discovery->machine, name));
}

static int compare_pmus(const void *first, const void *second)
{
    const struct pmu *a = first, *b = second;

    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == PMU_CORE && a->cpus.count > 0 && b->cpus.count > 0)
        return a->cpus.at[0] - b->cpus.at[0];
    return strverscmp(a->name, b->name);
}

int pmus_discover(struct machine *machine)
{
    struct discovery discovery = {.machine = machine};

    note_failure(&discovery, os_list(PMU_FOLDER, visit_pmu, &discovery));
    if (machine->pmus.count == 0) /* sysfs is hidden, so only trying will tell */
        *array_push(&machine->pmus) =
            (struct pmu){.name = "cpu", .family = "cpu", .kind = PMU_CORE, .type = PERF_TYPE_RAW};
    if (!pmu_named(machine, "software"))
        *array_push(&machine->pmus) = (struct pmu){.name = "software",
                                                   .family = "software",
                                                   .kind = PMU_SOFTWARE,
                                                   .type = PERF_TYPE_SOFTWARE};
    qsort(machine->pmus.at, machine->pmus.count, sizeof(struct pmu), compare_pmus);
    return discovery.status;
}

const struct pmu *pmu_named(const struct machine *machine, const char *name)
{
    array_each (pmu, &machine->pmus)
        if (strcasecmp(pmu->name, name) == 0 || strcasecmp(pmu->family, name) == 0)
            return pmu;
    return NULL;
}

bool pmu_leads_family(const struct machine *machine, const struct pmu *pmu)
{
    return pmu == machine->pmus.at || strcmp(pmu[-1].family, pmu->family) != 0;
}
