/* "Did you mean". */
#pragma once

#include "base/strv.h"

/* The known word that is nearest to what was typed, or NULL if none is near. */
const char *suggest_nearest(const char *typed, const struct strv *known);
