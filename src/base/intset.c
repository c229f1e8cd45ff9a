#include "hwtop/intset.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Where the member is, or would go. */
static size_t position(const intset *set, int member)
{
    size_t low = 0, high = set->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (set->at[middle] < member)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void intset_remove(intset *set, int member)
{
    size_t kept = 0;

    array_each (each, set)
        if (*each != member)
            set->at[kept++] = *each;
    set->count = kept;
}

bool intset_has(const intset *set, int member)
{
    size_t at = position(set, member);

    return at < set->count && set->at[at] == member;
}

void intset_add(intset *set, int member)
{
    size_t at = position(set, member), after = set->count - at;

    if (after && set->at[at] == member)
        return;
    (void)array_push(set);
    memmove(&set->at[at + 1], &set->at[at], after * sizeof *set->at);
    set->at[at] = member;
}

static bool scan_member(const char **text, long *member)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    *member = strtol(*text, &end, 10);
    *text = end;
    return *member <= INT_MAX;
}

int intset_parse(intset *set, const char *text, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    long members = (long)set->count;

    for (const char *at = text; *(at += strspn(at, separators));) {
        const char *item = at;
        long first = 0;
        bool valid = scan_member(&at, &first);
        long last = first;

        if (valid && *at == '-') {
            at++;
            valid = scan_member(&at, &last) && last >= first;
        }
        if (!valid || !strchr(separators, *at))
            return failure(error, EINVAL, "'%.*s' is not a number or a range like 0-3",
                           (int)strcspn(item, separators), item);
        members += last - first + 1;
        if (members > INTSET_MAX)
            return failure(error, EINVAL, "'%.40s' has more than %d members", text, INTSET_MAX);
        for (long member = first; member <= last; member++)
            intset_add(set, (int)member);
    }
    return 0;
}

char *intset_format(const intset *set)
{
    char *text = xcalloc(set->count + 1, sizeof "2147483647,"), *end = text;

    for (size_t first = 0, last; first < set->count; first = last + 1) {
        for (last = first; last + 1 < set->count && set->at[last + 1] == set->at[last] + 1;)
            last++;
        end += sprintf(end, "%s%d", first ? "," : "", set->at[first]);
        if (last > first)
            end += sprintf(end, "-%d", set->at[last]);
    }
    return text;
}
