#include "hwtop/text.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#define NEAREST_MAX_LENGTH 127

/* C0 and C1 controls, and the marks that reorder or break the text around them. */
static bool is_control(wchar_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c > 0x10ffff;
}

/* Exports are UTF-8 whatever the user's locale is. Returns the locale to go back to. */
static locale_t use_utf8(void)
{
    static locale_t utf8;

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

char *text_clean(char *text)
{
    char *to = text;

    while (*to >= ' ' && *to <= '~')
        to++;
    if (!*to)
        return text;
    locale_t users = use_utf8();
    for (const char *from = to, *end = to + strlen(to); from < end;) {
        wchar_t c;
        size_t length = mbrtowc(&c, from, (size_t)(end - from), &(mbstate_t){0});
        bool decoded = length <= (size_t)(end - from);

        if (decoded && !is_control(c))
            to = (char *)memmove(to, from, length) + length;
        else
            *to++ = '?';
        from += decoded ? length : 1;
    }
    *to = '\0';
    uselocale(users);
    return text;
}

size_t text_width(const char *text)
{
    size_t width = 0;

    for (; *text >= ' ' && *text <= '~'; text++)
        width++;
    if (!*text)
        return width;
    locale_t users = use_utf8();
    wchar_t c;
    for (int length; (length = mbtowc(&c, text, MB_CUR_MAX)) > 0; text += length)
        width += (size_t)abs(wcwidth(c)); /* an unknown character gets one column */
    uselocale(users);
    return width;
}

char *text_trim(char *text)
{
    size_t length = strlen(text);

    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

void text_lower(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

void text_replace(char **text, const char *value)
{
    char *copy = value ? xstrdup(value) : NULL;

    free(*text);
    *text = copy;
}

bool text_to_long(const char *text, long min, long max, long *number)
{
    char *end;

    errno = 0;
    *number = strtol(text, &end, 10);
    return end != text && !*end && !errno && *number >= min && *number <= max;
}

bool text_to_double(const char *text, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

char *text_from_quantity(char *buffer, size_t size, double quantity)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;

    for (; fabs(quantity) >= 999.5 && step + 1 < LENGTH(suffixes); step++)
        quantity /= 1000;
    bool whole = fabs(quantity) >= 99.95 || (step == 0 && quantity == round(quantity));
    int decimals = whole ? 0 : fabs(quantity) >= 9.995 ? 1 : 2;
    snprintf(buffer, size, "%.*f%s", decimals, quantity, suffixes[step]);
    return buffer;
}

/* Levenshtein's distance, without case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[NEAREST_MAX_LENGTH + 1], length = strnlen(b, NEAREST_MAX_LENGTH);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < NEAREST_MAX_LENGTH && a[i]; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (strncasecmp(&a[i], &b[j - 1], 1) != 0);

            diagonal = row[j];
            size_t added_or_dropped = MIN(row[j], row[j - 1]) + 1;

            row[j] = MIN(replaced, added_or_dropped);
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    size_t typed = strlen(nearest->typed), distance = edit_distance(nearest->typed, candidate);
    bool is_prefix = typed >= 3 && strncasecmp(nearest->typed, candidate, typed) == 0;
    bool is_close = distance < typed && distance <= 2 + typed / 6;

    if ((is_prefix || is_close) && (!*nearest->hint || distance < nearest->distance)) {
        nearest->distance = distance;
        snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%s'?", candidate);
    }
}
