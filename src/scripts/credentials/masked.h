/* Settings without their secrets, for a tool that wants a database's address to be set and never uses it. */
#pragma once

#include "base/strv.h"

/*
 * For an address that is none on the web, known by its scheme or by the variable's name: the scheme, and
 * "withheld" for the rest. NULL for any other variable. The caller frees.
 */
char *masked_address(const char *name, const char *value);
/* A dotenv file with only its masked addresses, and the `granted` variables that hold no URL. The caller
 * frees. */
char *masked_dotenv(const char *text, const struct strv *granted) __attribute__((returns_nonnull));
