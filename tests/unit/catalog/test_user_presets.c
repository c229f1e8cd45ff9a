/* Preset files in the user's folder. */
#include "support/testing.h"

#include <errno.h>
#include <ftw.h>

#include "hwtop/config.h"
#include "support/planning.h"

static struct rig rig;
static char folder[32];

static int make_folder(__attribute__((unused)) void **state)
{
    snprintf(folder, sizeof folder, "/tmp/hwtop-XXXXXX");
    return !mkdtemp(folder) || setenv("XDG_CONFIG_HOME", folder, 1);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(__attribute__((unused)) void **state)
{
    rig_close(&rig);
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static void write_preset(const char *file, const char *text)
{
    char *name = xasprintf("presets/%s", file);

    assert_int_equal(config_save(name, text, &rig.error), 0);
    free(name);
}

static const struct preset *listed(const char *name)
{
    const struct preset *preset;

    for (size_t i = 0; (preset = catalog_preset_at(rig.catalog, i)); i++)
        if (strcmp(preset->name, name) == 0)
            return preset;
    return NULL;
}

TEST(a_users_preset_is_listed_and_planned)
{
    write_preset("mine.INI", "[Preset]\nSummary = Mine\nMetrics = IPC, nta_pki\norder = 1\n"
                             "[events]\nnta = r530132\n"
                             "[METRIC nta_pki]\nformula = 1000 * NTA / instructions\n"
                             "label = NTA\nbetter = Lower\nmax = 5\n");
    rig_open(&rig, "tigerlake", "");
    assert_ptr_equal(catalog_preset_at(rig.catalog, 0), listed("mine"));
    assert_int_equal(rig_plan(&rig, "Mine", NULL, NULL), 0);
    const struct column *columns = rig.plan->columns.at;
    assert_string_equal(columns[0].metric.name, "ipc");
    assert_string_equal(columns[1].metric.label, "NTA");
    assert_int_equal(columns[1].metric.better, BETTER_LOWER);
    assert_int_equal(
        rig.plan->counters.at[columns[1].bindings[0].operands[0].counter].encoding.config, 0x132);
}

TEST(a_mistake_disables_only_its_file)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"[preset]\nmetrics = x\n[formulas]\nx = 1 + * 2\n", ":4:9: expected a number"},
        {"[preset]\nmetric = ipc\n", ":2:1: unknown key 'metric'; did you mean 'metrics'?"},
        {"[prest]\nmetrics = ipc\n", "unknown section 'prest'; did you mean 'preset'?"},
        {"[metric x]\nmax = 2,5\n", ":2:7: '2,5' is not a number like 2.5"},
        {"[metric x]\nbetter = hihger\n", ":2:10: unknown direction"},
        {"[metric x]\ndecimals = 12\n", ":2:12: decimals is 0 to 9"},
        {"[preset]\nsummary = Empty\n", "no 'metrics' or 'events'"},
        {"[preset]\nmetrics = ipc  cach_miss_pct\n", ":2:16: unknown metric"},
        {"[preset]\nevents = a\n[events]\na = cylces\n", ":4:5: unknown event 'cylces'"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_preset("broken.ini", cases[i].text);
        write_preset("cache.ini", cases[0].text);
        rig_open(&rig, "tigerlake", "");
        assert_non_null(listed("broken"));
        assert_int_equal(rig_plan(&rig, "broken", NULL, NULL), -EINVAL);
        assert_contains(rig.error.message, "/hwtop/presets/broken.ini:");
        assert_contains(rig.error.message, cases[i].message);
        assert_int_equal(rig_plan(&rig, "cache", NULL, NULL), 0);
        if (i + 1 < LENGTH(cases))
            rig_close(&rig);
    }
}

static char *outline(const struct plan *plan)
{
    char *text;
    size_t size;
    FILE *out = xopen_memstream(&text, &size);

    array_each (column, &plan->columns)
        fprintf(out, "%d %s %s\n", column->role, column->metric.label, column->bindings[0].text);
    array_each (counter, &plan->counters)
        fprintf(out, "%s %jx\n", counter->name, (uintmax_t)counter->encoding.config);
    fclose(out);
    return text;
}

TEST(a_saved_selection_plans_as_it_did)
{
    const char *events = "cpu/event=0xc2,umask=1/,nta=r530132,cs", *metrics = "cpi2=2 / ipc";
    const struct selection selection = {"overview", &events, 1, &metrics, 1};

    rig_open(&rig, "zen1", "");
    assert_int_equal(rig_plan(&rig, "overview", events, metrics), 0);
    char *before = outline(rig.plan);
    assert_int_equal(catalog_save_preset(rig.catalog, rig.machine, "kept", &selection, &rig.error),
                     0);
    assert_non_null(listed("kept"));
    rig_close(&rig);
    rig_open(&rig, "zen1", "");
    assert_int_equal(rig_plan(&rig, "kept", NULL, NULL), 0);
    char *after = outline(rig.plan);
    assert_string_equal(after, before);
    assert_int_equal(catalog_save_preset(rig.catalog, rig.machine, "Kept", &selection, &rig.error),
                     -EEXIST);
    assert_int_equal(catalog_save_preset(rig.catalog, rig.machine, "../up", &selection, &rig.error),
                     -EINVAL);
    free(before);
    free(after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_users_preset_is_listed_and_planned, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(a_mistake_disables_only_its_file, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(a_saved_selection_plans_as_it_did, make_folder,
                                        remove_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
