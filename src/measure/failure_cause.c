#include "measure/failure_cause.h"

#include "base/auto.h"

#include <regex.h>
#include <stdbool.h>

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
     "only (supports?|works on|runs on|supported on|available (on|for)) (windows|win32|mac|darwin|os ?x)|"
     "(windows|macos|darwin)[ -]only|exec format error"},
    {"node-version",
     "EBADENGINE|NODE_MODULE_VERSION|(unsupported|incompatible) (engine|node|version of node)|"
     "(requires?|needs?) node(\\.?js)? ?(version|[v>^0-9])|node(\\.?js)? version.{0,40}(not "
     "supported|required|too old)|"
     "primordials is not defined|ERR_REQUIRE_ESM|error: .*(v8::|node::)"},
    {"toolchain",
     "gyp ERR!|make(\\[[0-9]+\\])?: \\*\\*\\*|CMake Error|fatal error: .*no such file|ld returned|"
     "(^|[ :/])(cc|gcc|g\\+\\+|c\\+\\+|clang|make|cmake|python[23]?|cargo|rustc|pkg-config): (command )?not "
     "found|"
     "(could not|can't|cannot) find (any )?(python|a c compiler)|no acceptable C compiler"},
    {"dead-host",
     "ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|could not resolve host|"
     "(couldn't|failed to) connect|certificate has "
     "expired|(status|http|response|error|code).{0,20}\\b(40[34]|410|50[0-4])\\b|"
     "404 not found"},
    {"missing-program", ": (command )?not found$|spawn(Sync)? [^ ]+ ENOENT|env: .*no such file"},
};

const char *failure_cause_from_log(const char *log)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        regex_t regex;
        if (regcomp(&regex, signatures[i].pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0)
            continue;
        const bool matches = regexec(&regex, log, 0, NULL, 0) == 0;
        regfree(&regex);
        if (matches)
            return signatures[i].cause;
    }
    return "unknown";
}
