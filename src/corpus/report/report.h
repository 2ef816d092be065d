/* The corpus as one static HTML page, which loads nothing and on which a package's text stays text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "corpus/notify.h"

bool report_write(const char *corpus, notify_function *notify, struct buffer *page, struct error *err);
