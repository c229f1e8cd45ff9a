#include "hwtop/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "hwtop/text.h"

void error_set(struct error *error, const char *format, ...)
{
    struct error fresh;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    text_clean(fresh.message);
    *error = fresh;
}
