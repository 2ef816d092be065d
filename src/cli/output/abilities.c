#include "cli/output/abilities.h"

const char abilities_unseen_denials[] = "This jail cannot see every denial, so some may go unreported.";

static const struct {
    enum jail_ability ability;
    const char *sentence;
} left_out[] = {
    {JAIL_CAN_SEE_DENIALS, abilities_unseen_denials},
    {JAIL_CAN_TRACE, "This jail cannot trace what a script uses, so the build cache is not used, and a "
                     "rollback saves and takes back other programs' writes too."},
    {JAIL_CAN_SUBSTITUTE, "This jail cannot serve a substitute for a file, so only Node and git get copies "
                          "of settings, and a script with a grant in your home is denied the rest of it."},
};

void abilities_explain(const struct jail_host *host, unsigned used, struct strv *lines)
{
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (used & ~host->abilities & left_out[i].ability)
            strv_add(lines, left_out[i].sentence);
}
