#include "base/print.h"

#include <math.h>

void print_integer(FILE *file, int64_t number)
{
    char text[24], *end = text + sizeof text, *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    fwrite_unlocked(start, 1, (size_t)(end - start), file);
}

void print_real(FILE *file, double number, int digits)
{
    if (fabs(number) < 0x1p53 && number == trunc(number))
        print_integer(file, (int64_t)number);
    else
        fprintf(file, "%.*g", digits, number);
}

void print_json_string(FILE *file, const char *text)
{
    putc_unlocked('"', file);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            putc_unlocked('\\', file);
        putc_unlocked(*text, file);
    }
    putc_unlocked('"', file);
}
