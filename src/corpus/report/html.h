/* Writing HTML in which every value is escaped. */
#pragma once

#include "base/buffer.h"

/*
 * Adds the markup, with each "%s" replaced by a string as text, safe in an element and in a quoted attribute,
 * and each "%lld" by a number. NULL is "". There are no other conversions.
 */
void html_add(struct buffer *page, const char *markup, ...) __attribute__((format(printf, 2, 3)));
