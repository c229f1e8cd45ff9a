#include "recording/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "hwtop/text.h"

#define EXACT_DIGITS 15 /* a double holds any number of so many */

static char peek(struct scanner *scanner)
{
    while (*scanner->at == ' ' || *scanner->at == '\t')
        scanner->at++;
    return *scanner->at;
}

static bool accept(struct scanner *scanner, char mark)
{
    bool is_there = peek(scanner) == mark;

    scanner->at += is_there;
    return is_there;
}

static bool accept_word(struct scanner *scanner, const char *word)
{
    bool is_there = peek(scanner) == *word && text_starts_with(scanner->at, word);

    scanner->at += is_there ? strlen(word) : 0;
    return is_there;
}

void scan_fail(struct scanner *scanner, const char *format, ...)
{
    char cause[128];
    va_list arguments;

    if (scanner->failed)
        return;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(scanner->error, "%s", cause);
    scanner->failed = true;
    scanner->at = "";
}

void scan_require(struct scanner *scanner, bool holds, const char *key)
{
    if (!holds)
        scan_fail(scanner, "'%s' is missing or not valid", key);
}

/* Fails the scan unless the caller found what should come next. Returns whether all is well. */
static bool expect(struct scanner *scanner, bool found)
{
    if (found)
        return !scanner->failed;
    if (!peek(scanner))
        scan_fail(scanner, "the line is cut short");
    else if (*scanner->key)
        scan_fail(scanner, "'%s' is not valid", scanner->key);
    else
        scan_fail(scanner, "the line is no JSON object");
    return false;
}

/* Passes a string, and gives its length with the quotes; or 0. */
static size_t pass_string(struct scanner *scanner)
{
    if (!expect(scanner, peek(scanner) == '"'))
        return 0;
    const char *start = scanner->at++;

    while (*scanner->at && *scanner->at != '"')
        scanner->at += *scanner->at == '\\' && scanner->at[1] ? 2 : 1;
    return expect(scanner, accept(scanner, '"')) ? (size_t)(scanner->at - start) : 0;
}

static bool goes_on(struct scanner *scanner, size_t index, char opener, char closer)
{
    bool more = index == 0 ? expect(scanner, accept(scanner, opener)) && !accept(scanner, closer)
                           : !accept(scanner, closer) && expect(scanner, accept(scanner, ','));

    scanner->passed += more;
    return more;
}

bool scan_item(struct scanner *scanner, size_t index)
{
    return goes_on(scanner, index, '[', ']');
}

const char *scan_word(struct scanner *scanner)
{
    size_t length = pass_string(scanner), kept = length ? length - 2 : 0;

    kept = kept < sizeof scanner->word ? kept : sizeof scanner->word - 1;
    *(char *)mempcpy(scanner->word, scanner->at - length + 1, kept) = '\0';
    return scanner->word;
}

bool scan_member(struct scanner *scanner, size_t index)
{
    while (goes_on(scanner, index++, '{', '}')) {
        memcpy(scanner->key, scan_word(scanner), sizeof scanner->key);
        if (expect(scanner, accept(scanner, ':')) && !accept_word(scanner, "null"))
            return true;
    }
    return false;
}

bool scan_key_is(const struct scanner *scanner, const char *key)
{
    return *scanner->key == *key && strcmp(scanner->key, key) == 0;
}

bool scan_at_text(struct scanner *scanner)
{
    return peek(scanner) == '"';
}

const char *scan_text(struct scanner *scanner, struct arena *arena)
{
    size_t length = pass_string(scanner);
    const char *start = scanner->at - length;

    if (length <= 2)
        return "";
    if (!memchr(start, '\\', length))
        return text_clean(arena_strndup(arena, start + 1, length - 2));

    json_t *string = json_loadb(start, length, JSON_DECODE_ANY, NULL);
    char *text = arena_strdup(arena, string ? json_string_value(string) : "");
    scan_require(scanner, string != NULL, scanner->key);
    json_decref(string);
    return text_clean(text);
}

bool scan_flag(struct scanner *scanner)
{
    bool flag = accept_word(scanner, "true");

    expect(scanner, flag || accept_word(scanner, "false"));
    return flag;
}

/* Appends the digits that the text starts with to a number, which may wrap. Returns their end. */
static const char *add_digits(const char *text, uint64_t *number)
{
    for (; *text >= '0' && *text <= '9'; text++)
        *number = *number * 10 + (uint64_t)(*text - '0');
    return text;
}

/* The quotient of two exact doubles is rounded just as strtod would round it. */
double scan_real(struct scanner *scanner)
{
    static const double tens[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = peek(scanner) == '-';
    uint64_t digits = 0;
    const char *first = scanner->at + negative, *point = add_digits(first, &digits);
    const char *end = *point == '.' ? add_digits(point + 1, &digits) : point;

    if (!expect(scanner, point > first))
        return 0;
    if (!negative && end - first <= EXACT_DIGITS && *end != 'e' && *end != 'E') {
        scanner->at = end;
        return (double)digits / tens[end > point ? end - point - 1 : 0];
    }
    char *rest;
    double number = strtod(scanner->at, &rest);
    scanner->at = rest;
    scan_require(scanner, isfinite(number), scanner->key);
    return scanner->failed ? 0 : number;
}

int scan_int(struct scanner *scanner)
{
    double number = scan_real(scanner);

    scan_require(scanner, number == trunc(number) && number >= INT_MIN && number <= INT_MAX,
                 scanner->key);
    return scanner->failed ? 0 : (int)number;
}

uint64_t scan_unsigned(struct scanner *scanner)
{
    char *end = NULL;

    errno = 0;
    uint64_t exact = isdigit((unsigned char)peek(scanner)) ? strtoull(scanner->at, &end, 10) : 0;
    if (end && errno == 0 && !(*end && strchr(".eE", *end))) {
        scanner->at = end;
        return exact;
    }
    double real = scan_real(scanner); /* jq may rewrite a large number as a real. */
    scan_require(scanner, real == trunc(real) && real >= 0 && real < 0x1p64, scanner->key);
    return scanner->failed ? 0 : (uint64_t)real;
}

static void skip_within(struct scanner *scanner, int depth)
{
    char first = peek(scanner);

    if (depth == SCAN_MAX_DEPTH) {
        scan_fail(scanner, "the line is nested more than %d deep", SCAN_MAX_DEPTH);
    } else if (first == '{' || first == '[') {
        for (size_t i = 0; first == '{' ? scan_member(scanner, i) : scan_item(scanner, i); i++)
            skip_within(scanner, depth + 1);
    } else if (first == '"') {
        pass_string(scanner);
    } else if (first == 't' || first == 'f') {
        scan_flag(scanner);
    } else if (!accept_word(scanner, "null")) {
        scan_real(scanner);
    }
}

void scan_skip(struct scanner *scanner)
{
    skip_within(scanner, 0);
}

int scan_finish(struct scanner *scanner)
{
    *scanner->key = '\0';
    return expect(scanner, !peek(scanner)) ? 0 : -EBADMSG;
}
