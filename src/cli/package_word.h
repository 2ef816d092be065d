/* NAME or NAME@RANGE on a command line. */
#pragma once

#include "policy/package_range.h"

/* As package_range_parse. A pattern or a list, which no package is called, is ERROR_INPUT too. */
bool package_word_parse(struct package_range *named, const char *word, struct error *err);
