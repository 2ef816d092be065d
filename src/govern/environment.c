#include "govern/environment.h"

#include "base/path.h"
#include "base/str.h"
#include "govern/secrets.h"
#include "policy/sensitive.h"

#include <fnmatch.h>
#include <string.h>

/* A dropped variable cannot show up as a denial, so this has the harmless switches that people rely on. */
static const char *const kept[] = {
    /* Who and where. */
    "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ", "TERM", "NO_COLOR", "FORCE_COLOR", "NODE_ENV", "CI",
    "CONTINUOUS_INTEGRATION", "GITHUB_ACTIONS", "GITLAB_CI", "SOURCE_DATE_EPOCH",
    /* Switches that turn a script, a download or a banner off. */
    "HUSKY*", "LEFTHOOK", "*_SKIP_*", "SKIP_*", "*_SKIP", "CYPRESS_INSTALL_BINARY", "DO_NOT_TRACK", "ADBLOCK",
    "DISABLE_OPENCOLLECTIVE", "OPEN_SOURCE_CONTRIBUTOR", "SCARF_ANALYTICS", "*_TELEMETRY_DISABLED",
    "*_DISABLE_TELEMETRY", "*_IGNORE_GLOBAL_LIBVIPS", "*_FORCE_GLOBAL_LIBVIPS",
    /* Compiling. */
    "CC", "CXX", "CPP", "AR", "AS", "LD", "NM", "RANLIB", "STRIP", "LINK", "CC_host", "CXX_host", "CC_target",
    "CXX_target", "*FLAGS", "JOBS", "PYTHON", "GYP_DEFINES", "PKG_CONFIG_PATH", "CMAKE_BUILD_PARALLEL_LEVEL"};

static const char *const certificate_paths[] = {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE",
                                                "SSL_CERT_DIR",        "CURL_CA_BUNDLE",
                                                "REQUESTS_CA_BUNDLE",  "GIT_SSL_CAINFO"};

static bool is_kept(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (fnmatch(kept[i], name, 0) == 0)
            return true;
    return false;
}

bool environment_is_harmless(const char *name, const char *value)
{
    size_t length;
    return !sensitive_env(name) && !strcasestr(name, "proxy") && !secrets_find_userinfo(value, &length);
}

/* A directory is taken only where one is meant, so that a stray value cannot open a whole tree. */
static void keep_certificates(struct call *call, const char *name, const char *value)
{
    auto_free char *path = realpath(value, NULL);
    if (!path || path_is_directory(path) != str_ends(name, "_DIR"))
        return;
    strv_setenv(&call->env, name, path);
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_READ && str_equal(call->plan.rules[i].path, path))
            return;
    jail_plan_add(&call->plan, JAIL_READ, path);
}

void environment_keep(struct call *call)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals)
            continue;
        auto_free char *name = str_copy_n(*entry, (size_t)(equals - *entry));
        if (str_among(name, certificate_paths, COUNT_OF(certificate_paths)))
            keep_certificates(call, name, equals + 1);
        else if (is_kept(name) && environment_is_harmless(name, equals + 1))
            strv_setenv(&call->env, name, equals + 1);
    }
}

void environment_grant(struct call *call, const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return;
    strv_setenv(&call->env, name, value);
    strv_add_once(&call->secrets, value);
}
