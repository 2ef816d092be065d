/* Which of the user's variables a call sees. */
#pragma once

#include "call/call.h"

/* Adds this process's variables that the allow-list has, and read rules for the CA files that they name. */
void environment_keep(struct call *call);
/* Passes on one more variable, if it is set, whatever it holds. Its value is kept out of the record. */
void environment_grant(struct call *call, const char *name);
/* Whether environment_keep would pass this variable on as it is. */
bool environment_keeps(const char *name, const char *value);
/* Whether a value only turns something on or off, and so holds no secret whatever its name. */
bool environment_is_switch(const char *value);
/* For a name that an allow-list has: false if the value may carry a credential all the same. */
bool environment_is_plain(const char *value);
