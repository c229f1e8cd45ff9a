/* Any text is refused or compiles, and what compiles prints as text that compiles to the same. */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "catalog/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    const double names[FORMULA_MAX_NAMES] = {1, 2, 3};
    const struct formula *formula, *again;
    struct error error;
    size_t offset;

    assert(formula_item_length(text) <= size);
    if (formula_parse(text, &arena, &formula, &offset, &error) != 0) {
        assert(offset <= size);
    } else {
        formula_evaluate(formula, &(struct formula_inputs){names, 1, 1});
        assert(formula_parse(formula_format(formula, &arena), &arena, &again, &offset, &error) ==
               0);
        assert(formula_same_shape(formula, again));
    }
    arena_free(&arena);
    return 0;
}
