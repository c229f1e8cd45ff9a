#include "screen/draw/style.h"

#include <string.h>
#include <sys/param.h>

#include "hwtop/text.h"

#define BRIGHT 8
#define FIRST_CUBE 16 /* of xterm's 6 x 6 x 6 colours */
#define FIRST_GREY 232

static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse"};

static const char *const shade_names[] = {
    "none",           "default",     "black",        "red",           "green",
    "yellow",         "blue",        "magenta",      "cyan",          "white",
    "bright-black",   "bright-red",  "bright-green", "bright-yellow", "bright-blue",
    "bright-magenta", "bright-cyan", "bright-white",
};

static int cube_step(unsigned long channel)
{
    return channel < 48 ? 0 : channel < 115 ? 1 : ((int)channel - 35) / 40;
}

static int shade_from_rgb(unsigned long rgb)
{
    unsigned long red = rgb >> 16, green = rgb >> 8 & 0xff, blue = rgb & 0xff;

    if (red == green && green == blue && red >= 8 && red < 243)
        return FIRST_GREY + ((int)red - 3) / 10;
    return FIRST_CUBE + 36 * cube_step(red) + 6 * cube_step(green) + cube_step(blue);
}

/* The basic colour of the same hue: each channel is on if it is near the strongest. */
static int basic_shade(int shade)
{
    if (shade < FIRST_CUBE)
        return shade;
    if (shade >= FIRST_GREY)
        return shade < FIRST_GREY + 8 ? 0 : shade < FIRST_GREY + 16 ? BRIGHT : 7;
    int cube = shade - FIRST_CUBE, red = cube / 36, green = cube / 6 % 6, blue = cube % 6;
    int least = MAX(MAX(red, green), MAX(blue, 2)) - 1;

    return (red >= least) | (green >= least) << 1 | (blue >= least) << 2;
}

static bool parse_shade(const char *word, int *shade)
{
    long number;

    for (size_t i = 0; i < LENGTH(shade_names); i++) {
        if (strcasecmp(word, shade_names[i]) == 0) {
            *shade = SHADE_UNSET + (int)i;
            return true;
        }
    }
    if (word[0] == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        *shade = shade_from_rgb(strtoul(word + 1, NULL, 16));
    else if (text_to_long(word, 0, 255, &number))
        *shade = (int)number;
    else
        return false;
    return true;
}

/* Returns the part of the word that is no colour, or NULL. */
static const char *parse_color(char *word, struct color *color)
{
    const char *rich = strsep(&word, "/"), *basic = word ? word : rich;

    if (!parse_shade(rich, &color->rich))
        return rich;
    if (!parse_shade(basic, &color->basic))
        return basic;
    color->basic = basic_shade(color->basic);
    return NULL;
}

static unsigned attribute_named(const char *word)
{
    for (size_t i = 0; i < LENGTH(attribute_names); i++)
        if (strcasecmp(word, attribute_names[i]) == 0)
            return 1U << i;
    return 0;
}

static int refuse_word(const struct ini_entry *entry, int column, const char *word,
                       struct error *error)
{
    struct nearest nearest = {.typed = word};

    for (size_t i = 0; i < LENGTH(shade_names); i++)
        nearest_offer(&nearest, shade_names[i]);
    for (size_t i = 0; i < LENGTH(attribute_names); i++)
        nearest_offer(&nearest, attribute_names[i]);
    return ini_fail(entry, column, error, "'%s' is no colour or attribute%s", word,
                    *nearest.hint ? nearest.hint : "; use a name, 0 to 255 or #rrggbb");
}

int style_parse(struct style *style, const struct ini_entry *entry, struct error *error)
{
    char *text = xstrdup(entry->value), *rest = text, *word;
    struct color *next = &style->foreground;
    int status = 0;

    *style = STYLE_PLAIN;
    while (!status && (word = strtok_r(rest, " \t,", &rest))) {
        int column = entry->value_column + (int)(word - text);
        const char *wrong;

        if (attribute_named(word))
            style->attributes |= attribute_named(word);
        else if (strcasecmp(word, "on") == 0)
            next = &style->background;
        else if (!next)
            status = ini_fail(entry, column, error, "'%s' is one colour too many", word);
        else if ((wrong = parse_color(word, next)))
            status = refuse_word(entry, column + (int)(wrong - word), wrong, error);
        else
            next = NULL;
    }
    if (!status && next == &style->background)
        status = ini_fail(entry, entry->value_column, error, "'on' needs a colour after it");
    free(text);
    return status;
}
