/* From the directories of PATH to their programs, and from a program to the installation that it needs. */
#pragma once

#include "toolchain/search.h"

/* Gives a directory of the user's PATH its place in a script's, and follows it. */
void programs_add_to_path(struct search *search, const char *dir);
/* Each takes the path of a lead of its kind. */
void programs_follow_directory(struct search *search, const char *dir);
void programs_follow_program(struct search *search, const char *program);
/* A directory that holds more than an installation stays closed. */
void programs_follow_prefix(struct search *search, const char *prefix);
