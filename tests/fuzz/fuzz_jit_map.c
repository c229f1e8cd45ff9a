/* Any JIT map, read in two parts as it grows, gives ranges that are in order and apart. */
#include <assert.h>

#include "os/os.h"
#include "support/discover.h"
#include "symbols/symbol_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_up_to(struct symbol_table *table, const char *text, size_t length,
                       struct jit_position *position)
{
    sim_folder("/tmp");
    sim_file("perf-1.map", "%.*s", (int)length, text);
    int fd = os_open("/tmp/perf-1.map");
    jit_map_read(table, fd, position);
    os_close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), name[SYMBOL_NAME_SIZE];
    struct symbol_table table = {0};
    struct jit_position position = {0};

    boot("skylake", "");
    read_up_to(&table, text, size / 2, &position);
    read_up_to(&table, text, size, &position);
    array_each (symbol, &table.symbols) {
        assert(symbol_table_find(&table, symbol->start + symbol->size - 1) == symbol);
        symbol_table_name(&table, symbol, name);
        assert(*name);
    }
    symbol_table_free(&table);
    free(text);
    return 0;
}
