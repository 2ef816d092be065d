/* `stockade allow .`: lifting a part of what the project's profile withholds. */
#pragma once

#include "cli/command.h"

bool allow_project(const struct arguments *args, struct error *err);
