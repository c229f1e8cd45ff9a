#include "plan/guess_cpu.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "catalog/scope.h"
#include "event/event.h"
#include "hwtop/text.h"

/* Files for a hybrid's small cores name their PMU; those for its big cores need not. */
static bool suits_pmu(const struct layer *cpu, const char *pmu_name)
{
    bool is_small =
        pmu_name && text_starts_with(pmu_name, "cpu_") && strcmp(pmu_name, "cpu_core") != 0;
    bool is_big = pmu_name && strcmp(pmu_name, "cpu_core") == 0, names_another = false;

    array_each (rule, &cpu->match_rules) {
        if (rule->pmu && pmu_name && strcmp(rule->pmu, pmu_name) == 0)
            return true;
        names_another |= rule->pmu != NULL;
    }
    return cpu->match_rules.count && !is_small && !(is_big && names_another);
}

/*
 * How many of the counters have a vendor's name that this scope knows, or with NULL any vendor's
 * name. Generic and sysfs names are left out, as they say nothing of the CPU.
 */
static size_t names_known(const struct scope *scope, const struct imported_counter *given,
                          size_t count, int core_type)
{
    size_t known = 0;

    for (const struct imported_counter *each = given; each < given + count; each++) {
        char name[128];

        snprintf(name, sizeof name, "%.*s", (int)strcspn(each->event, ","), each->event);
        known += each->core_type == core_type && !event_generic_name(name) && strpbrk(name, "._") &&
                 (!scope || scope_event(scope, name, &(size_t){0}));
    }
    return known;
}

/* The plan of one core type alone, were it this CPU; or NULL. */
static struct plan *plan_as(const struct catalog *catalog, const struct layer *cpu,
                            const struct imported_counter *given, size_t count, int core_type)
{
    struct imported_counter *own = xcalloc(count, sizeof *own);
    struct machine *machine = machine_new();
    struct plan *plan = NULL;
    struct error ignored;
    size_t kept = 0;

    for (const struct imported_counter *each = given; each < given + count; each++) {
        if (each->core_type != core_type && each->core_type != ANY_CORE_TYPE)
            continue;
        own[kept] = *each;
        own[kept++].core_type = each->core_type == core_type ? 0 : ANY_CORE_TYPE;
    }
    machine->core_types[0].cpu_file = cpu->name;
    plan_import(machine, catalog, NULL, own, kept, &plan, &ignored);
    machine_unref(machine);
    free(own);
    return plan;
}

static bool bindings_agree(const struct binding *a, const struct binding *b)
{
    return a->missing || b->missing ||
           (formula_same_shape(a->formula, b->formula) &&
            memcmp(a->operands, b->operands, a->operand_count * sizeof *a->operands) == 0);
}

static bool plans_agree(const struct plan *a, const struct plan *b)
{
    bool agree = a && b;

    for (size_t i = 0; agree && i < a->columns.count; i++) {
        const struct column *column = &a->columns.at[i],
                            *twin = plan_column(b, column->metric.name);

        agree = !twin || bindings_agree(column->bindings, twin->bindings);
    }
    return agree;
}

const char *plan_guess_cpu(const struct catalog *catalog, const struct imported_counter *given,
                           size_t count, int core_type, const char *pmu_name, bool *sure)
{
    layer_list best = {0};
    size_t most = 1;

    *sure = true;
    if (names_known(NULL, given, count, core_type) == 0)
        return NULL;
    array_each (cpu, &catalog->cpus) {
        if (!suits_pmu(*cpu, pmu_name))
            continue;
        struct scope scope = scope_of(catalog, *cpu, NULL);
        size_t known = names_known(&scope, given, count, core_type);

        if (known > most)
            best.count = 0;
        if (known >= most) {
            most = known;
            *array_push(&best) = *cpu;
        }
    }
    struct plan *first =
        best.count > 1 ? plan_as(catalog, best.at[0], given, count, core_type) : NULL;
    for (size_t i = 1; *sure && i < best.count; i++) {
        struct plan *other = plan_as(catalog, best.at[i], given, count, core_type);

        *sure = plans_agree(first, other);
        plan_unref(other);
    }
    plan_unref(first);
    const char *name = best.count ? best.at[0]->name : NULL;
    array_free(&best);
    return name;
}

/* Lower-case letters and digits alone, so that "Ice Lake" is "icelake". */
static char *squeeze(char *squeezed, size_t size, const char *text)
{
    size_t length = 0;

    for (; *text && length + 1 < size; text++)
        if (isalnum((unsigned char)*text))
            squeezed[length++] = (char)tolower((unsigned char)*text);
    squeezed[length] = '\0';
    return squeezed;
}

/* "adl", "adl_p" and "Alder Lake" each stand for both of that CPU's files. */
static bool is_called(const struct layer *cpu, const char *name)
{
    size_t stem = strcspn(cpu->name, "_");
    char title[128], wanted[128];

    return (strcspn(name, "_") == stem && strncasecmp(cpu->name, name, stem) == 0) ||
           (strlen(squeeze(wanted, sizeof wanted, name)) > 3 &&
            strstr(squeeze(title, sizeof title, cpu->title), wanted));
}

int plan_find_cpu(const struct catalog *catalog, const char *name, const char *pmu_name,
                  const char **cpu_file, struct error *error)
{
    struct nearest nearest = {.typed = name};
    const struct layer *best = NULL;
    int best_rank = 0;

    array_each (cpu, &catalog->cpus) {
        bool is_exact = strcasecmp((*cpu)->name, name) == 0;
        bool is_hybrid = pmu_name && text_starts_with(pmu_name, "cpu_");
        int rank =
            !is_exact && !is_called(*cpu, name)
                ? 0
                : 1 + (is_exact ? 2 : 0) + (suits_pmu(*cpu, pmu_name) ? (is_hybrid ? 4 : 1) : 0);

        nearest_offer(&nearest, (*cpu)->name);
        if (rank > best_rank) {
            best = *cpu;
            best_rank = rank;
        }
    }
    if (!best)
        return failure(error, EINVAL, "unknown CPU model '%s'%s", name,
                       *nearest.hint ? nearest.hint : "; hwtop-metrics(7) lists them");
    *cpu_file = best->name;
    return 0;
}
