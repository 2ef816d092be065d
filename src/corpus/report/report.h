/* The corpus as one static HTML page, which loads nothing and on which a package's text stays text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool report_write(const char *corpus, struct buffer *page, struct error *err);
