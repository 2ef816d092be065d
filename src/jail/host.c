#include "jail/host.h"

#include "base/str.h"
#include "jail/backend.h"
#include "os/descriptors.h"

static const struct {
    enum jail_ability ability;
    const char *name, *words;
} abilities_table[] = {
    {JAIL_CAN_BIND, "bind", "show one directory at another's path"},
    {JAIL_CAN_SEE_DENIALS, "denials", "see every denial"},
    {JAIL_CAN_TRACE, "tracing", "trace what a command uses"},
    {JAIL_CAN_SUBSTITUTE, "substitutes", "serve a substitute for a file"},
    {JAIL_CAN_CARVE_OUT, "carve-outs", "withhold a part of a granted directory"},
    {JAIL_CAN_INTERCEPT, "transparent-egress", "lead connections to the granted hosts"},
    {JAIL_CAN_PROXY, "proxy-egress", "offer a proxy to the granted hosts"},
};

static bool read_withheld(unsigned *withheld, struct error *err)
{
    auto_strv struct strv names = {0}, known = {0};
    strv_split(&names, getenv("STOCKADE_WITHHOLD") ?: "", ',');
    strv_foreach (name, &names) {
        size_t i = 0;
        while (i < COUNT_OF(abilities_table) && !str_equal(abilities_table[i].name, name))
            i++;
        if (i == COUNT_OF(abilities_table)) {
            jail_ability_names(~0U, &known);
            auto_free char *list = strv_join(&known, ", ");
            return error_input(err, "STOCKADE_WITHHOLD: \"%s\" is not an ability. There are: %s", name, list);
        }
        *withheld |= abilities_table[i].ability;
    }
    return true;
}

bool jail_host_choose(const char *wanted, struct jail_host *host, struct error *err)
{
    *host = (struct jail_host){.descriptors = descriptors_limit()};
    const char *source = wanted ? "--tier" : "STOCKADE_TIER", *tier = wanted ?: getenv("STOCKADE_TIER");
    if (!read_withheld(&host->withheld, err) ||
        !backend_probe(tier && *tier ? tier : NULL, source, host, err))
        return false;
    host->withheld &= host->abilities;
    host->abilities &= ~host->withheld;
    return true;
}

void jail_host_permit_policy_off(struct jail_host *host)
{
    host->permits_policy_off = true;
}

bool jail_host_can(const struct jail_host *host, unsigned abilities)
{
    return (host->abilities & abilities) == abilities;
}

bool jail_host_require(const struct jail_host *host, unsigned abilities, const char *what, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(abilities_table); i++)
        if (abilities & ~host->abilities & abilities_table[i].ability)
            return error_refuse(err, "%s needs a jail that can %s, and this one cannot", what,
                                abilities_table[i].words);
    return true;
}

void jail_ability_names(unsigned abilities, struct strv *names)
{
    for (size_t i = 0; i < COUNT_OF(abilities_table); i++)
        if (abilities & abilities_table[i].ability)
            strv_add(names, abilities_table[i].name);
}
