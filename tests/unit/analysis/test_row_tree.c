/* The order of the process tree, also where the parents that rows name cannot be true. */
#include "hwtop/row_tree.h"

#include "support/testing.h"

#define ROW(of_kind, id, of_parent, born)                                                          \
    &(struct row)                                                                                  \
    {                                                                                              \
        .kind = (of_kind), .pid = (id), .parent = (of_parent), .birth = (born)                     \
    }
#define RAN(id, parent) ROW(ROW_PROCESS, id, parent, 0)
#define SLEPT(id, parent) ROW(ROW_ANCESTOR, id, parent, 0)

static void expect_tree(const struct row *const *rows, size_t count, const char *expected)
{
    tree_node_list nodes = row_tree(rows, count, count);
    char prefix[TREE_PREFIX_SIZE], text[256] = "", *end = text;

    array_each (node, &nodes)
        end += sprintf(end, "%s%d ", tree_prefix(prefix, node), rows[node->index]->pid);
    assert_string_equal(text, expected);
    array_free(&nodes);
}

TEST(siblings_go_by_the_best_rank_below_them)
{
    const struct row *rows[] = {RAN(30, 20),   RAN(40, 10),  RAN(31, 20), SLEPT(20, 10),
                                SLEPT(50, 10), SLEPT(10, 1), SLEPT(1, 0)};

    expect_tree(rows, LENGTH(rows), "10 ├─20 │ ├─30 │ └─31 └─40 ");
}

TEST(a_child_belongs_to_the_owner_of_the_pid_at_its_birth)
{
    const struct row *rows[] = {ROW(ROW_PROCESS, 7, 0, 300), ROW(ROW_PROCESS, 8, 7, 200),
                                ROW(ROW_PROCESS, 7, 0, 100)};

    expect_tree(rows, LENGTH(rows), "7 7 └─8 ");
}

TEST(a_loop_loses_no_row)
{
    const struct row *rows[] = {RAN(1, 2), RAN(2, 1), RAN(3, 3)};

    expect_tree(rows, LENGTH(rows), "2 └─1 3 ");
}

TEST(a_long_chain_is_cut_into_trees)
{
    struct row *rows[200];

    for (int i = 0; i < 200; i++)
        *(rows[i] = xcalloc(1, sizeof **rows)) =
            (struct row){.kind = ROW_PROCESS, .pid = i + 1, .parent = i};
    tree_node_list nodes = row_tree((const struct row *const *)rows, 200, 200);

    assert_int_equal(nodes.count, 200);
    assert_int_equal(nodes.at[0].descendants, 63);
    assert_int_equal(nodes.at[64].depth, 0);
    array_free(&nodes);
    for (int i = 0; i < 200; i++)
        free(rows[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siblings_go_by_the_best_rank_below_them),
        cmocka_unit_test(a_child_belongs_to_the_owner_of_the_pid_at_its_birth),
        cmocka_unit_test(a_loop_loses_no_row),
        cmocka_unit_test(a_long_chain_is_cut_into_trees),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
