/* Refuses pending rows ahead of any runner, when a MAL- advisory touches the tree that they would install. */
#pragma once

#include "corpus/corpus.h"
#include "corpus/notify.h"
#include "corpus/screen/advisories.h"
#include "os/user_dirs.h"

struct prescreen_tally {
    size_t screened, refused;
    size_t unresolved; /* their trees could not be resolved, so they stay pending and unscreened */
};

/* `os` may be GRANT_OS_COUNT, for all. If the advisories cannot be had, no row changes. */
bool prescreen(const struct corpus *corpus, const struct advisories *advisories, enum grant_os os,
               const struct user_dirs *user_dirs, notify_function *notify, struct prescreen_tally *tally,
               struct error *err);
/* Fails unless the advisories flag a release that is known to be malicious and clear one that is not. */
bool prescreen_self_test(const struct advisories *advisories, notify_function *notify, struct error *err);
