/* Why an install failed with no jail to blame. */
#pragma once

/* "toolchain", "node-version", "wrong-platform", "missing-program", "dead-host" or "unknown". */
const char *cause_of_log(const char *log);
