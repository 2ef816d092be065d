/* Which of the user's variables a call sees. */
#pragma once

#include "govern/call.h"

/* Adds this process's variables that the allow-list has, and read rules for the CA files that they name. */
void environment_keep(struct call *call);
/* Passes on one more variable, if it is set, whatever it holds. Its value is kept out of the record. */
void environment_grant(struct call *call, const char *name);
/* For settings from elsewhere, such as npm's: false for a credential or a proxy, by its name or its value. */
bool environment_is_harmless(const char *name, const char *value);
