/* The tools that catalog/toolchain.txt describes: their homes, their settings and what chooses a version. */
#pragma once

#include "toolchain/search.h"

/* Opens each tool that a variable or the user's PATH shows to be in use. */
void tools_find(struct search *search);
/* Opens a directory as the home of each tool whose marker it has. */
void tools_recognise(struct search *search, const char *dir);
/* The same for a tool whose programs lie in a directory of that name. */
void tools_recognise_entry(struct search *search, const char *dir);
