/* Small scripts that stand for programs in a PATH. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Writes each NAME=TEXT as an executable file in the directory, unless that has the name already. */
bool wrappers_write(const struct strv *wrappers, const char *dir, struct error *err);
