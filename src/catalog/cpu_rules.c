/* The rules of a CPU file: which CPUs it describes, and where their events can be counted. */
#include "catalog/layer.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#define EVENT_BITS UINT64_C(0xf000000ff) /* AMD keeps an event number's top bits at 32 */
#define EVENT_AND_MASK_BITS (EVENT_BITS | 0xff00)

static const struct range ANYTHING = {INT_MIN, INT_MAX};

/* "3c" or "d0-d2". Returns the digits of the first number, or 0 if it is neither. */
static size_t scan_hex_range(const char *word, uint64_t *first, uint64_t *last)
{
    char *end;

    if (!word || !isxdigit((unsigned char)*word))
        return 0;
    *first = *last = strtoull(word, &end, 16);
    size_t digits = (size_t)(end - word);
    if (*end == '-')
        *last = strtoull(end + 1, &end, 16);
    return *end || *last < *first ? 0 : digits;
}

static bool scan_range(const char *word, struct range *range)
{
    uint64_t first, last;

    if (!scan_hex_range(word, &first, &last) || last > INT_MAX)
        return false;
    *range = (struct range){(int)first, (int)last};
    return true;
}

int layer_take_match(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    char *rest, *word = strtok_r(arena_strdup(&layer->arena, entry->value), SPACES, &rest);
    struct match_rule rule = {word, ANYTHING, ANYTHING, ANYTHING, NULL, 1};
    ARRAY(struct range) models = {0};
    bool valid = word;

    while (valid && (word = strtok_r(NULL, SPACES, &rest))) {
        if (strcasecmp(word, "stepping") == 0)
            valid = scan_range(strtok_r(NULL, SPACES, &rest), &rule.stepping);
        else if (strcasecmp(word, "on") == 0)
            valid = (rule.pmu = strtok_r(NULL, SPACES, &rest));
        else
            valid = scan_range(word, rule.family.first < 0 ? &rule.family : array_push(&models));
    }
    rule.parts += (rule.family.first >= 0) + (models.count > 0) + (rule.stepping.first >= 0) +
                  (rule.pmu != NULL);
    for (size_t i = 0; valid && (i == 0 || i < models.count); i++) {
        rule.model = models.count ? models.at[i] : ANYTHING;
        *array_push(&layer->match_rules) = rule;
    }
    array_free(&models);
    return valid ? 0
                 : ini_fail(entry, entry->value_column, error,
                            "expected VENDOR [FAMILY [MODEL...]] [stepping RANGE] [on PMU]");
}

static bool in_range(struct range range, int number)
{
    return number >= range.first && number <= range.last;
}

int layer_match(const struct layer *layer, const struct core_type *type)
{
    const struct cpu_identity *cpu = &type->identity;
    int best = 0;

    array_each (rule, &layer->match_rules)
        if (rule->parts > best && strcasecmp(rule->vendor, cpu->vendor) == 0 &&
            in_range(rule->family, cpu->family) && in_range(rule->model, cpu->model) &&
            in_range(rule->stepping, cpu->stepping) &&
            (!rule->pmu || strcmp(rule->pmu, type->name) == 0))
            best = rule->parts;
    return best;
}

static bool scan_constraint(const char *where, struct constraint *constraint)
{
    static const struct {
        const char *name;
        struct constraint constraint;
    } places[] = {
        {"instructions", {.fixed = FIXED_INSTRUCTIONS}},
        {"cycles", {.fixed = FIXED_CYCLES}},
        {"ref-cycles", {.fixed = FIXED_REF_CYCLES}},
        {"slots", {.fixed = FIXED_SLOTS}},
        {"pair", {.pair = true}},
        {"metrics", {.needs_slots = true}},
        {"always", {.always_counts = true}},
    };
    struct error ignored;
    intset counters = {0};

    for (size_t i = 0; i < LENGTH(places); i++) {
        if (strcasecmp(where, places[i].name) == 0) {
            *constraint = places[i].constraint;
            return true;
        }
    }
    if (intset_parse(&counters, where, &ignored) == 0)
        array_each (counter, &counters)
            constraint->counters |= *counter < 32 ? UINT32_C(1) << *counter : 0;
    array_free(&counters);
    return constraint->counters;
}

int layer_take_counters(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    char *rest = arena_strdup(&layer->arena, entry->value);
    struct counter_rule rule = {0};

    if (!scan_constraint(entry->key, &rule.constraint))
        return ini_fail(entry, entry->key_column, error, "'%s' names no counters", entry->key);
    for (const char *word; (word = strtok_r(rest, SPACES, &rest));) {
        size_t digits = scan_hex_range(word, &rule.first, &rule.last);

        if (!digits)
            return ini_fail(entry, entry->value_column, error, "'%s' is not a hexadecimal code",
                            word);
        rule.bits =
            rule.constraint.fixed || rule.constraint.needs_slots || rule.constraint.always_counts
                ? UINT64_MAX
            : digits <= 2 ? EVENT_BITS
                          : EVENT_AND_MASK_BITS;
        *array_push(&layer->counter_rules) = rule;
    }
    return 0;
}
