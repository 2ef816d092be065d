#include "measure/failure_cause.h"

#include "base/auto.h"

#include <regex.h>

/* POSIX has no \b. */
#define BAD_ANSWER                                                                                           \
    "certificate has expired|404 not found|"                                                                 \
    "(status|http|response|error|code).{0,19}[^[:alnum:]_](40[34]|410|50[0-4])([^[:alnum:]_]|$)"

/*
 * The first match decides. A failed download often ends in a compiler's error, which then counts as the
 * cause.
 */
static const struct {
    const char *cause, *pattern;
} signatures[] = {
    {"wrong-platform",
     "EBADPLATFORM|(unsupported|not supported|unknown) (on )?(this )?(platform|os|operating system|arch)|"
     "(platform|operating system|architecture).{0,40} not supported|"
     "only (supports?|works on|runs on|supported on|available (on|for)) (windows|win32|mac|darwin|os "
     "?x|linux)|"
     "(windows|macos|darwin|linux)[ -]only|exec format error|bad CPU type in executable"},
    {"node-version",
     "EBADENGINE|NODE_MODULE_VERSION|(unsupported|incompatible) (engine|node|version of node)|"
     "(requires?|needs?) node(\\.?js)? ?(version|[v>^0-9])|node(\\.?js)? version.{0,40}(not "
     "supported|required|too old)|"
     "primordials is not defined|ERR_REQUIRE_ESM|error: .*(v8::|node::)"},
    {"toolchain",
     "gyp ERR!|make(\\[[0-9]+\\])?: \\*\\*\\*|CMake Error|fatal error: .*no such file|ld returned|"
     "fatal error: .*file not found|linker command failed|xcrun: error|xcode-select: (error|note)|"
     "(^|[ :/])(cc|gcc|g\\+\\+|c\\+\\+|clang|make|cmake|python[23]?|cargo|rustc|pkg-config): (command )?not "
     "found|"
     "(could not|can't|cannot) find (any )?(python|a c compiler)|no acceptable C compiler"},
    {"dead-host",
     "ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|could not resolve host|"
     "(couldn't|failed to) connect|" BAD_ANSWER},
    {"missing-program", ": (command )?not found$|spawn(Sync)? [^ ]+ ENOENT|env: .*no such file"},
};

static bool matches(const char *log, const char *pattern)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    const bool found = regexec(&regex, log, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

const char *failure_cause_from_log(const char *log)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (matches(log, signatures[i].pattern))
            return signatures[i].cause;
    return "unknown";
}

bool failure_log_has_bad_answer(const char *log)
{
    return matches(log, BAD_ANSWER);
}

bool failure_log_has_refusal(const char *log)
{
    return matches(log, "permission denied|operation not permitted|EACCES|EPERM");
}
