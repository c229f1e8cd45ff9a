#include "os/kernel_file.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"
#include "os/os.h"

/* Declares name, and expands the calling function's format and its arguments into it. */
#define EXPAND_PATH(name, format)                                                                  \
    char name[PATH_MAX];                                                                           \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(name, sizeof(name), format, arguments);                                              \
    va_end(arguments)

/* The start of an open file, without its trailing white space. Returns the length. */
static int read_start(char *text, size_t size, int fd)
{
    ssize_t length = os_read_at(fd, text, size - 1, 0);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length < 0 ? 0 : length] = '\0';
    return (int)length;
}

int kernel_read(char *text, size_t size, const char *path, ...)
{
    EXPAND_PATH(name, path);
    int fd = os_open(name);

    *text = '\0';
    if (fd < 0)
        return fd;
    int length = read_start(text, size, fd);
    os_close(fd);
    return length;
}

static int read_whole(const char *name, char **whole)
{
    size_t length = 0, size = 8192;
    int fd = os_open(name);
    ssize_t got;

    *whole = NULL;
    if (fd < 0)
        return fd;
    char *text = xreallocarray(NULL, size, 1);
    while ((got = os_read_at(fd, text + length, size - length - 1, (off_t)length)) > 0) {
        length += (size_t)got;
        if (2 * length > size)
            text = xreallocarray(text, size *= 2, 1);
    }
    os_close(fd);
    text[length] = '\0';
    if (got == 0)
        *whole = text;
    else
        free(text);
    return (int)got;
}

char *kernel_read_all(const char *path, ...)
{
    EXPAND_PATH(name, path);
    char *text;

    read_whole(name, &text);
    return text;
}

long kernel_read_number(long otherwise, const char *path, ...)
{
    EXPAND_PATH(name, path);
    char text[32], *end;

    kernel_read(text, sizeof text, "%s", name);
    long number = strtol(text, &end, text_starts_with(text, "0x") ? 16 : 10);
    return end == text || *end ? otherwise : number;
}

int kernel_read_set(intset *set, const char *path, ...)
{
    EXPAND_PATH(name, path);
    struct error ignored;
    char *text;
    int status = read_whole(name, &text);

    if (text)
        status = intset_parse(set, text, &ignored);
    free(text);
    return status;
}

static void add_if_number(void *set, const char *name, UNUSED bool is_folder)
{
    long number;

    if (text_to_long(name, 0, INT_MAX, &number))
        intset_add(set, (int)number);
}

int kernel_list_numbers(intset *set, const char *path, ...)
{
    EXPAND_PATH(name, path);
    return os_list(name, add_if_number, set);
}

const char *kernel_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *at = text; (at = strstr(at, key)); at += length) {
        size_t gap = strspn(at + length, " \t:");

        if (gap && (at == text || at[-1] == '\n'))
            return at + length + gap;
    }
    return NULL;
}

bool kernel_field_number(const char *text, const char *key, uint64_t *number)
{
    const char *value = kernel_field(text, key);

    if (!value || !isdigit((unsigned char)*value))
        return false;
    *number = strtoull(value, NULL, 10);
    return true;
}
