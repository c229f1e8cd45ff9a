/*
 * formula   = sum ["if" condition {"and" condition}]
 * sum       = product {("+" | "-") product}
 * product   = atom {("*" | "/") atom}
 * atom      = number | name | "{" text "}" | "-" atom | "(" sum ")" | function "(" sums ")"
 *           | "if" "(" sum ("<" | ">") sum "," sum "," sum ")"
 * condition = ["not"] word
 */
#include "catalog/formula.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "catalog/formula_draft.h"

#define MODIFIER_LETTERS "ukhHG"

static const struct keyword {
    const char *word;
    enum op_code code;
    int arguments;
} keywords[] = {
    {"seconds", OP_SECONDS, 0}, {"cpus", OP_CPUS, 0}, {"estimate", OP_ESTIMATE, 1},
    {"min", OP_MIN, 2},         {"max", OP_MAX, 2},   {"if", OP_IF_LESS, 4},
};

struct parser {
    const char *at;
    struct draft draft;
    int nesting;
    struct arena *arena;
    const char *mistake;
};

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* "a.b", "branch-misses", "cycles:u" and "EVENT:MASK:c=1" are each one word. */
static size_t word_length(const char *text)
{
    bool has_modifiers = false;
    size_t length = 0;

    if (isdigit((unsigned char)*text) || !is_letter(*text))
        return 0;
    for (;; length++) {
        char c = text[length];
        bool joins = c == '.' || c == '-' || c == ':' || (c == '=' && has_modifiers);

        if (!is_letter(c) && !(joins && is_letter(text[length + 1])))
            return length;
        has_modifiers |= c == ':';
    }
}

/* A word, or pmu/terms/modifiers. In a/b/c both slashes divide, since an operand follows. */
static size_t name_length(const char *text)
{
    size_t word = word_length(text);

    if (!word || text[word] != '/')
        return word;
    const char *terms = text + word + 1, *slash = terms + strcspn(terms, "/ \t(){}*+");
    if (*slash != '/' || !word_length(terms))
        return word;
    const char *comma = memchr(terms, ',', (size_t)(slash - terms));
    const char *end = slash + 1 + strspn(slash + 1, MODIFIER_LETTERS);
    const char *next = end + strspn(end, " \t");
    bool operand_follows =
        (is_letter(*next) || *next == '(' || *next == '{') && strncasecmp(next, "if ", 3) != 0;
    bool is_two_items = comma && end > slash + 1 && !memchr(terms, '=', (size_t)(comma - terms));

    return operand_follows || is_two_items ? word : (size_t)(end - text);
}

static const struct keyword *keyword_at(const char *text, size_t length)
{
    for (const struct keyword *keyword = keywords; keyword < keywords + LENGTH(keywords); keyword++)
        if (strlen(keyword->word) == length && strncasecmp(keyword->word, text, length) == 0)
            return keyword;
    return NULL;
}

bool formula_name_is_plain(const char *name)
{
    size_t length = word_length(name);

    return length && !name[length] && !keyword_at(name, length);
}

/* In "2*1,000" or "x=0,5*ipc" it was not meant to part two formulas, and the parser refuses it. */
static bool is_comma_in_number(const char *list, const char *comma)
{
    bool follows_zero = comma - list >= 2 && comma[-1] == '0' && comma[-2] == '=';

    return comma > list && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]) &&
           (follows_zero || (comma[1] == '0' && isdigit((unsigned char)comma[2])));
}

size_t formula_item_length(const char *list)
{
    size_t length = 0;

    for (int depth = 0; list[length] && (depth > 0 || list[length] != ',' ||
                                         is_comma_in_number(list, list + length));) {
        size_t name = name_length(list + length);

        depth += (strchr("({", list[length]) != NULL) - (strchr(")}", list[length]) != NULL);
        length += name ? name : 1;
    }
    return length;
}

static bool refuse(struct parser *parser, const char *mistake)
{
    parser->mistake = mistake;
    return false;
}

static bool within_limits(struct parser *parser, bool added)
{
    return added || refuse(parser, "the formula is too large");
}

static bool emit(struct parser *parser, enum op_code code)
{
    return within_limits(parser, draft_add(&parser->draft, (struct op){.code = code}));
}

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    return *parser->at;
}

static bool accept(struct parser *parser, char c)
{
    bool found = peek(parser) == c;

    parser->at += found;
    return found;
}

static bool accept_word(struct parser *parser, const char *word)
{
    size_t length = strlen(word);
    bool found = peek(parser) && word_length(parser->at) == length &&
                 strncasecmp(parser->at, word, length) == 0;

    parser->at += found ? length : 0;
    return found;
}

static bool parse_sum(struct parser *parser);

/* Up to and including the closing parenthesis. */
static bool parse_sums(struct parser *parser, int count)
{
    for (int i = 0; i < count; i++) {
        if (i && !accept(parser, ','))
            return refuse(parser, i == 1 ? "expected ',' and a second argument" : "expected ','");
        if (!parse_sum(parser))
            return false;
    }
    return accept(parser, ')') || refuse(parser, "expected an operator or ')'");
}

static bool parse_arguments(struct parser *parser, int count)
{
    return accept(parser, '(') ? parse_sums(parser, count) : refuse(parser, "expected '('");
}

static bool parse_number(struct parser *parser)
{
    char *end;
    struct op op = {.code = OP_NUMBER, .number = strtod(parser->at, &end)};

    if (end == parser->at || !isfinite(op.number))
        return refuse(parser, "this is not a usable number");
    parser->at = end;
    return within_limits(parser, draft_add(&parser->draft, op));
}

static bool take_name(struct parser *parser, size_t length)
{
    const char *name = arena_strndup(parser->arena, parser->at, length);

    parser->at += length;
    return within_limits(parser, draft_add_name(&parser->draft, name));
}

/* Braces nest, as a name may itself be written with them. */
static bool parse_braced_name(struct parser *parser)
{
    size_t length = 0;

    for (int depth = 0; parser->at[length] && (depth || parser->at[length] != '}'); length++)
        depth += (parser->at[length] == '{') - (parser->at[length] == '}');
    if (!length || !parser->at[length])
        return refuse(parser, "expected a name and '}'");
    return take_name(parser, length) && accept(parser, '}');
}

static bool parse_choice(struct parser *parser)
{
    if (!accept(parser, '('))
        return refuse(parser, "expected '('");
    if (!parse_sum(parser))
        return false;
    enum op_code code = peek(parser) == '<' ? OP_IF_LESS : OP_IF_GREATER;

    if (!accept(parser, '<') && !accept(parser, '>'))
        return refuse(parser, "expected '<' or '>'");
    return parse_sums(parser, 3) && emit(parser, code);
}

static bool parse_name(struct parser *parser)
{
    size_t word = word_length(parser->at);
    const struct keyword *keyword = keyword_at(parser->at, word);

    if (!word)
        return refuse(parser, "expected a number, a name or '('");
    if (!keyword)
        return take_name(parser, name_length(parser->at));
    parser->at += word;
    if (keyword->code == OP_IF_LESS)
        return parse_choice(parser);
    return (!keyword->arguments || parse_arguments(parser, keyword->arguments)) &&
           emit(parser, keyword->code);
}

static bool parse_atom(struct parser *parser)
{
    char first = peek(parser);
    bool parsed;

    if (++parser->nesting > FORMULA_MAX_DEPTH)
        return refuse(parser, "the formula is nested too deeply");
    if (first == '(')
        parsed = parse_arguments(parser, 1);
    else if (accept(parser, '-'))
        parsed = parse_atom(parser) && emit(parser, OP_NEGATE);
    else if (accept(parser, '{'))
        parsed = parse_braced_name(parser);
    else if (isdigit((unsigned char)first) || first == '.')
        parsed = parse_number(parser);
    else
        parsed = parse_name(parser);
    parser->nesting--;
    return parsed;
}

static bool parse_product(struct parser *parser)
{
    bool parsed = parse_atom(parser);

    for (char c; parsed && (c = peek(parser), accept(parser, '*') || accept(parser, '/'));)
        parsed = parse_atom(parser) && emit(parser, c == '*' ? OP_MULTIPLY : OP_DIVIDE);
    return parsed;
}

static bool parse_sum(struct parser *parser)
{
    bool parsed = parse_product(parser);

    for (char c; parsed && (c = peek(parser), accept(parser, '+') || accept(parser, '-'));)
        parsed = parse_product(parser) && emit(parser, c == '+' ? OP_ADD : OP_SUBTRACT);
    return parsed;
}

static bool parse_conditions(struct parser *parser, struct formula *formula)
{
    for (const char *joint = "if"; accept_word(parser, joint); joint = "and") {
        unsigned *conditions = accept_word(parser, "not") ? &formula->unless : &formula->when;

        if (accept_word(parser, "smt"))
            *conditions |= CONDITION_SMT;
        else if (accept_word(parser, "whole_cores"))
            *conditions |= CONDITION_WHOLE_CORES;
        else if (accept_word(parser, "idle_polls"))
            *conditions |= CONDITION_IDLE_POLLS;
        else
            return refuse(parser, "expected 'smt', 'whole_cores' or 'idle_polls'");
    }
    return !peek(parser) || refuse(parser, "expected an operator");
}

int formula_parse(const char *text, struct arena *arena, const struct formula **formula,
                  size_t *offset, struct error *error)
{
    struct parser parser = {.at = text, .arena = arena};
    bool parsed = parse_sum(&parser);
    struct formula *result = draft_finish(&parser.draft, arena);

    if (parsed && parse_conditions(&parser, result)) {
        *formula = result;
        return 0;
    }
    *offset = (size_t)(parser.at - text);
    return failure(error, EINVAL, "%s", parser.mistake);
}
