/* The built-in metrics, presets and CPU files are whole, and fit together. */
#include "support/testing.h"

#include <stdio.h>

#include "catalog/topdown.h"
#include "event/event.h"
#include "event/figure.h"

#define MAX_LABEL 11
#define MAX_NODE_LABEL 17
#define MAX_BOUND 9

extern const struct builtin_file builtin_metrics[], builtin_cpus[], builtin_generated[],
    builtin_presets[];

static struct catalog *catalog;

static void assert_files_load(const struct builtin_file *files)
{
    for (; files->name; files++) {
        struct layer *layer = layer_new(files->name, files->name);
        struct error error;

        if (ini_read_text(files->name, files->text, layer_take_entry, layer, &error))
            fail_msg("%s", error.message);
        layer_free(layer);
    }
}

TEST(every_file_loads)
{
    assert_files_load(builtin_metrics);
    assert_files_load(builtin_cpus);
    assert_files_load(builtin_generated);
    assert_files_load(builtin_presets);
}

TEST(every_cpu_descends_from_generic)
{
    array_each (cpu, &catalog->cpus) {
        const struct scope scope = scope_of(catalog, *cpu, NULL);
        const struct layer *oldest = *cpu;

        assert_true(*(*cpu)->title);
        assert_in_range(scope.count, catalog->metrics.count + 1, SCOPE_MAX_LAYERS - 3);
        while (oldest->parent)
            oldest = oldest->parent;
        assert_string_equal(oldest->name, "generic");
    }
}

/* Names */

static const struct property *label_of(const char *name)
{
    array_each (layer, &catalog->metrics)
        array_each (property, &(*layer)->properties)
            if (property->key == PROPERTY_LABEL && strcmp(property->metric, name) == 0)
                return property;
    return NULL;
}

static void assert_metric(const char *name)
{
    if (!label_of(name))
        fail_msg("%s is no metric", name);
}

static bool kernel_names(const char *name)
{
    return event_generic_name(name) || figure_named(name) || strchr(name, '/') ||
           strncmp(name, "topdown-", strlen("topdown-")) == 0;
}

/* A file with no match rule is only inherited from, and may leave names to its heirs. */
static bool is_usable(const struct layer *cpu)
{
    return cpu->match_rules.count || !cpu->parent;
}

/* A family's formula may use an event that only some of its CPUs have. */
static bool some_vendor_lists(const char *name)
{
    array_each (layer, &catalog->generated)
        if (scope_event(&(struct scope){.layers = {*layer}, .count = 1}, name, &(size_t){0}))
            return true;
    return false;
}

static const struct formula *compiled(struct named_formula *named)
{
    assert_int_equal(named_formula_compile(named, &(struct error){0}), 0);
    return named->formula;
}

static void assert_names_resolve(const struct scope *scope, struct named_formula *named)
{
    for (size_t i = 0; compiled(named) && i < named->formula->name_count; i++) {
        const char *name = named->formula->names[i];

        if (!scope_has_formula(scope, name) && !scope_event(scope, name, &(size_t){0}) &&
            !kernel_names(name) && !some_vendor_lists(name))
            fail_msg("%s: %s needs %s, which is not defined", scope->cpu->name, named->name, name);
    }
}

TEST(every_name_in_a_formula_is_defined)
{
    array_each (cpu, &catalog->cpus) {
        const struct scope scope = scope_of(catalog, *cpu, NULL);

        for (size_t i = 0; is_usable(*cpu) && i < scope.count; i++)
            array_each (named, &scope.layers[i]->formulas)
                assert_names_resolve(&scope, named);
    }
}

static bool is_used_in(const layer_list *layers, const char *name)
{
    array_each (layer, layers)
        array_each (named, &(*layer)->formulas)
            for (size_t i = 0; compiled(named) && i < named->formula->name_count; i++)
                if (strcmp(named->formula->names[i], name) == 0)
                    return true;
    return false;
}

/* A mistyped name on the left of a formula would otherwise go unnoticed. */
TEST(every_formula_serves_a_metric)
{
    array_each (cpu, &catalog->cpus) {
        array_each (named, &(*cpu)->formulas)
            if (!label_of(named->name) && !is_used_in(&catalog->metrics, named->name) &&
                !is_used_in(&catalog->cpus, named->name) &&
                !is_used_in(&catalog->generated, named->name))
                fail_msg("%s: nothing uses %s", (*cpu)->name, named->name);
        array_each (property, &(*cpu)->properties)
            assert_metric(property->metric);
    }
}

/* Descriptions */

static void assert_preset(const char *name)
{
    array_each (preset, &catalog->presets)
        if (strcmp((*preset)->name, name) == 0)
            return;
    fail_msg("%s is no preset", name);
}

static void assert_sentence(const char *name, const char *text, char end)
{
    if (!*text || text[strlen(text) - 1] != end)
        fail_msg("%s: \"%s\" does not end in '%c'", name, text, end);
}

static void assert_described(const struct scope *scope, const char *name)
{
    const struct metric metric = scope_describe(scope, name);
    char evidence[256], *rest = evidence;

    if (is_node_name(name) && !*metric.parent) /* not in this CPU's tree */
        return;
    if (strlen(metric.label) > (is_node_name(name) ? MAX_NODE_LABEL : MAX_LABEL) ||
        strlen(metric.bound) > MAX_BOUND)
        fail_msg("%s: \"%s\" or \"%s\" is too long", name, metric.label, metric.bound);
    assert_sentence(name, metric.help, '.');
    if (scope_threshold(scope, name) > 0 && !*metric.bound)
        fail_msg("%s has a threshold, but no word for the verdict", name);
    if (is_node_name(name))
        assert_sentence(name, scope_text(scope, name, PROPERTY_ADVICE), '.');
    else if (*metric.parent && strcmp(metric.parent, "slots") != 0)
        assert_string_equal(scope_describe(scope, metric.parent).parent, "slots");
    if (*metric.deeper)
        assert_preset(metric.deeper);
    snprintf(evidence, sizeof evidence, "%s", metric.evidence);
    for (const char *word; (word = strtok_r(rest, " ", &rest));)
        assert_metric(word);
}

TEST(every_metric_is_described_on_every_cpu)
{
    array_each (cpu, &catalog->cpus) {
        const struct scope scope = scope_of(catalog, *cpu, NULL);

        array_each (layer, &catalog->metrics) {
            array_each (property, &(*layer)->properties) {
                if (property->key == PROPERTY_LABEL)
                    assert_described(&scope, property->metric);
                else if (!(*cpu)->parent && property->key != PROPERTY_NODE)
                    assert_metric(property->metric);
            }
        }
    }
}

TEST(every_preset_explains_itself)
{
    assert_int_equal(catalog->presets.count, 12);
    assert_string_equal(catalog->presets.at[0]->name, "overview");
    array_each (each, &catalog->presets) {
        const struct preset *preset = *each;

        assert_sentence(preset->name, preset->summary, '?');
        assert_sentence(preset->name, preset->help, '.');
        assert_string_equal(preset->layer->items.at[0].name, "busy_pct");
        array_each (item, &preset->layer->items)
            assert_metric(item->name);
    }
}

static const char *label_on(const char *cpu, const char *metric)
{
    const struct scope scope = scope_of(catalog, catalog_cpu_named(catalog, cpu), NULL);

    return scope_describe(&scope, metric).label;
}

TEST(the_generic_cache_miss_names_its_cache)
{
    assert_string_equal(label_on("tgl", "cache_miss_pct"), "L3 miss");
    assert_string_equal(label_on("lnl_e", "cache_miss_pct"), "L2 miss");
    assert_string_equal(label_on("zen4", "cache_miss_pct"), "L2 miss");
    assert_string_equal(label_on("n2", "cache_miss_pct"), "L1D miss");
    assert_string_equal(label_on("generic", "cache_miss_pct"), "Cache miss");
}

/* Matching */

static const struct {
    const char *file, *pfm, *vendor;
    int family, stepping;
    const char *models, *pmu;
} models[] = {
    {"hsw", "hsw", "intel", 6, 0, "3c 45 46", "cpu"},
    {"hsx", "hsw_ep", "intel", 6, 0, "3f", "cpu"},
    {"bdw", "bdw", "intel", 6, 0, "3d 47", "cpu"},
    {"bdx", "bdw_ep", "intel", 6, 0, "4f 56", "cpu"},
    {"skl", "skl", "intel", 6, 0, "4e 5e 8e 9e a5 a6", "cpu"},
    {"skx", "skx", "intel", 6, 4, "55", "cpu"},
    {"clx", "clx", "intel", 6, 5, "55", "cpu"},
    {"icl", "icl", "intel", 6, 0, "7d 7e", "cpu"},
    {"tgl", "icl", "intel", 6, 0, "8c 8d", "cpu"},
    {"icx", "icx", "intel", 6, 0, "6a 6c", "cpu"},
    {"spr", "spr", "intel", 6, 0, "8f", "cpu"},
    {"emr", "spr", "intel", 6, 0, "cf", "cpu"},
    {"gnr", "", "intel", 6, 0, "ad ae", "cpu"},
    {"srf", "", "intel", 6, 0, "af", "cpu"},
    {"adl_p", "", "intel", 6, 0, "97 9a b7 ba bf", "cpu_core"},
    {"adl_p", "", "intel", 6, 0, "97", "cpu"},
    {"adl_e", "", "intel", 6, 0, "97 9a b7 ba bf", "cpu_atom"},
    {"adl_e", "", "intel", 6, 0, "be", "cpu"},
    {"mtl_p", "", "intel", 6, 0, "aa ac b5", "cpu_core"},
    {"mtl_e", "", "intel", 6, 0, "aa ac b5", "cpu_atom"},
    {"lnl_p", "", "intel", 6, 0, "bd", "cpu_core"},
    {"lnl_e", "", "intel", 6, 0, "bd", "cpu_atom"},
    {"arl_p", "", "intel", 6, 0, "c5 c6", "cpu_core"},
    {"arl_e", "", "intel", 6, 0, "c5 c6", "cpu_atom"},
    {"arl_lpe", "", "intel", 6, 0, "c5", "cpu_lowpower"},
    {"intel", "", "intel", 6, 0, "2a 3e aa bd c5 cc", "cpu"},
    {"rkl", "icl", "intel", 6, 0, "a7", "cpu"},
    {"ptl_p", "", "intel", 6, 0, "cc d5 e5", "cpu_core"},
    {"ptl_e", "", "intel", 6, 0, "cc d5 e5", "cpu_atom"},
    {"cwf", "", "intel", 6, 0, "dd", "cpu"},
    {"grr", "", "intel", 6, 0, "b6", "cpu"},
    {"ehl", "", "intel", 6, 0, "96 9c", "cpu"},
    {"snr", "", "intel", 6, 0, "86", "cpu"},
    {"nvl_p", "", "intel", 0x12, 0, "01 03", "cpu_core"},
    {"nvl_e", "", "intel", 0x12, 0, "01 03", "cpu_atom"},
    {"hygon", "amd64_fam17h_zen1", "amd", 0x18, 0, "00 04", "cpu"},
    {"zen1", "amd64_fam17h_zen1", "amd", 0x17, 0, "00 01 2f 50 5f", "cpu"},
    {"zen2", "amd64_fam17h_zen2", "amd", 0x17, 0, "30 4f 60 7f 90 91 a0 af", "cpu"},
    {"zen3", "amd64_fam19h_zen3", "amd", 0x19, 0, "00 0f 20 5f", "cpu"},
    {"zen4", "amd64_fam19h_zen4", "amd", 0x19, 0, "10 11 1f 60 af", "cpu"},
    {"zen5", "", "amd", 0x1a, 0, "00 2f 40 4f 60 7f d0 d7", "cpu"},
    {"zen6", "", "amd", 0x1a, 0, "50 5f 80 af c0 cf d8 ef", "cpu"},
    {"amd", "", "amd", 0x15, 0, "01", "cpu"},
    {"a72", "", "arm", 0x41, 3, "d08", "armv8_cortex_a72"},
    {"a76", "", "arm", 0x41, 0x41, "d0b", "armv8_cortex_a76"},
    {"n1", "arm_n1", "arm", 0x41, 0x31, "d0c", "armv8_pmuv3_0"},
    {"v1", "arm_v1", "arm", 0x41, 0x11, "d40", "armv8_pmuv3_0"},
    {"v2", "arm_v2", "arm", 0x41, 0, "d4f", "armv8_pmuv3_0"},
    {"n2_r0p0", "arm_n2", "arm", 0x41, 2, "d49", "armv8_pmuv3_0"},
    {"n2_r0p0", "arm_n2", "arm", 0x6d, 0, "d49", "armv8_pmuv3_0"},
    {"n2", "arm_n2", "arm", 0x41, 3, "d49", "armv8_pmuv3_0"},
    {"n2", "arm_n2", "arm", 0x41, 0x10, "d49", "armv8_pmuv3_0"},
    {"n3", "", "arm", 0x41, 0, "d8e", "armv8_pmuv3_0"},
    {"v3", "", "arm", 0x41, 0, "d83 d84", "armv8_pmuv3_0"},
    {"c1_ultra", "", "arm", 0x41, 0, "d8c", "armv8_pmuv3_0"},
    {"a53", "", "arm", 0x41, 0, "d03", "armv8_pmuv3_0"},
    {"x4", "", "arm", 0x41, 0, "d82", "armv8_pmuv3_0"},
    {"ampereonex", "", "arm", 0xc0, 0, "ac4", "armv8_pmuv3_0"},
    {"arm", "", "arm", 0x41, 0, "d04", "armv8_pmuv3_0"},
    {"generic", "", "", 6, 0, "55", "cpu"},
};

TEST(every_model_finds_its_file)
{
    for (size_t i = 0; i < LENGTH(models); i++) {
        struct core_type type = {
            .name = models[i].pmu,
            .identity = {models[i].vendor, models[i].family, 0, models[i].stepping}};
        char *end;

        for (const char *rest = models[i].models; *rest; rest = end) {
            type.identity.model = (int)strtol(rest, &end, 16);
            const struct scope scope = scope_of(catalog, catalog_cpu_of(catalog, &type), NULL);

            assert_string_equal(scope.cpu->name, models[i].file);
            assert_string_equal(scope_pfm_table(&scope), models[i].pfm);
        }
    }
}

static int open_catalog(__attribute__((unused)) void **state)
{
    setenv("XDG_CONFIG_HOME", "/nonexistent", true);
    catalog = catalog_open();
    array_each (cpu, &catalog->cpus)
        scope_of(catalog, *cpu, NULL); /* reads all of its layers */
    return 0;
}

static int close_catalog(__attribute__((unused)) void **state)
{
    catalog_close(catalog);
    return 0;
}

int main(void)
{
    const struct CMUnitTest alone[] = {cmocka_unit_test(every_file_loads)};
    const struct CMUnitTest together[] = {
        cmocka_unit_test(every_cpu_descends_from_generic),
        cmocka_unit_test(every_name_in_a_formula_is_defined),
        cmocka_unit_test(every_formula_serves_a_metric),
        cmocka_unit_test(every_metric_is_described_on_every_cpu),
        cmocka_unit_test(every_preset_explains_itself),
        cmocka_unit_test(the_generic_cache_miss_names_its_cache),
        cmocka_unit_test(every_model_finds_its_file),
    };

    /* catalog_open aborts on a broken file without naming the mistake, so that check goes first. */
    return cmocka_run_group_tests(alone, NULL, NULL) ||
           cmocka_run_group_tests(together, open_catalog, close_catalog);
}
