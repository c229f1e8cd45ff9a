/* Symbol tables, the text that fills them, and the mappings that lead to them. */
#include "support/testing.h"

#include "os/os.h"
#include "support/discover.h"
#include "symbols/address_space.h"
#include "symbols/symbol_text.h"

static const char *name_at(const struct symbol_table *table, uint64_t address)
{
    static char name[SYMBOL_NAME_SIZE];
    const struct symbol *symbol = symbol_table_find(table, address);

    if (!symbol)
        return "none";
    symbol_table_name(table, symbol, name);
    return name;
}

TEST(a_table_finds_what_a_plain_search_finds)
{
    struct symbol_table table = {0};
    uint64_t seed = 1, starts[500];

    for (size_t i = 0; i < LENGTH(starts); i++) {
        starts[i] = ((uint64_t)random_below(&seed, 1U << 30) << 24) + 32 * i;
        symbol_table_add(&table, starts[i], 16, SYMBOL_GLOBAL, (uint32_t)i);
    }
    symbol_table_sort(&table);
    for (size_t i = 0; i < LENGTH(starts); i++) {
        assert_int_equal(symbol_table_find(&table, starts[i] + 15)->name, i);
        assert_null(symbol_table_find(&table, starts[i] + 16));
    }
    symbol_table_free(&table);
}

TEST(kernel_symbols_end_at_the_next_and_take_their_plainest_name)
{
    struct symbol_table table = {0};

    boot("skylake", "");
    sim_folder("/proc");
    sim_file("kallsyms", "0000000000000000 A fixed_percpu_data\n"
                         "ffffffff81000000 T __memcpy\n"
                         "ffffffff81000000 T memcpy\n"
                         "ffffffff81000000 t a_local_alias\n"
                         "ffffffff81000100 D data\n"
                         "ffffffffc0000000 t probe\t[module]\n"
                         "ffffffff81000200 t schedule\n"
                         "ffffffffc0000040 t end\t[module]\n");
    kallsyms_read(&table);
    assert_string_equal(name_at(&table, 0xffffffff810001ff), "memcpy");
    assert_string_equal(name_at(&table, 0xffffffff81000200), "schedule");
    assert_string_equal(name_at(&table, 0xffffffffc0000010), "probe");
    assert_string_equal(name_at(&table, 0xffffffffc0000050), "end");
    assert_string_equal(name_at(&table, 0xffffffff80000000), "none");
    symbol_table_free(&table);
}

static const char *kernel_function_at(struct address_spaces *spaces, uint64_t address)
{
    return address_spaces_find_in_kernel(spaces, address).function->name;
}

TEST(a_module_that_is_loaded_later_is_not_taken_for_its_neighbour)
{
    static const char before[] = "ffffffffc0000000 t first\t[a]\nffffffffc0020000 t last\t[c]\n";
    struct address_spaces spaces = {0};

    boot("skylake", "");
    sim_folder("/proc");
    sim_file("kallsyms", "%s", before);
    address_spaces_load_kernel(&spaces);
    sim_file("kallsyms", "%sffffffffc0010000 t between\t[b]\n", before);
    assert_string_equal(kernel_function_at(&spaces, 0xffffffffc0010010), "[kernel]");
    for (int round = 0; round < 10; round++)
        address_spaces_next_round(&spaces);
    assert_string_equal(kernel_function_at(&spaces, 0xffffffffc0010010), "between");
    assert_string_equal(kernel_function_at(&spaces, 0xffffffffc0000010), "first");
    address_spaces_free(&spaces);
}

static void write_jit_map(struct symbol_table *table, struct jit_position *position,
                          const char *text)
{
    sim_folder("/tmp");
    sim_file("perf-1.map", "%s", text);
    int fd = os_open("/tmp/perf-1.map");
    jit_map_read(table, fd, position);
    os_close(fd);
}

TEST(a_jit_map_is_read_as_it_grows_and_later_lines_win)
{
    struct symbol_table table = {0};
    struct jit_position position = {0};

    boot("skylake", "");
    write_jit_map(&table, &position, "1000 100 old one\njunk\n0x2000 0x10 java\r");
    assert_string_equal(name_at(&table, 0x1090), "old one");
    assert_string_equal(name_at(&table, 0x2000), "java");
    write_jit_map(&table, &position, "1000 100 old one\njunk\n0x2000 0x10 java\r\n1080 100 new");
    assert_string_equal(name_at(&table, 0x1090), "new");
    assert_string_equal(name_at(&table, 0x1000), "none");
    symbol_table_free(&table);
}

TEST(a_jit_map_that_is_written_afresh_is_read_afresh)
{
    struct symbol_table table = {0};
    struct jit_position position = {0};

    boot("skylake", "");
    write_jit_map(&table, &position, "1000 100 first\n3000 100 last");
    write_jit_map(&table, &position, "1000 100 second\n2000 100 between\n3000 100 last");
    assert_string_equal(name_at(&table, 0x1000), "second");
    assert_string_equal(name_at(&table, 0x2000), "between");
    write_jit_map(&table, &position, "1000 100 third");
    assert_string_equal(name_at(&table, 0x1000), "third");
    symbol_table_free(&table);
}

static const char *function_at(struct address_spaces *spaces, pid_t pid, uint64_t address)
{
    struct location location;

    address_spaces_find(spaces, pid, address, &location);
    return location.function->name;
}

TEST(mappings_follow_forks_and_execs)
{
    struct address_spaces spaces = {0};

    boot("skylake", "");
    sim_folder("/proc/70001");
    sim_file("maps", "1000-3000 r-xp 00005000 fe:01 12   /bin/a b (deleted)\n"
                     "3000-4000 rw-p 00007000 fe:01 12   /bin/a b (deleted)\n"
                     "8000-9000 rwxp 00000000 00:00 0 \n");
    address_spaces_fork(&spaces, 70001, 70002);
    address_spaces_map(&spaces, 70001, &(struct mapping){0x2000, 0x3000, 0, 1, 13, "/lib/c.so"});
    assert_string_equal(function_at(&spaces, 70001, 0x1010), "a b+0x5010");
    assert_string_equal(function_at(&spaces, 70001, 0x2010), "c.so+0x10");
    assert_string_equal(function_at(&spaces, 70001, 0x3010), "[unknown]");
    assert_string_equal(function_at(&spaces, 70001, 0x8010), "[jit]");
    assert_string_equal(function_at(&spaces, 70002, 0x2010), "a b+0x6010");
    address_spaces_exec(&spaces, 70002);
    assert_string_equal(function_at(&spaces, 70002, 0x2010), "[unknown]");

    address_spaces_exit(&spaces, 70002);
    for (int round = 0; round < 3; round++)
        address_spaces_next_round(&spaces);
    assert_int_equal(spaces.processes.count, 1);
    address_spaces_free(&spaces);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_finds_what_a_plain_search_finds),
        cmocka_unit_test(kernel_symbols_end_at_the_next_and_take_their_plainest_name),
        cmocka_unit_test(a_module_that_is_loaded_later_is_not_taken_for_its_neighbour),
        cmocka_unit_test(a_jit_map_is_read_as_it_grows_and_later_lines_win),
        cmocka_unit_test(a_jit_map_that_is_written_afresh_is_read_afresh),
        cmocka_unit_test(mappings_follow_forks_and_execs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
