/* Recovers the records that a runner printed in its log, and did not live to publish. */
#pragma once

#include "corpus/corpus.h"
#include "os/user_dirs.h"

/*
 * [{"line", "outcome", "package", "why"}], with one for each record in the log. An outcome is "recovered";
 * "kept", where the corpus has a record already or another runner has the row; or "rejected". A record counts
 * only if its journal is signed by a committed key, or by the user's own, which is then committed.
 */
json_t *salvage(const struct corpus *corpus, const char *log, const struct user_dirs *user_dirs,
                struct error *err);
