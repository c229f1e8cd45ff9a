/*
 * A layer is one parsed INI file (metrics, a CPU file or a preset) or one command line's -e and -M.
 * catalog.c reads them, and scope.c stacks them to look names up. All kinds share this one struct,
 * so a preset can define whatever a CPU file can.
 */
#pragma once

#include "catalog/formula.h"
#include "hwtop/catalog.h"
#include "hwtop/ini.h"
#include "hwtop/machine.h"

#define SPACES " \t" /* between the words of a value */

/* Where a user wrote something. path is NULL in built-in data, and "" on the command line. */
struct origin {
    const char *path;
    int line, column;
};

struct named_formula {
    const char *name;
    const struct formula *formula; /* NULL for "none", and until it is compiled */
    const char *text;
    struct origin origin;
    struct arena *arena; /* its layer's */
};

/* A run needs few of the built-in formulas, so those are compiled on first use. */
int named_formula_compile(struct named_formula *named, struct error *error);

/* An alias is an entry of its own, with the same text. */
struct named_event {
    const char *name;
    const char *text; /* NULL for "none" */
    bool is_alias;
    struct origin origin;
};

enum property_key {
    PROPERTY_LABEL,
    PROPERTY_UNIT,
    PROPERTY_HELP,
    PROPERTY_PARENT,
    PROPERTY_BOUND,
    PROPERTY_EVIDENCE,
    PROPERTY_DEEPER,
    PROPERTY_ADVICE,
    PROPERTY_NODE,
    PROPERTY_SHARE_OF,
    PROPERTY_GATE,
    PROPERTY_LOCATE,
    PROPERTY_BETTER,
    PROPERTY_MAX,
    PROPERTY_DECIMALS,
    PROPERTY_THRESHOLD,
    PROPERTY_COUNT,
};

/* One key of a metric's description. */
struct property {
    const char *metric;
    enum property_key key;
    const char *text;
    double number; /* for the last four keys */
};

const char *property_name(enum property_key key);

/* One entry of a preset's lists. */
struct preset_item {
    const char *name;
    bool is_event;
    bool optional;       /* left out where it cannot be had */
    bool is_fallback;    /* only wanted when the item before it cannot be had */
    int group;           /* the same for events that were in one pair of braces; else 0 */
    unsigned core_types; /* 1 << type, for those on which to count it; 0 for all */
    struct origin origin;
};

typedef ARRAY(struct preset_item) preset_item_list;

/* What an event needs of its PMU. Zeroed: any general counter. */
struct constraint {
    uint32_t counters; /* the general counters that can count it; 0 for all */
    unsigned fixed;    /* the enum fixed_counter that can too, or 0 */
    bool pair;
    bool needs_slots;   /* no counter, but slots must lead its group */
    bool always_counts; /* no busy loop can leave it at 0 */
};

struct counter_rule {
    uint64_t bits, first, last; /* for codes whose chosen bits are in this range */
    struct constraint constraint;
};

struct range {
    int first, last;
};

/* One range of models. */
struct match_rule {
    const char *vendor;
    struct range family, model, stepping;
    const char *pmu; /* or NULL */
    int parts;       /* how many of these the rule tests */
};

/* Strings are "" where the file has none. */
struct layer {
    const char *name;
    const char *warning; /* as in struct preset */
    const char *path;    /* as in struct origin */
    const char *title, *inherit, *pfm, *checked, *summary, *help;
    const char *unread; /* the text of a CPU file that is yet to be parsed, or NULL */
    long order;
    const struct layer *parent; /* the CPU file it inherits from; the preset a selection adds to */
    ARRAY(struct named_formula) formulas;
    ARRAY(struct named_event) events;
    ARRAY(struct property) properties;
    preset_item_list items, context;
    ARRAY(struct counter_rule) counter_rules;
    ARRAY(struct match_rule) match_rules;
    struct name_index *index; /* of the formulas, events and properties, which must only grow */
    struct arena arena;
};

struct layer *layer_new(const char *name, const char *path);
void layer_free(struct layer *layer);

/* An ini_visitor whose context is the layer. */
int layer_take_entry(void *context, const struct ini_entry *entry, struct error *error);

/* For the headings of a user's preset. One that has no effect sets the layer's warning. */
int layer_check_heading(void *context, const struct ini_entry *entry, struct error *error);

/* Add a list as -e or -M takes it, with its labels. */
int layer_add_events(struct layer *layer, const char *list, struct origin origin,
                     struct error *error);
int layer_add_metrics(struct layer *layer, const char *list, struct origin origin,
                      struct error *error);

/* Puts the file, line and column in front of the error's message. Returns -EINVAL. */
int origin_blame(struct origin origin, struct error *error);

/* The keys that only CPU files have: cpu_rules.c. */
int layer_take_match(struct layer *layer, const struct ini_entry *entry, struct error *error);
int layer_take_counters(struct layer *layer, const struct ini_entry *entry, struct error *error);

/* How many fields the most specific rule that matches this core type tests; 0 if none matches. */
int layer_match(const struct layer *layer, const struct core_type *type);
