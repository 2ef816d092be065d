/* Seatbelt, the sandbox of macOS's kernel. A profile binds a process and all that it starts, for good. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

#include <sys/types.h>

/* Nobody offers these Mach services. Every jail's profile permits the first, and none permits the second. */
#define SEATBELT_JAIL_SERVICE "stockade.jail"
#define SEATBELT_DECOY_SERVICE "stockade.decoy"

/* {0} is empty. */
struct seatbelt_profile {
    struct buffer text;     /* in SBPL */
    struct strv parameters; /* each name that the text gives to `param`, followed by its value */
};

/* The program that prints the system log, where the kernel reports denials. */
extern const char seatbelt_log_program[];

/* Confines this process, which has one thread. It fails in a process that has a profile already. */
bool seatbelt_enter(const struct seatbelt_profile *profile, struct error *err);

/* The answers mean something only if the process is alive afterwards. To ask logs no denial. */
bool seatbelt_confines(pid_t pid);
/* Whether it may look up that Mach service. A process with no profile may look up any. */
bool seatbelt_permits_service(pid_t pid, const char *name);

/* Whether its profile names that service. Another program's may permit every one, but then the decoy too. */
static inline bool seatbelt_has_tag(pid_t pid, const char *name)
{
    return seatbelt_confines(pid) && seatbelt_permits_service(pid, name) &&
           !seatbelt_permits_service(pid, SEATBELT_DECOY_SERVICE);
}
