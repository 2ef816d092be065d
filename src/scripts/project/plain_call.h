/* A call's steps as plain children, with whatever confines this process and no more. */
#pragma once

#include "call/call.h"
#include "call/outcome.h"

/*
 * Runs them in order, until one fails. Only the call's steps, directory and environment count. With
 * `captured` they have no input, and their output goes in the outcome.
 */
bool plain_call_run(const struct call *call, bool captured, struct outcome *outcome, struct error *err);
