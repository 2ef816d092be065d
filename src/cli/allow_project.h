/* `stockade allow .`: lifting a part of what the project's profile withholds. */
#pragma once

#include "cli/command.h"

/* Adds the names of the files that it changed to `saved`. */
bool allow_project(const struct arguments *args, struct strv *saved, struct error *err);
