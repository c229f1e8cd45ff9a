#include "screen/draw/theme.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/config.h"
#include "hwtop/text.h"
#include "screen/draw/style.h"

extern const struct builtin_file builtin_themes[];

static const char *const role_names[ROLE_COUNT] = {
    "text",        "faint",     "accent", "warning",  "border",   "title",    "heading",
    "sorted",      "selection", "strip",  "badge",    "alert",    "track",    "bar",
    "good",        "fair",      "poor",   "retiring", "bad_spec", "frontend", "backend",
    "other_slots", "heat1",     "heat2",  "heat3",    "heat4",    "heat5",
};

struct known_theme {
    const char *name;
    const char *path; /* NULL if built in */
};

/* The built-in themes, then the user's; one of the user's replaces its namesake. */
struct theme_list {
    ARRAY(struct known_theme) themes;
    struct arena arena;
};

struct reading {
    struct theme theme;
    bool has_colors;
};

const char *role_name(enum role role)
{
    return role_names[role];
}

static struct known_theme *theme_list_find(const struct theme_list *list, const char *name)
{
    array_each (known, &list->themes)
        if (strcasecmp(known->name, name) == 0)
            return known;
    return NULL;
}

static void theme_list_add(void *context, const char *name, const char *path)
{
    struct theme_list *list = context;
    struct known_theme *known = theme_list_find(list, name);

    if (!known)
        known = array_push(&list->themes);
    known->name = arena_strdup(&list->arena, name);
    known->path = path ? arena_strdup(&list->arena, path) : NULL;
}

static struct theme_list theme_list_open(void)
{
    struct theme_list list = {0};

    theme_list_add(&list, THEME_DEFAULT, NULL);
    for (const struct builtin_file *file = builtin_themes; file->name; file++)
        theme_list_add(&list, file->name, NULL);
    config_each_file("themes", theme_list_add, &list);
    return list;
}

static void theme_list_close(struct theme_list *list)
{
    array_free(&list->themes);
    arena_free(&list->arena);
}

static ini_visitor read_entry;

static int read_builtin(struct theme *theme, const char *name, struct error *error)
{
    for (const struct builtin_file *file = builtin_themes; file->name; file++) {
        struct reading reading = {0};

        if (strcasecmp(file->name, name) != 0)
            continue;
        for (size_t role = 0; role < ROLE_COUNT; role++)
            reading.theme.styles[role] = STYLE_PLAIN;
        int status = ini_read_text(file->name, file->text, read_entry, &reading, error);
        memcpy(theme->styles, reading.theme.styles, sizeof theme->styles);
        if (!*theme->description)
            memcpy(theme->description, reading.theme.description, sizeof theme->description);
        return status;
    }
    return failure(error, EINVAL, "there is no built-in theme '%s'", name);
}

static int read_color(struct reading *reading, const struct ini_entry *entry, struct error *error)
{
    struct nearest nearest = {.typed = entry->key};

    reading->has_colors = true;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        if (strcasecmp(entry->key, role_names[role]) == 0)
            return style_parse(&reading->theme.styles[role], entry, error);
        nearest_offer(&nearest, role_names[role]);
    }
    return ini_fail(entry, entry->key_column, error, "unknown role '%s'%s", entry->key,
                    nearest.hint);
}

static int read_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct reading *reading = context;
    struct theme *theme = &reading->theme;

    if (strcasecmp(entry->section, "colors") == 0 || strcasecmp(entry->section, "colours") == 0)
        return read_color(reading, entry, error);
    if (strcasecmp(entry->section, "theme") != 0)
        return ini_fail(entry, entry->key_column, error,
                        "unknown section [%s]; a theme has [theme] and [colors]", entry->section);
    if (strcasecmp(entry->key, "description") == 0) {
        snprintf(theme->description, sizeof theme->description, "%s", entry->value);
        return 0;
    }
    if (strcasecmp(entry->key, "inherit") != 0)
        return ini_fail(entry, entry->key_column, error,
                        "unknown key '%s'; [theme] has description and inherit", entry->key);
    if (reading->has_colors)
        return ini_fail(entry, entry->key_column, error, "inherit must come before [colors]");
    if (read_builtin(theme, entry->value, error) < 0)
        return ini_fail(entry, entry->value_column, error, "%s", error->message);
    return 0;
}

static int read_known(struct theme *theme, const struct known_theme *known, struct error *error)
{
    struct reading reading = {0};
    int status = read_builtin(&reading.theme, known->path ? THEME_DEFAULT : known->name, error);

    if (known->path) {
        *reading.theme.description = '\0';
        status = ini_read_file(known->path, read_entry, &reading, error);
    }
    if (status < 0)
        return -EINVAL;
    snprintf(reading.theme.name, sizeof reading.theme.name, "%s", known->name);
    *theme = reading.theme;
    return 0;
}

void screen_each_theme(void (*visit)(void *context, const char *name, const char *description),
                       void *context)
{
    struct theme_list list = theme_list_open();
    struct theme theme;
    struct error error;

    array_each (known, &list.themes)
        visit(context, known->name,
              read_known(&theme, known, &error) == 0 ? theme.description : error.message);
    theme_list_close(&list);
}

static int refuse_name(const struct theme_list *list, const char *name, struct error *error)
{
    struct nearest nearest = {.typed = name};

    array_each (known, &list->themes)
        nearest_offer(&nearest, known->name);
    return failure(error, EINVAL, "unknown theme '%s'%s", name,
                   *nearest.hint ? nearest.hint : "; see hwtop-themes(5)");
}

int theme_load(struct theme *theme, const char *name, struct error *error)
{
    if (strchr(name, '/') || strcasestr(name, ".ini"))
        return read_known(theme, &(struct known_theme){name, name}, error);

    struct theme_list list = theme_list_open();
    const struct known_theme *known = theme_list_find(&list, name);
    int status = known ? read_known(theme, known, error) : refuse_name(&list, name, error);

    theme_list_close(&list);
    return status;
}

void theme_load_builtin(struct theme *theme, const char *name)
{
    read_known(theme, &(struct known_theme){name, NULL}, &(struct error){0});
}

int theme_load_next(struct theme *theme, struct error *error)
{
    struct theme_list list = theme_list_open();
    const struct known_theme *current = theme_list_find(&list, theme->name);
    size_t next = current ? (size_t)(current - list.themes.at) + 1 : 0;
    int status = 0;

    for (size_t i = 0; i < list.themes.count; i++) {
        if (read_known(theme, &list.themes.at[(next + i) % list.themes.count], error) == 0)
            break;
        status = -EINVAL;
    }
    theme_list_close(&list);
    return status;
}

/* The first of three colours that is set. */
static int first_shade(struct color first, struct color second, struct color third, int colors)
{
    const struct color choices[] = {first, second, third};

    for (size_t i = 0; i < LENGTH(choices); i++) {
        int shade = colors >= 256 ? choices[i].rich : choices[i].basic;

        if (shade != SHADE_UNSET)
            return shade;
    }
    return SHADE_DEFAULT;
}

static int foreground_of(const struct style *style, int colors)
{
    return first_shade(style->foreground, style->foreground, style->foreground, colors);
}

static bool is_share(enum role role)
{
    return role >= ROLE_RETIRING && role <= ROLE_OTHER_SLOTS;
}

struct look theme_look(const struct theme *theme, enum role ink, enum role paper, int colors)
{
    const struct style *text = &theme->styles[ROLE_TEXT];
    const struct style *pen =
        ink == ROLE_FAINT && paper == ROLE_SELECTION ? text : &theme->styles[ink];
    const struct style *base = paper == ROLE_TEXT ? pen : &theme->styles[paper];
    /* The paper's foreground keeps text legible on it, unless the ink brings its own background. */
    bool opaque =
        pen != text && first_shade(pen->background, pen->background, pen->background, colors) >= 0;
    const struct style *top = opaque ? pen : base;
    struct look look = {
        first_shade(top->foreground, pen->foreground, text->foreground, colors),
        first_shade(top->background, base->background, text->background, colors),
        pen->attributes | base->attributes,
    };

    if (ink == ROLE_TRACK) /* a theme may give its colour as a background, too */
        look =
            (struct look){first_shade(pen->foreground, pen->background, text->foreground, colors),
                          theme_look(theme, ROLE_TEXT, paper, colors).background, look.attributes};
    if (is_share(paper))
        look = (struct look){foreground_of(pen, colors), foreground_of(base, colors), 0};
    if (colors >= 16)
        return look;
    if (look.foreground == 8) /* bright black, which would turn invisible */
        look = (struct look){SHADE_DEFAULT, look.background, look.attributes | STYLE_DIM};
    look.foreground = colors < 8 ? SHADE_DEFAULT : look.foreground % 8;
    look.background = colors < 8 ? SHADE_DEFAULT : look.background % 8;
    return look;
}

bool theme_tells_shares_apart(const struct theme *theme, int colors)
{
    for (enum role role = ROLE_RETIRING; is_share(role); role++) {
        int shade = theme_look(theme, role, role, colors).background;

        for (enum role other = ROLE_RETIRING; other < role; other++)
            if (theme_look(theme, other, other, colors).background == shade)
                return false;
        if (shade == SHADE_DEFAULT)
            return false;
    }
    return true;
}
