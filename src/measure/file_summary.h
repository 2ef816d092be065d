/* What a file or a link holds, in a form that two runs can be compared by. */
#pragma once

#include "base/json.h"
#include "measure/testbed.h"
#include "os/file.h"

/* Whether the entries of that name in two directories hold the same bytes. */
bool file_same_content(int dir, int other_dir, const char *name);
/* {"mode", "size", "hash", "words"}: see effects.h. */
json_t *file_summarize(const struct testbed *testbed, int dir, const char *name, const struct stat *status);
