/* The answer of `runs find`, for people: a summary, and then the installs, with those alike folded. */
#pragma once

#include "call/search/run_search.h"

/* Escaped, and ready for say_data. The caller frees. */
char *search_text(const struct run_search *search) __attribute__((returns_nonnull));
