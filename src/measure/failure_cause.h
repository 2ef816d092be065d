/* Guesses from its log why an install failed with the policy off. */
#pragma once

#include <stdbool.h>

/* "toolchain", "node-version", "wrong-platform", "missing-program", "dead-host" or "unknown". */
const char *failure_cause_from_log(const char *log);
/* Whether it tells of a host that did answer, with an error. */
bool failure_log_has_bad_answer(const char *log);
/* Whether it has the words in which a program reports what a jail refused it. */
bool failure_log_has_refusal(const char *log);
