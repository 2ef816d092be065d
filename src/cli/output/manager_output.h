/* The package manager's output on its way to standard error. It quotes packages, so it is hostile too. */
#pragma once

#include "base/sanitizer.h"
#include "os/process.h"

struct manager_output {
    struct process_relay relay; /* for fetch_run */
    struct sanitizer sanitizer;
};

/* Do not move it until manager_output_end. */
void manager_output_begin(struct manager_output *output);
void manager_output_end(struct manager_output *output);
