/* Telling a generated secret from words, paths and hashes, by its look alone. */
#pragma once

#include <stdbool.h>

/* Whether a word of the text looks generated. Paths, URLs, git hashes and integrity strings do not count. */
bool randomness_in_text(const char *text);
/* The same for the directories of a URL's path, where some services take their token. */
bool randomness_in_url(const char *url);
