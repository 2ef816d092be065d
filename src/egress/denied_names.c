#include "egress/denied_names.h"

#include <stdio.h>
#include <string.h>

/* 198.19.210.1, clear of the gate's own. */
static const uint32_t first_stand_in = 198U << 24 | 19 << 16 | 210 << 8 | 1;

bool denied_names_add(struct denied_names *denied, const char *name, struct address *stand_in)
{
    struct endpoint endpoint;
    if (!endpoint_parse(name, strlen(name), &endpoint))
        return false;
    if (denied->names.list.count < EGRESS_MOST_NAMES)
        strset_add(&denied->names, endpoint.host);
    const size_t index = strset_find(&denied->names, endpoint.host);
    *stand_in = address_v4(first_stand_in + (uint32_t)index);
    return index != STRSET_ABSENT;
}

bool denied_names_identify(const struct denied_names *denied, const struct address *address,
                           struct endpoint *endpoint)
{
    const uint32_t index = address_low_bits(address) - first_stand_in;
    if (!address_is_v4(address) || index >= denied->names.list.count)
        return false;
    snprintf(endpoint->host, sizeof endpoint->host, "%s", denied->names.list.items[index]);
    return true;
}

void denied_names_connect(struct denied_names *denied, const struct endpoint *endpoint, struct strv *targets)
{
    const size_t index = strset_find(&denied->names, endpoint->host);
    if (endpoint->port == ENDPOINT_HTTPS_PORT || endpoint->port == ENDPOINT_HTTP_PORT) {
        denied->ports[index].usual = endpoint->port;
    } else {
        denied->ports[index].other = true;
        strv_add(targets, endpoint_format(endpoint).text);
    }
    if (denied->ports[index].other && denied->ports[index].usual)
        strv_addf(targets, "%s:%u", endpoint->host, denied->ports[index].usual);
}

void denied_names_free(struct denied_names *denied)
{
    strset_free(&denied->names);
    *denied = (struct denied_names){0};
}
