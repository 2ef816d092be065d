/* Why a manager has failed, in our own words: its output may show a login. */
#pragma once

#include "managers/peek/ways.h"

#define PEEK_NO_ANSWER "the registry does not answer"

/* The first line of `output` that blames this entry, and all after it; or NULL. */
const char *peek_failure_find(const char *output, const struct peek_entry *entry);
/* The first cause that the text tells of, as a clause; or NULL. */
const char *peek_failure_cause(const char *text);
