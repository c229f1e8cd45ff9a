#include "perfstat/digits.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define MAX_LENGTH 40
#define NO_MARK '\0'
#define EITHER '?'

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

static const char *last_mark(const char *text)
{
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');

    return point && (!comma || point > comma) ? point : comma;
}

/* The locale's decimal mark as far as the number itself tells: also NO_MARK, or EITHER. */
static char own_mark(const char *text, enum notation notation)
{
    const char *mark = last_mark(text);

    if (!mark)
        return NO_MARK;
    size_t before = strspn(text, DIGITS), after = strlen(mark + 1);
    if (notation != NOTATION_PLAIN && strchr(text, *mark) != mark)
        return other_mark(*mark);
    bool like_a_group = (after == 3 || (after == 4 && notation == NOTATION_WHOLE)) &&
                        text + before == mark && before <= after && *text != '0';
    if (notation != NOTATION_PLAIN && like_a_group)
        return EITHER;
    return *mark;
}

void digits_observe(struct digits *digits, const char *text, enum notation notation)
{
    char mark = own_mark(text, notation);

    digits->point |= mark == '.';
    digits->comma |= mark == ',';
}

/* How to read the likes of 1,234; EITHER if the file does not tell, or contradicts itself. */
static char resolve_mark(const struct digits *digits, char mark, enum notation notation)
{
    bool known = digits->point != digits->comma;
    bool is_decimal = known && (mark == '.') == digits->point;

    if (notation == NOTATION_WHOLE ? is_decimal : !known)
        return EITHER;
    if (is_decimal)
        return mark;
    return other_mark(mark);
}

/* Groups have three digits; two in India but for the last, and four in parts of China. */
static bool is_well_grouped(const char *text, const char *end)
{
    size_t length = strspn(text, DIGITS);
    const char *at = text + length;
    char separator = *at;

    if (at == end)
        return length > 0;
    bool valid = length >= 1 && length <= 4 && strchr(".,' ", separator);
    for (; valid && at < end; at += length + 1) {
        length = strspn(at + 1, DIGITS);
        valid = *at == separator && length >= 2 && length <= 4;
    }
    return valid && length >= 3;
}

int digits_parse(const struct digits *digits, const char *text, enum notation notation,
                 double *number, struct error *error)
{
    char mark = own_mark(text, notation), plain[MAX_LENGTH + 1], *to = plain;

    if (mark == EITHER)
        mark = resolve_mark(digits, *last_mark(text), notation);
    if (mark == EITHER)
        return failure(error, EBADMSG,
                       "'%s' is ambiguous: its '%c' may mark thousands or decimals; run perf stat "
                       "with -x or LC_ALL=C",
                       text, *last_mark(text));

    const char *end = strchrnul(text, mark), *fraction = *end ? end + 1 : end;
    if (strlen(text) > MAX_LENGTH || !is_well_grouped(text, end) ||
        fraction[strspn(fraction, DIGITS)] || (*end && !*fraction))
        return failure(error, EBADMSG, "'%.*s' is not a count", MAX_LENGTH, text);
    for (const char *at = text; *at; at++)
        if (at == end)
            *to++ = '.';
        else if (isdigit((unsigned char)*at))
            *to++ = *at;
    *to = '\0';
    *number = strtod(plain, NULL);
    return 0;
}
