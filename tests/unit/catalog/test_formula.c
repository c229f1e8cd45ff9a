#include "support/testing.h"

#include <errno.h>

#include "catalog/formula.h"

static struct arena arena;

static const struct formula *parsed(const char *text)
{
    const struct formula *formula = NULL;
    struct error error;
    size_t offset;

    if (formula_parse(text, &arena, &formula, &offset, &error))
        fail_msg("%s: %s", text, error.message);
    return formula;
}

/* The names are worth 12, 4 and 2, in their order of appearance. */
static double value(const char *text)
{
    return formula_evaluate(parsed(text), &(struct formula_inputs){(double[]){12, 4, 2}, 0.5, 8});
}

TEST(arithmetic_has_the_usual_precedence)
{
    assert_near(value("a - b - c"), 6, 0);
    assert_near(value("a/b/c"), 1.5, 0);
    assert_near(value("a + b * c"), 20, 0);
    assert_near(value("-(a + b) * -c"), 32, 0);
    assert_near(value("a / A + 1e3 + .5"), 1001.5, 0);
    assert_near(value("min(a, b) + MAX(a, b) * estimate(c)"), 28, 0);
    assert_near(value("a / seconds / cpus"), 3, 0);
    assert_near(value("seconds/cpus/2"), 0.03125, 0);
}

TEST(a_comparison_chooses_a_value)
{
    static const char text[] = "1 + if(a - 9 < b, if(a > c, 5, 6) * 2, a / 0)";

    assert_near(value(text), 11, 0);
    assert_near(value("if(a < b, 1, c)"), 2, 0);
    assert_true(isnan(value("if(a / 0 > b, 1, 2)")));
    assert_string_equal(formula_format(parsed(text), &arena), text);
}

TEST(no_step_hides_a_division_by_zero)
{
    assert_true(isnan(value("a / 0")));
    assert_true(isnan(value("max(0, a / 0)")));
    assert_true(isnan(value("min(a / 0, 1)")));
    assert_true(isnan(value("1 / (a / 0)")));
}

TEST(event_spellings_are_single_names)
{
    static const char *const names[] = {
        "branch-misses", "cycles:u", "A.B_2", "EVENT:MASK:c=1", "cpu/event=0xc2,umask=1/u",
        "msr/tsc/"};

    for (size_t i = 0; i < LENGTH(names); i++) {
        const struct formula *formula = parsed(arena_printf(&arena, "%s / x", names[i]));

        assert_int_equal(formula->name_count, 2);
        assert_string_equal(formula->names[0], names[i]);
    }
    assert_string_equal(parsed("{any, text}")->names[0], "any, text");
}

TEST(lists_split_at_commas_outside_terms_and_brackets)
{
    assert_int_equal(formula_item_length("cycles,instructions"), 6);
    assert_int_equal(formula_item_length("cpu/event=1,umask=2/u,x"), 21);
    assert_int_equal(formula_item_length("cpu/name,cmask=2/,x"), 17);
    assert_int_equal(formula_item_length("m=max(a,b),x"), 10);
    assert_int_equal(formula_item_length("x=a/b,y=c/d"), 5);
    assert_int_equal(formula_item_length("x=a/b,y=c/u"), 5);
    assert_int_equal(formula_item_length("x=a/b,y=c/ d"), 5);
}

TEST(conditions_are_kept_apart)
{
    const struct formula *formula = parsed("msr/tsc/ if smt and not whole_cores");

    assert_string_equal(formula->names[0], "msr/tsc/");
    assert_int_equal(formula->when, CONDITION_SMT);
    assert_int_equal(formula->unless, CONDITION_WHOLE_CORES);
}

static void assert_refused(const char *text, size_t at, const char *cause)
{
    const struct formula *formula;
    struct error error;
    size_t offset;

    assert_int_equal(formula_parse(text, &arena, &formula, &offset, &error), -EINVAL);
    assert_contains(error.message, cause);
    assert_int_equal(offset, at);
}

TEST(mistakes_are_placed)
{
    char *deep = memset(xcalloc(100001, 1), '(', 100000);

    assert_refused("a + * b", 4, "expected a number");
    assert_refused("(a + b", 6, "')'");
    assert_refused("a b", 2, "expected an operator");
    assert_refused("min(a)", 5, "second argument");
    assert_refused("1e999", 0, "number");
    assert_refused("a if raining", 5, "'smt'");
    assert_refused("{a", 1, "'}'");
    assert_refused("cpu/a}1/", 5, "expected an operator");
    assert_refused(deep, FORMULA_MAX_DEPTH, "nested too deeply");
    free(deep);
}

TEST(substitution_prints_with_just_the_parentheses_it_needs)
{
    const struct formula *parts[] = {parsed("x - y"), parsed("y / {z z}"), parsed("max(0.1, -x)")};
    const struct formula *whole = formula_substitute(parsed("a - a * b / b + c"), parts, &arena);
    const char *text = formula_format(whole, &arena);

    assert_string_equal(text, "x - y - (x - y) * (y / {z z}) / (y / {z z}) + max(0.1, -x)");
    assert_true(formula_same_shape(whole, parsed(text)));
    assert_int_equal(whole->name_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_has_the_usual_precedence),
        cmocka_unit_test(a_comparison_chooses_a_value),
        cmocka_unit_test(no_step_hides_a_division_by_zero),
        cmocka_unit_test(event_spellings_are_single_names),
        cmocka_unit_test(lists_split_at_commas_outside_terms_and_brackets),
        cmocka_unit_test(conditions_are_kept_apart),
        cmocka_unit_test(mistakes_are_placed),
        cmocka_unit_test(substitution_prints_with_just_the_parentheses_it_needs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
