/* The settings file: read once at the start, and written by W. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/options.h"
#include "hwtop/config.h"
#include "hwtop/ini.h"
#include "hwtop/text.h"
#include "screen/screen.h"
#include "screen/views/views.h"

#define SETTINGS_FILE "settings.ini"

enum setting {
    SETTING_PRESET,
    SETTING_INTERVAL,
    SETTING_THEME,
    SETTING_VIEW,
    SETTING_GROUPING,
    SETTING_TASKS,
    SETTING_SORT,
    SETTING_INVERTED,
    SETTING_KERNEL_THREADS,
    SETTING_TREE,
};

/* Lists of words end in NULL. */
static const char *const keys[] = {"preset",         "interval", "theme", "view",
                                   "grouping",       "tasks",    "sort",  "inverted",
                                   "kernel_threads", "tree",     NULL};
static const char *const groupings[] = {"cpu", "core", "l3", "node", "socket", "pmu", NULL};
static const char *const task_kinds[] = {"process", "thread", "cgroup", "name", NULL};
static const char *const answers[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};

static const char *const *const choices[LENGTH(keys)] = {
    [SETTING_GROUPING] = groupings,     [SETTING_TASKS] = task_kinds, [SETTING_INVERTED] = answers,
    [SETTING_KERNEL_THREADS] = answers, [SETTING_TREE] = answers,
};

static const struct screen_settings defaults = {
    .theme.name = THEME_DEFAULT,
    .view = &overview_view,
    .grouping = ROW_CPU,
    .tasks = ROW_PROCESS,
    .sort = "busy_pct",
    .kernel_threads = true,
};

/* Returns the word's place in the list, or -EINVAL. */
static int choose(const char *const *words, const struct ini_entry *entry, bool is_key,
                  struct error *error)
{
    struct nearest nearest = {.typed = is_key ? entry->key : entry->value};

    for (int i = 0; words[i]; i++) {
        if (strcasecmp(words[i], nearest.typed) == 0)
            return i;
        nearest_offer(&nearest, words[i]);
    }
    return ini_fail(entry, is_key ? entry->key_column : entry->value_column, error,
                    "unknown %s '%s'%s", is_key ? "setting" : "value", nearest.typed,
                    *nearest.hint ? nearest.hint : "; see hwtop(1)");
}

static int read_view(const struct view_ops **view, const struct ini_entry *entry,
                     struct error *error)
{
    const char *names[LENGTH(views) + 1] = {0};

    for (size_t i = 0; i < LENGTH(views); i++)
        names[i] = views[i]->in_tab_cycle ? views[i]->name : "";
    int choice = choose(names, entry, false, error);
    if (choice < 0)
        return choice;
    *view = views[choice];
    return 0;
}

static int read_interval(uint64_t *interval, const struct ini_entry *entry, struct error *error)
{
    double seconds;

    if (!text_to_double(entry->value, &seconds) || seconds * 1e9 < INTERVAL_MIN ||
        seconds * 1e9 > INTERVAL_MAX)
        return ini_fail(entry, entry->value_column, error,
                        "'%s' is no interval; give seconds from 0.01 to 86400, such as 0.5",
                        entry->value);
    *interval = (uint64_t)(seconds * 1e9);
    return 0;
}

static int read_name(char *name, size_t size, const struct ini_entry *entry, struct error *error)
{
    if (strlen(entry->value) >= size)
        return ini_fail(entry, entry->value_column, error, "the name is too long");
    snprintf(name, size, "%s", entry->value);
    return 0;
}

static int read_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct screen_settings *to = context;

    if (strcasecmp(entry->section, "settings") != 0)
        return ini_fail(entry, entry->key_column, error, "unknown section [%s]; use [settings]",
                        entry->section);
    int key = choose(keys, entry, true, error);
    if (key < 0 || !*entry->value)
        return key < 0 ? key : 0;
    int choice = choices[key] ? choose(choices[key], entry, false, error) : 0;
    if (choice < 0)
        return choice;

    switch ((enum setting)key) {
    case SETTING_PRESET: return read_name(to->preset, sizeof to->preset, entry, error);
    case SETTING_THEME: return read_name(to->theme.name, sizeof to->theme.name, entry, error);
    case SETTING_SORT: return read_name(to->sort, sizeof to->sort, entry, error);
    case SETTING_INTERVAL: return read_interval(&to->interval, entry, error);
    case SETTING_VIEW: return read_view(&to->view, entry, error);
    case SETTING_GROUPING: to->grouping = row_kind_named(groupings[choice]); break;
    case SETTING_TASKS: to->tasks = row_kind_named(task_kinds[choice]); break;
    case SETTING_INVERTED: to->inverted = choice % 2; break;
    case SETTING_TREE: to->tree = choice % 2; break;
    case SETTING_KERNEL_THREADS: to->kernel_threads = choice % 2; break;
    }
    return 0;
}

/* It is no error if there is no file. */
static int read_file(struct screen_settings *settings, struct error *error)
{
    char *path = config_path(SETTINGS_FILE);

    *settings = defaults;
    int status = path ? ini_read_file(path, read_entry, settings, error) : 0;
    free(path);
    if (status < 0)
        *settings = defaults;
    return status == -ENOENT ? 0 : status;
}

int screen_settings_load(struct screen_settings *settings, const char *theme, bool ascii,
                         struct error *error)
{
    struct error problem;

    if (read_file(settings, &problem) < 0)
        error_set(&settings->problem, "Using the default settings: %s", problem.message);
    settings->ascii = ascii;
    if (theme)
        return theme_load(&settings->theme, theme, error);
    if (theme_load(&settings->theme, settings->theme.name, &problem) < 0) {
        error_set(&settings->problem, "Using the default theme: %s", problem.message);
        theme_load_builtin(&settings->theme, THEME_DEFAULT);
    }
    return 0;
}

/* A path is made absolute, to hold wherever hwtop is started next. The caller frees it. */
static char *lasting_name(const char *name)
{
    char *path = strchr(name, '/') || strcasestr(name, ".ini") ? realpath(name, NULL) : NULL;

    return path ? path : xstrdup(name);
}

int screen_settings_save(const struct screen_settings *settings, struct error *error)
{
    struct screen_settings check;

    if (read_file(&check, error) < 0)
        return failure(error, EINVAL, "correct or remove %s", error->message);

    char *preset = lasting_name(settings->preset), *theme = lasting_name(settings->theme.name);
    char *text = xasprintf(
        "[settings]\npreset = %s\ninterval = %g\ntheme = %s\nview = %s\ngrouping = %s\n"
        "tasks = %s\nsort = %s\ninverted = %s\nkernel_threads = %s\ntree = %s\n",
        preset, (double)settings->interval / 1e9, theme, settings->view->name,
        row_kind_name(settings->grouping), row_kind_name(settings->tasks), settings->sort,
        answers[settings->inverted], answers[settings->kernel_threads], answers[settings->tree]);
    int status = ini_read_text(SETTINGS_FILE, text, read_entry, &check, error);

    if (status == 0)
        status = config_save(SETTINGS_FILE, text, error);
    free(text);
    free(theme);
    free(preset);
    return status;
}
