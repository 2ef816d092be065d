/* Guesses from its log why an install failed with the policy off. */
#pragma once

/* "toolchain", "node-version", "wrong-platform", "missing-program", "dead-host" or "unknown". */
const char *failure_cause_from_log(const char *log);
