/* The README's investigation: sums a matrix by columns, or with -DBY_ROWS in memory's order. */
#include <string.h>

enum { SIZE = 2048, PASSES = 8 };

static int cells[SIZE][SIZE];

__attribute__((noinline)) static long sum_matrix(void)
{
    long sum = 0;

    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
#ifdef BY_ROWS
            sum += cells[i][j];
#else
            sum += cells[j][i];
#endif
    return sum;
}

int main(void)
{
    long sum = 0;

    for (int pass = 0; pass < PASSES; pass++) {
        memset(cells, pass, sizeof cells);
        sum += sum_matrix();
    }
    return sum == 0;
}
