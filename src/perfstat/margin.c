#include "perfstat/margin.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "hwtop/memory.h"
#include "perfstat/digits.h"

#define BLANKS " \t"
#define MARKS ">|#*/;!%=:`~+-"
#define TOUCHING_MARKS ">|#*/;" /* No label and no count starts with one of these. */
#define MAX_WORDS 8
#define COMMENT_INDENT 8 /* perf's own "#" stands further in than this. */

size_t margin_like(const char *known, const char *text)
{
    const char *at = text;

    while (*known) {
        if (isdigit((unsigned char)*known) && isdigit((unsigned char)*at)) {
            known += strspn(known, DIGITS);
            at += strspn(at, DIGITS);
        } else if (isblank((unsigned char)*known) && isblank((unsigned char)*at)) {
            known += strspn(known, BLANKS);
            at += strspn(at, BLANKS);
        } else if (*known++ != *at++) {
            return 0;
        }
    }
    /* The widest counts touch the margin, and one that ends in a digit cannot be told from them. */
    return at > text && isdigit((unsigned char)at[-1]) && !isblank((unsigned char)*at)
               ? 0
               : (size_t)(at - text);
}

/* The characters that draw boxes, U+2500 to U+25BF, are marks too. */
static size_t span_marks(const char *text, const char *marks)
{
    const char *at = text + strspn(text, marks);

    while (at[0] == '\xe2' && at[1] && strchr("\x94\x95\x96", at[1]) && at[2])
        at += 3 + strspn(at + 3, marks);
    return (size_t)(at - text);
}

size_t margin_of_marks(const char *text)
{
    size_t length = 0;

    for (size_t indent = 0;; indent = strspn(text + length, BLANKS)) {
        const char *word = text + length + indent;
        size_t marks = span_marks(word, MARKS);

        if (marks == 0 || (*word == '#' && indent > COMMENT_INDENT))
            return length;
        if (!isblank((unsigned char)word[marks])) {
            marks = span_marks(word, TOUCHING_MARKS);
            return marks ? length + indent + marks : length;
        }
        length += indent + marks;
    }
}

size_t margin_of_words(const char *text)
{
    const char *at = text;
    size_t length = 0;

    for (int words = 0; words < MAX_WORDS && *at; words++) {
        size_t word = strcspn(at, BLANKS), gap = strspn(at + word, BLANKS);

        if (length > 0 && (strspn(at, DIGITS ".,'") == word || *at == '<'))
            break; /* This is the count. */
        if (strcspn(at, ":]|>") < word)
            length = (size_t)(at - text) + word;
        at += word + gap;
    }
    return length;
}

void margin_drop_right(char *text)
{
    static const char *const closers[] = {"|", "*/", "-->", "\u2502", "\u2551"};
    size_t length = strlen(text);

    while (length > 0 && isblank((unsigned char)text[length - 1]))
        length--;
    for (size_t i = 0; i < LENGTH(closers); i++) {
        size_t size = strlen(closers[i]);

        if (length > size && isblank((unsigned char)text[length - size - 1]) &&
            strncmp(text + length - size, closers[i], size) == 0)
            text[length - size] = '\0';
    }
}

/* The digits of "run2.txt:" tell runs apart. Those of a time or a line number do not. */
uint64_t margin_hash(const char *text, size_t length)
{
    uint64_t with_digits = 0, without = 0;
    bool has_time = false, in_name = false;

    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];

        has_time |= c == ':' && i > 0 && isdigit((unsigned char)text[i - 1]) &&
                    isdigit((unsigned char)text[i + 1]);
        in_name = isalpha(c) || (in_name && (isdigit(c) || strchr("_-.", c)));
        if (isblank(c))
            continue;
        without = isdigit(c) ? without : without * 257 + c;
        with_digits = isdigit(c) && !in_name ? with_digits : with_digits * 257 + c;
    }
    return has_time ? without : with_digits;
}
