/*
 * A name that is not granted gets a stand-in address too, which leads nowhere. The connect that follows is
 * refused, and tells the port that a grant would have to name.
 */
#pragma once

#include "base/strset.h"
#include "egress/address.h"
#include "egress/endpoint.h"
#include "egress/limits.h"

/* {0} is empty. */
struct denied_names {
    struct strset names;
    struct {
        uint16_t usual; /* 443 or 80, if it was tried; else 0 */
        bool other;
    } ports[EGRESS_MOST_NAMES];
};

/* False for what no grant could name, and for one more than EGRESS_MOST_NAMES. */
bool denied_names_add(struct denied_names *denied, const char *name, struct address *stand_in);
/* If the address stands in for such a name, puts that in the endpoint. */
bool denied_names_identify(const struct denied_names *denied, const struct address *address,
                           struct endpoint *endpoint);
/*
 * Notes a connect to a name that was identified, and adds each HOST:PORT to report. While it has tried only
 * 443 and 80 there is none: the denied lookup says all that there is to say.
 */
void denied_names_connect(struct denied_names *denied, const struct endpoint *endpoint, struct strv *targets);
void denied_names_free(struct denied_names *denied);
