/* The input is a settings file in each syntax, a start-up file, and an environment with a variable a line. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/rc_filter.h"
#include "scripts/credentials/startup_filter.h"
#include "scripts/credentials/variables.h"
#include "scripts/credentials/yaml_filter.h"
#include "scripts/profile/sourced.h"

#include <string.h>

#define CANARY "canary-4711-canary"

/* Whatever comes before a credential's line, the credential is not shown. */
static void check_filter(settings_filter *filter, const char *text, const char *line)
{
    auto_free char *whole = str_format("%s\n%s\n", text, line);
    auto_filtered struct filtered alone = {0}, filtered = {0};
    filter(text, &alone);
    filter(whole, &filtered);
    FUZZ_REQUIRE(filtered.withholds && !strstr(buffer_text(&filtered.text), CANARY));
    auto_git_config struct git_config config = {0};
    struct error err;
    FUZZ_REQUIRE(filter != git_filter ||
                 git_config_parse("", buffer_text(&alone.text), alone.text.length, &config, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    if (strstr(text, "canary"))
        return 0;
    check_filter(rc_filter_ini, text, "_authToken=" CANARY);
    check_filter(rc_filter_words, text, "_authToken " CANARY);
    check_filter(rc_filter_toml, text, "token = \"" CANARY "\"");
    check_filter(yaml_filter, text, "npmAuthToken: " CANARY);
    check_filter(git_filter, text, "\n[github]\ntoken = " CANARY);

    auto_buffer struct buffer shown = {0};
    FUZZ_REQUIRE(startup_filter(text, &shown) || str_equal(buffer_text(&shown), text));

    auto_strv struct strv variables = {0}, patterns = {0};
    sourced_list(text, &variables, &patterns);
    strv_foreach (pattern, &patterns)
        FUZZ_REQUIRE(pattern[0] == '/');

    auto_strv struct strv env = {0}, none = {0};
    auto_withheld_variables struct withheld_variables withheld = {0};
    strv_split(&env, text, '\n');
    strv_split(&env, "NPM_TOKEN=" CANARY " COPY=x" CANARY, ' ');
    variables_withhold(&env, &none, "/nowhere", &withheld);
    strv_foreach (entry, &env)
        FUZZ_REQUIRE(!strstr(entry, CANARY));
    return 0;
}
