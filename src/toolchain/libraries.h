/* The headers, libraries and programs that variables, commands and pkg-config's files name. */
#pragma once

#include "toolchain/search.h"

void libraries_follow_variables(struct search *search);
/* Follows each absolute path that a command or its flags name as a program, a file or after an option. */
void libraries_follow_command(struct search *search, const char *command);
/* For a LEAD_MODULES. */
void libraries_follow_modules(struct search *search, const char *dir);
/* Follows the directories that a file of the dynamic loader's lists. */
void libraries_follow_loader(struct search *search, const char *file);
/* Opens a file or a directory that a variable or a flag names, unless it holds somebody's sources. */
void libraries_open(struct search *search, const char *path);
/* Notes the directories that a prefix has its programs look in, such as those of editable Python packages. */
void libraries_note_searches(struct search *search, const char *prefix);
