/* What can be done with a compiled formula. formula_parse.c makes them. */
#include "catalog/formula.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "catalog/formula_draft.h"
#include "event/spec.h"

static size_t arity(enum op_code code)
{
    return code >= OP_IF_LESS ? 4 : code >= OP_ADD ? 2 : code >= OP_NEGATE ? 1 : 0;
}

bool draft_add(struct draft *draft, struct op op)
{
    draft->depth = draft->depth + 1 - arity(op.code);
    *array_push(&draft->ops) = op;
    return draft->ops.count <= FORMULA_MAX_OPS && draft->depth <= FORMULA_MAX_DEPTH;
}

bool draft_add_name(struct draft *draft, const char *name)
{
    unsigned index = 0;

    while (index < draft->name_count && !event_names_equal(draft->names[index], name))
        index++;
    if (index == FORMULA_MAX_NAMES)
        return false;
    if (index == draft->name_count)
        draft->names[draft->name_count++] = name;
    return draft_add(draft, (struct op){.code = OP_NAME, .name = index});
}

struct formula *draft_finish(struct draft *draft, struct arena *arena)
{
    struct formula *formula = arena_alloc(arena, 1, sizeof *formula);

    formula->ops = arena_copy(arena, draft->ops.at, draft->ops.count, sizeof *draft->ops.at);
    formula->op_count = draft->ops.count;
    formula->names = arena_copy(arena, draft->names, draft->name_count, sizeof *draft->names);
    formula->name_count = draft->name_count;
    array_free(&draft->ops);
    return formula;
}

const struct formula *formula_of_name(const char *name, struct arena *arena)
{
    struct draft draft = {0};

    draft_add_name(&draft, arena_strdup(arena, name));
    return draft_finish(&draft, arena);
}

static bool draft_add_formula(struct draft *draft, const struct formula *formula)
{
    for (const struct op *op = formula->ops; op < formula->ops + formula->op_count; op++)
        if (!(op->code == OP_NAME ? draft_add_name(draft, formula->names[op->name])
                                  : draft_add(draft, *op)))
            return false;
    return true;
}

const struct formula *formula_substitute(const struct formula *formula,
                                         const struct formula *const *replacements,
                                         struct arena *arena)
{
    struct draft draft = {0};

    for (const struct op *op = formula->ops; op < formula->ops + formula->op_count; op++) {
        if (!(op->code == OP_NAME ? draft_add_formula(&draft, replacements[op->name])
                                  : draft_add(&draft, *op))) {
            array_free(&draft.ops);
            return NULL;
        }
    }
    return draft_finish(&draft, arena);
}

/* A division by zero is NaN, which every later step keeps: min and max must not hide it. */
static double apply(enum op_code code, double a, double b)
{
    switch (code) {
    case OP_ADD: return a + b;
    case OP_SUBTRACT: return a - b;
    case OP_MULTIPLY: return a * b;
    case OP_DIVIDE: return b == 0 ? NAN : a / b;
    case OP_MIN: return isnan(a) || a < b ? a : b;
    default: return isnan(a) || a > b ? a : b;
    }
}

static double choose(enum op_code code, const double operands[4])
{
    double a = operands[0], b = operands[1];

    return isunordered(a, b) ? NAN : operands[(code == OP_IF_LESS ? a < b : a > b) ? 2 : 3];
}

double formula_evaluate(const struct formula *formula, const struct formula_inputs *inputs)
{
    double stack[1 + FORMULA_MAX_DEPTH], *top = stack;

    *top = 0;
    for (const struct op *op = formula->ops; op < formula->ops + formula->op_count; op++) {
        switch (op->code) {
        case OP_NUMBER: *++top = op->number; break;
        case OP_NAME: *++top = inputs->names[op->name]; break;
        case OP_SECONDS: *++top = inputs->seconds; break;
        case OP_CPUS: *++top = inputs->cpus; break;
        case OP_NEGATE: *top = -*top; break;
        case OP_ESTIMATE: break;
        default:
            if ((size_t)(top - stack) >= arity(op->code)) {
                top -= arity(op->code) - 1;
                *top = op->code >= OP_IF_LESS ? choose(op->code, top)
                                              : apply(op->code, top[0], top[1]);
            }
        }
    }
    return *top;
}

bool formula_uses(const struct formula *formula, enum op_code code)
{
    for (size_t i = 0; i < formula->op_count; i++)
        if (formula->ops[i].code == code)
            return true;
    return false;
}

bool formula_same_shape(const struct formula *a, const struct formula *b)
{
    if (a->op_count != b->op_count)
        return false;
    for (size_t i = 0; i < a->op_count; i++)
        if (a->ops[i].code != b->ops[i].code || a->ops[i].name != b->ops[i].name ||
            a->ops[i].number != b->ops[i].number)
            return false;
    return true;
}

/* Back to text */

enum tightness { SUM, PRODUCT, ATOM };

static enum tightness tightness_of(enum op_code code)
{
    return code == OP_ADD || code == OP_SUBTRACT      ? SUM
           : code == OP_MULTIPLY || code == OP_DIVIDE ? PRODUCT
                                                      : ATOM;
}

/* Where the term that ends with this operation begins. */
static const struct op *term_start(const struct op *last)
{
    for (size_t wanted = arity(last->code); wanted; wanted += arity(last->code) - 1)
        last--;
    return last;
}

static void print_number(FILE *out, double number)
{
    char text[32];

    snprintf(text, sizeof text, "%.15g", number);
    fprintf(out, "%.*g", strtod(text, NULL) == number ? 15 : 17, number);
}

/* Prints the term that ends with op, in parentheses if it binds less tightly than its place. */
static void print_term(FILE *out, const struct formula *formula, const struct op *op,
                       enum tightness place)
{
    static const struct {
        const char *before, *between, *after;
    } spellings[] = {
        [OP_NUMBER] = {"", "", ""},         [OP_NAME] = {"", "", ""},
        [OP_SECONDS] = {"seconds", "", ""}, [OP_CPUS] = {"cpus", "", ""},
        [OP_NEGATE] = {"-", "", ""},        [OP_ESTIMATE] = {"estimate(", "", ")"},
        [OP_ADD] = {"", " + ", ""},         [OP_SUBTRACT] = {"", " - ", ""},
        [OP_MULTIPLY] = {"", " * ", ""},    [OP_DIVIDE] = {"", " / ", ""},
        [OP_MIN] = {"min(", ", ", ")"},     [OP_MAX] = {"max(", ", ", ")"},
        [OP_IF_LESS] = {"if(", " < ", ")"}, [OP_IF_GREATER] = {"if(", " > ", ")"},
    };
    enum tightness own = tightness_of(op->code);
    bool is_call = *spellings[op->code].after;

    fprintf(out, "%s%s", own < place ? "(" : "", spellings[op->code].before);
    if (op->code == OP_NUMBER)
        print_number(out, op->number);
    if (op->code == OP_NAME)
        fprintf(out, formula_name_is_plain(formula->names[op->name]) ? "%s" : "{%s}",
                formula->names[op->name]);
    for (size_t later = arity(op->code); later-- > 1;) {
        const struct op *operand = op - 1;

        for (size_t i = 0; i < later; i++)
            operand = term_start(operand) - 1;
        print_term(out, formula, operand, is_call ? SUM : own);
        fputs(later + 1 == arity(op->code) ? spellings[op->code].between : ", ", out);
    }
    if (arity(op->code) > 0)
        print_term(out, formula, op - 1, is_call ? SUM : own == SUM ? PRODUCT : ATOM);
    fprintf(out, "%s%s", spellings[op->code].after, own < place ? ")" : "");
}

const char *formula_format(const struct formula *formula, struct arena *arena)
{
    char *text;
    size_t size;
    FILE *out = xopen_memstream(&text, &size);

    print_term(out, formula, &formula->ops[formula->op_count - 1], SUM);
    fclose(out);
    const char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}
