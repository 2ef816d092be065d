#include "base/mem.h"

#include <stdlib.h>
#include <string.h>

void *mem_check(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *mem_alloc(size_t count, size_t size)
{
    return mem_check(calloc(count ? count : 1, size ? size : 1));
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_check(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *mem_grow(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    char *grown = (count & (count - 1)) ? array : mem_resize(array, count ? count * 2 : 1, size);
    memset(grown + count * size, 0, size);
    return grown;
}
