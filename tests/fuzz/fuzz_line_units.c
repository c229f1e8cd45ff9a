/* Any .debug_line gives ranges that are in order, of units that lie inside it. */
#include <assert.h>

#include "symbols/line_units.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct symbol_table units = {0};

    line_units_index(&units, data, size);
    array_each (range, &units.symbols)
        assert(range->name < size &&
               (range == units.symbols.at || range[-1].start <= range->start));
    symbol_table_free(&units);
    return 0;
}
