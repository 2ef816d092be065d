#include "os/macos/seatbelt.h"

#include "base/str.h"

/* The SDK declares none of these. They are in libSystem, and the browsers' sandboxes use them. */
enum sandbox_filter_type {
    SANDBOX_FILTER_NONE = 0,
    SANDBOX_FILTER_GLOBAL_NAME = 2,
};
extern const enum sandbox_filter_type SANDBOX_CHECK_NO_REPORT;
int sandbox_check(pid_t pid, const char *operation, enum sandbox_filter_type type, ...);
int sandbox_init_with_parameters(const char *profile, uint64_t flags, char *const parameters[], char **error);
void sandbox_free_error(char *error);

const char seatbelt_log_program[] = "/usr/bin/log";

bool seatbelt_enter(const struct seatbelt_profile *profile, struct error *err)
{
    char *none[] = {NULL}, *cause = NULL;
    if (sandbox_init_with_parameters(buffer_text(&profile->text), 0, profile->parameters.items ?: none,
                                     &cause) == 0)
        return true;
    error_refuse(err, "Seatbelt did not take the profile: %s", cause ?: "it gave no reason");
    sandbox_free_error(cause);
    return false;
}

bool seatbelt_confines(pid_t pid)
{
    return sandbox_check(pid, NULL, SANDBOX_FILTER_NONE) == 1;
}

bool seatbelt_permits_service(pid_t pid, const char *name)
{
    return sandbox_check(pid, "mach-lookup", SANDBOX_FILTER_GLOBAL_NAME | SANDBOX_CHECK_NO_REPORT, name) == 0;
}
