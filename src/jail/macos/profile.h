/* Seatbelt profiles, which deny all that they do not name. */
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

struct profile_tag {
    char text[32];
};

#define auto_seatbelt_profile AUTO(profile_free)

/*
 * A profile permits a Mach service of this name, by which its processes are known, and has it logged with
 * each denial.
 */
struct profile_tag profile_tag(uint64_t id);
/* The id in the profile of that call's supervisor. No call has it. */
uint64_t profile_supervisor_id(uint64_t id);

/* Adds the base profile's paths, before the plan is resolved. */
void profile_add_base(struct jail_plan *plan);
/*
 * Adds a rule to a resolved plan for each of these sockets that the command may not connect to. Else it could
 * move the directory that holds one to where it may.
 */
void profile_keep_sockets(struct jail_plan *plan, const char *scratch, const struct strv *bound);
/* Whether programs try that out of habit, and do without. The profile itself keeps such reads out of the log.
 */
bool profile_is_habit(const char *target, enum jail_action action);

/*
 * The plan has been through jail_plan_resolve. It looks at the disk only to learn which paths are
 * absent, directories or links. ERROR_REFUSED if a path is too long for a profile.
 */
bool profile_for_command(const struct jail_plan *plan, const struct profile_setting *setting,
                         struct seatbelt_profile *profile, struct error *err);
/* For a process that uses the descriptors that it has, accepts connections on them, and reads only these. */
bool profile_for_server(uint64_t id, const struct jail_plan *readable, struct seatbelt_profile *profile,
                        struct error *err);
void profile_free(struct seatbelt_profile *profile);
