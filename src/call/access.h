/* Giving a call the paths and the program that its user named. */
#pragma once

#include "call/call.h"

/* `path` is resolved. A write is in place, and never reaches a stockade.json. */
bool access_grant_path(struct call *call, enum jail_access access, const char *path, struct error *err);
/*
 * To name a program is to let its one file be read, wherever the user's shell would have found it. The call
 * has its PATH, inputs and outputs already.
 */
void access_grant_program(struct call *call, const char *name);
