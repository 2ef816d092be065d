/* Why an install failed with no jail to blame. */
#pragma once

/* "toolchain", "node-version", "wrong-platform", "missing-program", "dead-host" or "unknown". */
const char *failure_cause_from_log(const char *log);
