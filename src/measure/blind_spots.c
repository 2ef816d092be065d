#include "measure/blind_spots.h"

#include "base/auto.h"

#define CONFINED (1U << CONTAINED_BY_JAIL)
#define BARE (1U << CONTAINED_BY_NOTHING)
#define ANY (1U << CONTAINED_BY_NAMESPACES | CONFINED | BARE)

static const struct {
    enum jail_ability ability;
    unsigned containments; /* those under which the lack matters */
    const char *unknown;
} spots[] = {
    {JAIL_CAN_BIND, CONFINED, "what it would write outside the project and the home"},
    {JAIL_CAN_SEE_DENIALS, ANY, "all that it was denied, and so all that it does without"},
    {JAIL_CAN_TRACE, ANY, "whether it started a compiler by its full path"},
    {JAIL_CAN_TRACE, BARE, "what it wrote on the real disk, where that stayed for later cells to find"},
    {JAIL_CAN_SUBSTITUTE, ANY, "what it would do in the home that the user database names"},
    {JAIL_CAN_INTERCEPT, ANY, "the hosts that it would ask for without the proxy"},
};

unsigned blind_spots_lacking(const struct jail_host *host)
{
    unsigned used = 0;
    for (size_t i = 0; i < COUNT_OF(spots); i++)
        used |= spots[i].ability;
    return used & ~host->abilities;
}

void blind_spots_describe(const struct testbed *testbed, json_t *record)
{
    auto_strv struct strv lacks = {0}, unknown = {0};
    jail_ability_names(testbed->lacks, &lacks);
    for (size_t i = 0; i < COUNT_OF(spots); i++)
        if (testbed->lacks & spots[i].ability && spots[i].containments & 1U << testbed->containment)
            strv_add(&unknown, spots[i].unknown);
    if (lacks.count)
        json_object_set_new(json_object_get(record, "provenance"), "lacks", json_from_strv(&lacks));
    if (unknown.count)
        json_object_set_new(record, "notKnown", json_from_strv(&unknown));
}
