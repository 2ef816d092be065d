/* What a grant would put at stake. It goes by what the grant reaches, and never by the script's word. */
#pragma once

#include "scripts/script_context.h"

/* From the least to the most. */
enum risk {
    RISK_NONE,
    RISK_UNKNOWN, /* it is not known to be free of secrets */
    RISK_CODE,    /* what is written there runs later, unconfined */
    RISK_CREDENTIAL,
    RISKS,
};

enum risk risk_of_variable(const char *name, const char *value);
/* `host` is HOST or HOST:PORT. */
enum risk risk_of_host(const char *host);
/* `granted` is as a grant holds it. */
enum risk risk_of_path(const struct script_context *context, const struct anchors *anchors,
                       const char *granted, bool write);
