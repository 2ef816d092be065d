/* A temporary directory that goes with its scope. */
#pragma once

#include "base/auto.h"
#include "base/places.h"

#define auto_scratch AUTO(scratch_remove)

char *scratch_make(const struct places *places, struct error *err);
void scratch_remove(char **dir);
