#include "base/str.h"

#include "base/mem.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *str_copy(const char *text)
{
    return text ? mem_check(strdup(text)) : NULL;
}

char *str_copy_n(const char *text, size_t length)
{
    return mem_check(strndup(text, length));
}

char *str_vformat(const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0)
        abort();
    return text;
}

char *str_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = str_vformat(format, args);
    va_end(args);
    return text;
}

bool str_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *str_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool str_starts(const char *text, const char *prefix)
{
    return str_after(text, prefix) != NULL;
}

bool str_ends(const char *text, const char *suffix)
{
    const size_t whole = strlen(text), part = strlen(suffix);
    return whole >= part && strcmp(text + whole - part, suffix) == 0;
}

bool str_matches_any(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0)
            return true;
    return false;
}

bool str_among(const char *text, const char *const *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(text, table[i]))
            return true;
    return false;
}

bool str_to_number(const char *text, uint64_t most, uint64_t *number)
{
    uint64_t value = 0;
    if (!*text)
        return false;
    for (; *text; text++)
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *text - '0', &value))
            return false;
    if (value > most)
        return false;
    *number = value;
    return true;
}

int str_compare_numbered(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    for (;; a++, b++) {
        const size_t left = strspn(a, digits), right = strspn(b, digits);
        if (left && right && left != right)
            return left < right ? -1 : 1;
        if (*a != *b || !*a)
            return (unsigned char)*a - (unsigned char)*b;
    }
}
