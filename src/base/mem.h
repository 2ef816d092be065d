/* Allocation that cannot fail: out of memory aborts, and recovery treats that as any other crash. */
#pragma once

#include <stddef.h>

/* Zeroed memory. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Returns its argument, the result of another library's allocation, unless that is NULL. */
void *mem_check(void *memory) __attribute__((returns_nonnull));

/* Adds a zeroed element to an array that only this macro has grown, and gives its address. */
#define MEM_APPEND(array, count)                                                                             \
    ((array) = mem_grow(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])
void *mem_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
