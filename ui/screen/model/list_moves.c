/* How keys move the cursor through a list, a tree, columns or a heat map. */
#include <limits.h>
#include <sys/param.h>

#include "screen/model/list.h"

/* Folding a leaf moves the cursor to its parent. */
static void list_fold(struct list *list, bool fold)
{
    const struct entry *current = list_current(list);
    size_t index = list->cursor;

    if (!current)
        return;
    if (!fold)
        intset_remove(&list->folded, current->row->pid);
    else if (current->node.descendants && !intset_has(&list->folded, current->row->pid))
        intset_add(&list->folded, current->row->pid);
    else
        while (index > 0 && current->node.depth &&
               list->entries.at[index].node.depth >= current->node.depth)
            index--;
    list_choose(list, index);
}

/* The nearest cell so many lines away or, for 0 lines, the next one to that side. */
static size_t nearest_cell(const struct list *list, int lines, int columns)
{
    const struct entry *from = list_current(list);
    size_t nearest = list->cursor;
    long least = LONG_MAX;

    for (size_t i = list->totals; from && i < list->entries.count; i++) {
        int down = list->entries.at[i].line - from->line, right = list->entries.at[i].x - from->x;
        long distance = (long)abs(down - lines) * SHRT_MAX + abs(right);

        if ((lines ? down * lines > 0 : !down && right * columns > 0) && distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

void list_move(struct list *list, enum request request)
{
    size_t cursor = list->cursor;
    int lines = request == REQUEST_UP || request == REQUEST_DOWN ? 1 : MAX(list->lines, 1);

    if (request == REQUEST_DOWN && !list_has_cursor(list))
        cursor = 0;
    else if (!list->is_map || cursor < list->totals || request == REQUEST_LAST)
        request_moves(request, &cursor, list->entries.count, list->lines);
    else if (request == REQUEST_DOWN || request == REQUEST_PAGE_DOWN)
        cursor = nearest_cell(list, lines, 0);
    else if ((cursor = nearest_cell(list, -lines, 0)) == list->cursor)
        cursor = list->totals - 1;
    if (request == REQUEST_FIRST && (list->totals || row_kind_is_code(list->kind)))
        list_rewind(list);
    else if (request == REQUEST_FIRST)
        list_choose(list, 0);
    else
        list_choose(list, cursor);
}

bool list_move_across(struct list *list, int direction)
{
    if (list_shows_tree(list))
        list_fold(list, direction < 0);
    else if (list->is_map && list->cursor >= list->totals)
        list_choose(list, nearest_cell(list, 0, direction));
    else if (!list->across)
        return false;
    else if (direction > 0)
        list_choose(list,
                    MIN(MAX(list->cursor + list->across, list->totals), list->entries.count - 1));
    else if (list->cursor >= list->totals + list->across)
        list_choose(list, list->cursor - list->across);
    return true;
}

bool list_is_at_end(const struct list *list)
{
    return list->is_map ? nearest_cell(list, 1, 0) == list->cursor
                        : list->cursor + 1 >= list->entries.count;
}
