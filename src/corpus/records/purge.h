/* Drops the records that a newer Stockade may measure differently, and reopens their rows. */
#pragma once

#include "corpus/corpus.h"
#include "corpus/notify.h"

struct purge {
    const char *binary;  /* a SHA-256: failure verdicts of any other binary go. Or NULL */
    const char *harness; /* a SHA-256: every record of any other measurer goes. Or NULL */
    enum grant_os os;    /* GRANT_OS_COUNT for all */
    notify_function *notify;

    json_t *purged; /* the answer: [{"pkg", "version", "os", "verdict"}]. The caller releases it */
};

/* A REFUSED-MALICIOUS record does not depend on Stockade's version, and always stays. */
bool purge_records(const struct corpus *corpus, struct purge *purge, struct error *err);
