/* Seatbelt profiles, which deny all that they do not name. No path is in a profile's text: each is a
 * parameter. */
#pragma once

#include "jail/plan.h"
#include "os/macos/seatbelt.h"

/* What a command's profile says beside its plan. */
struct profile_setting {
    uint64_t id;          /* the call's */
    const char *scratch;  /* canonical: the command's own unix sockets lie below it */
    const char *terminal; /* the path of its controlling terminal, or NULL */
    bool in_foreground;   /* it may make terminals */
    uint16_t proxy_port;  /* on the loopback, or 0 */
};

#define auto_seatbelt_profile AUTO(profile_free)

/* Adds the base profile's paths, before the plan is resolved. */
void profile_add_base(struct jail_plan *plan);
/*
 * The plan has been through jail_plan_resolve. It looks at the disk only to learn which writable paths are
 * directories. ERROR_REFUSED if a path is too long for a profile.
 */
bool profile_for_command(const struct jail_plan *plan, const struct profile_setting *setting,
                         struct seatbelt_profile *profile, struct error *err);
void profile_free(struct seatbelt_profile *profile);
