/* A call's input and output files: snapshots on the way in, and publication on the way out. */
#pragma once

#include "base/hash.h"
#include "call/call.h"

enum {
    TRANSFER_MOST_FILES = 1024
};
#define TRANSFER_MOST_BYTES (INT64_C(4) << 30)

struct kept_output {
    struct hash hash;
    mode_t mode;
};

struct transfer {
    const struct call *call;
    int origin, work; /* the call's cwd, and the private directory that stands in for it */
    char *work_path;
    json_t *inputs, *outputs; /* [{"path", "size", "mode", "sha256"}]; the outputs once they are sealed */
    struct kept_output *kept; /* the sealed outputs, in the call's order */
    size_t kept_count, published;
};

#define auto_transfer AUTO(transfer_free)

/*
 * Checks the names, and snapshots the inputs in SCRATCH/work. No input may lie at or below a `forbidden`
 * path.
 */
struct transfer *transfer_prepare(const struct call *call, const char *scratch, const struct strv *forbidden,
                                  struct error *err);
/* Once the jail is dead: checks the outputs, and keeps each in the directory `kept_dir` under its hash. */
bool transfer_seal(struct transfer *transfer, const char *kept_dir, struct error *err);
/* Gives each output its name, never over or through something else. On failure, withdraw. */
bool transfer_publish(struct transfer *transfer, const char *kept_dir, struct error *err);
/* Removes what was published. */
bool transfer_withdraw(struct transfer *transfer, struct error *err);
void transfer_free(struct transfer **variable);
