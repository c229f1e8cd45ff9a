#include "source/replay/rebind.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "catalog/event.h"
#include "hwtop/text.h"

#define AMD_HIGH_EVENT_SHIFT 24 /* bits 8 to 11 of the event go to bits 32 to 35 */

/* The code of terms such as "event=0xc4,umask=0x1". False if one of them is not understood. */
static bool code_of_terms(const struct event_label *label, uint64_t *code)
{
    static const struct {
        const char *name;
        int shift;
    } fields[] = {{"config", 0}, {"event", 0}, {"umask", 8}, {"edge", 18},
                  {"any", 21},   {"inv", 23},  {"cmask", 24}};
    struct event_label copy = *label;
    char *rest = copy.event;

    *code = 0;
    for (char *term; (term = strsep(&rest, ","));) {
        const char *name = strsep(&term, "=");
        uint64_t value = term ? strtoull(term, NULL, 0) : 1;
        size_t i = 0;

        while (i < LENGTH(fields) && strcmp(fields[i].name, name) != 0)
            i++;
        if (i == LENGTH(fields))
            return false;
        if (strcmp(name, "event") == 0 && strcmp(label->pmu, "cpu") == 0)
            value = (value & 0xff) | (value & 0xf00) << AMD_HIGH_EVENT_SHIFT;
        *code |= value << fields[i].shift;
    }
    return true;
}

static const char *event_of(const struct event_label *label, struct arena *arena)
{
    uint64_t code;

    if (event_label_has_core_pmu(label) && code_of_terms(label, &code))
        return arena_printf(arena, "r%" PRIx64, code);
    if (*label->pmu)
        return arena_printf(arena, "%s/%s/", label->pmu, label->event);
    return arena_strdup(arena, label->event);
}

/* The hardware counters decide, where there are any. */
static enum privilege commonest_privilege(const struct given_counter *given, size_t count)
{
    size_t votes[PRIVILEGE_OTHER + 1] = {0};
    enum privilege commonest = PRIVILEGE_ALL;
    struct event_label label;

    for (size_t i = 0; i < count; i++) {
        event_label_parse(given[i].name, &label);
        votes[event_label_privilege(&label)] += given[i].core_type == ANY_CORE_TYPE ? 1 : count;
    }
    for (enum privilege each = PRIVILEGE_ALL; each <= PRIVILEGE_OTHER; each++)
        commonest = votes[each] > votes[commonest] ? each : commonest;
    return commonest;
}

/* Switches and migrations happen in the kernel, so in user mode they count a false 0. */
static bool suits_formulas(const struct given_counter *given, const struct event_label *label,
                           enum privilege common)
{
    const char *generic = event_generic_name(label->event);
    enum privilege privilege = event_label_privilege(label);

    if (privilege == PRIVILEGE_USER && generic &&
        (strstr(generic, "-switches") || strstr(generic, "-migrations")))
        return false;
    return privilege == common || (given->core_type == ANY_CORE_TYPE && privilege == PRIVILEGE_ALL);
}

enum privilege rebind_name_events(struct given_counter *given, size_t count, struct arena *arena)
{
    enum privilege common = commonest_privilege(given, count);
    struct event_label label;

    for (size_t i = 0; i < count; i++) {
        event_label_parse(given[i].name, &label);
        if (!suits_formulas(&given[i], &label, common))
            given[i].event = given[i].name;
        else if (!given[i].event)
            given[i].event = event_of(&label, arena);
    }
    return common;
}

static struct given_counter *list_counters(const struct plan *old, struct arena *arena)
{
    struct given_counter *given = arena_alloc(arena, old->counters.count, sizeof *given);

    for (size_t i = 0; i < old->counters.count; i++)
        given[i] = (struct given_counter){.name = old->counters.at[i].name,
                                          .core_type = old->counters.at[i].core_type};
    array_each (group, &old->groups)
        for (size_t i = 0; i < group->count; i++)
            given[group->first + i].group = (int)group->first;
    return given;
}

int rebind_plan(const struct plan *old, const struct catalog *catalog, const struct preset *preset,
                struct plan **plan, struct error *error)
{
    struct arena arena = {0};
    struct given_counter *given = list_counters(old, &arena);

    rebind_name_events(given, old->counters.count, &arena);
    int status = plan_adopt(old->machine, catalog, preset, given, old->counters.count, plan, error);
    if (status == 0)
        (*plan)->user_only = old->user_only;
    arena_free(&arena);
    return status;
}
