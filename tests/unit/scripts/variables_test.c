#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "scripts/credentials/variables.h"

#include <string.h>
#include <sys/stat.h>

/* Made up, and in pieces so that no scanner takes them for real. */
#define RANDOM "q7Zk2Xv9Lw4Rt8Bn3Hs6Jd1Fg5Mc0PyTaUe4"
#define HEX32 "9f86d081884c7d659a2feaa0c55ad015"
#define SHA HEX32 "a3bf4f1b"
#define UUID "3f2b8c1e-7a4d-4e9b-b6f0-1c5d9e8a7b24"
#define JWT                                                                                                  \
    "eyJ"                                                                                                    \
    "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0." RANDOM

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the values are joined from those pieces */

/* A variable must pass as it is, unless it starts with '!'. */
#define CHECK(...) check((const char *const[]){__VA_ARGS__, NULL})

static void check(const char *const *entries)
{
    auto_strv struct strv env = {0}, none = {0};
    for (const char *const *entry = entries; *entry; entry++)
        strv_add(&env, str_after(*entry, "!") ?: *entry);
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&env, &none, "/nowhere", &withheld);
    size_t wrong = 0;
    for (const char *const *entry = entries; *entry; entry++) {
        const char *secret = str_after(*entry, "!");
        auto_free char *name = secret ? str_copy_n(secret, strcspn(secret, "=")) : NULL;
        if (secret ? !strv_getenv(&env, name) && strv_has(&withheld.names, name) : strv_has(&env, *entry))
            continue;
        print_error("misjudged: %s\n", *entry);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static void assert_list(const struct strv *list, const char *expected)
{
    auto_free char *joined = strv_join(list, "|");
    assert_string_equal(joined, expected);
}

UNIT_TEST(a_desktop_login_loses_only_its_agents)
{
    CHECK("SHELL=/bin/bash", "HOME=/home/ada", "PWD=/home/ada/src/auth-token", "OLDPWD=/home/ada", "USER=ada",
          "PATH=/nix/store/b6gvzjyb2pg0kjfwrjmg1vfhh54ad73z-node-22/bin:/usr/bin", "LANG=en_GB.UTF-8",
          "XDG_SESSION_TYPE=wayland", "XDG_SESSION_CLASS=user", "DESKTOP_SESSION=ubuntu", "GDMSESSION=ubuntu",
          "GNOME_DESKTOP_SESSION_ID=this-is-deprecated", "GNOME_SHELL_SESSION_MODE=ubuntu", "DISPLAY=:0",
          "GNOME_TERMINAL_SCREEN=/org/gnome/Terminal/screen/3f2b8c1e_7a4d_4e9b_b6f0_1c5d9e8a7b24",
          "LS_COLORS=rs=0:di=01;34:*.key=38;5;220:*.pat=00;36:*.token=01;31",
          "LSCOLORS=GxFxCxDxBxegedabagaced", "LESSOPEN=| /usr/bin/lesspipe %s", "INVOCATION_ID=" HEX32,
          "WT_SESSION=" UUID, "COLORTERM=truecolor", "XMODIFIERS=@im=ibus",
          "SSH_CONNECTION=192.0.2.1 51234 192.0.2.2 22", "GPG_TTY=/dev/pts/0", "GIT_AUTHOR_NAME=Ada Lovelace",
          "GIT_AUTHOR_EMAIL=ada@example.test", "KEYTIMEOUT=1",
          "DEBUGINFOD_URLS=https://debuginfod.example.test ",
          "FZF_DEFAULT_OPTS=--bind=ctrl-a:select-all --height=40%",
          "NIX_CFLAGS_COMPILE=-isystem /nix/store/b6gvzjyb2pg0kjfwrjmg1vfhh54ad73z-zlib/include",
          "!SSH_AUTH_SOCK=/nowhere/ssh", "!SSH_AGENT_PID=1234", "!GPG_AGENT_INFO=/nowhere/S.gpg-agent:0:1",
          "!DBUS_SESSION_BUS_ADDRESS=unix:path=/nowhere/bus", "!SESSION_MANAGER=local/pc:@/nowhere/1",
          "!BW_SESSION=" RANDOM "==", "!OP_SESSION_my=" RANDOM);
}

UNIT_TEST(an_editors_terminal_loses_its_ways_to_ask_for_a_login)
{
    CHECK("TERM_PROGRAM=vscode", "TERM_PROGRAM_VERSION=1.96.2", "VSCODE_INJECTION=1",
          "CHROME_DESKTOP=code.desktop",
          "NODE_OPTIONS= --require /home/ada/.config/Code/User/workspaceStorage/" HEX32 "/bootloader.js",
          "BROWSER=/home/ada/.vscode-server/bin/" SHA "/bin/helpers/browser.sh",
          "!GIT_ASKPASS=/nowhere/askpass.sh", "!VSCODE_GIT_ASKPASS_NODE=/nowhere/code",
          "!VSCODE_GIT_ASKPASS_EXTRA_ARGS=", "!VSCODE_GIT_IPC_HANDLE=/nowhere/git.sock",
          "!VSCODE_IPC_HOOK_CLI=/nowhere/ipc.sock");
}

UNIT_TEST(github_actions_keeps_what_describes_the_job)
{
    CHECK("CI=true", "GITHUB_ACTIONS=true", "GITHUB_SHA=" SHA,
          "GITHUB_REF=refs/heads/fix/JIRA-1234-OAuth2TokenRefresh",
          "GITHUB_HEAD_REF=dependabot/npm_and_yarn/types/node-22.10.2", "GITHUB_RUN_ID=12345678901",
          "GITHUB_WORKFLOW_REF=octo/app/.github/workflows/ci.yml@refs/heads/main",
          "GITHUB_REPOSITORY=Octo/MyApp", "GITHUB_API_URL=https://api.github.com", "GITHUB_ACTION=__run_2",
          "RUNNER_TRACKING_ID=github_" UUID,
          "GITHUB_STEP_SUMMARY=/nowhere/_runner_file_commands/step_summary_" UUID,
          "RUNNER_NAME=GitHub Actions 12", "NPM_CONFIG_USERCONFIG=/nowhere/_temp/.npmrc",
          "ImageVersion=20250105.1.0", "AWS_REGION=eu-west-1", "!GITHUB_TOKEN=ghs_" RANDOM,
          "!NODE_AUTH_TOKEN=XXXXX-XXXXX-XXXXX-XXXXX", "!ACTIONS_RUNTIME_TOKEN=" JWT,
          "!ACTIONS_ID_TOKEN_REQUEST_TOKEN=" JWT,
          "!ACTIONS_ID_TOKEN_REQUEST_URL=https://run.example.test/idtoken", "!GITHUB_ENV=/nowhere/a",
          "!GITHUB_PATH=/nowhere/b", "!GITHUB_OUTPUT=/nowhere/c", "!GITHUB_STATE=/nowhere/d",
          "!AWS_ACCESS_KEY_ID=ASIA"
          "IOSFODNN7EXAMPLE",
          "!AWS_SECRET_ACCESS_KEY=/" RANDOM, "!AWS_SESSION_TOKEN=" RANDOM);
}

UNIT_TEST(gitlab_keeps_what_describes_the_job)
{
    CHECK(
        "GITLAB_CI=true", "CI_COMMIT_SHA=" SHA, "CI_COMMIT_MESSAGE=Fix the token refresh: Basic support\n",
        "CI_COMMIT_AUTHOR=Ada <ada@example.test>", "CI_REGISTRY=registry.example.test",
        "CI_RUNNER_SHORT_TOKEN=zxwgkjAP", "CI_DEPENDENCY_PROXY_SERVER=gitlab.example.test:443",
        "CI_PROJECT_URL=https://gitlab.example.test/Group/ReactNativeStarter2024",
        "CI_REGISTRY_USER=gitlab-ci-token", "HOSTNAME=runner-zxwgkjap-project-123-concurrent-0",
        "GITLAB_FEATURES=audit_events,blocked_issues,group_webhooks,personal_access_token_expiration_policy",
        "FF_USE_FASTZIP=false", "FF_MASK_ALL_DEFAULT_TOKENS=true", "!CI_JOB_TOKEN=64_abcdef-12345",
        "!CI_JOB_JWT_V2=" JWT, "!CI_REGISTRY_PASSWORD=64_abcdef-12345",
        "!CI_DEPENDENCY_PROXY_PASSWORD=64_abcdef-12345",
        "!CI_REPOSITORY_URL=https://gitlab-ci-token:64_abcdef-12345@gitlab.example.test/a/b.git",
        "!DOCKER_AUTH_CONFIG={\"auths\":{}}", "!DOCKER_HOST=tcp://docker:2376");
}

UNIT_TEST(vercel_keeps_what_a_bundle_is_meant_to_have)
{
    CHECK("VERCEL=1", "VERCEL_URL=app-git-main-x7k2m9q4z-team.vercel.app",
          "VERCEL_DEPLOYMENT_ID=dpl_7Gw5ZMBpQA8h9GF832KGp7nwbuh3", "VERCEL_GIT_COMMIT_SHA=" SHA,
          "VERCEL_GIT_COMMIT_AUTHOR_LOGIN=ada", "AWS_EXECUTION_ENV=AWS_ECS_FARGATE",
          "NEXT_PUBLIC_SUPABASE_ANON_KEY=" JWT, "NEXT_PUBLIC_MAPS_API_KEY=AIza" RANDOM,
          "VITE_STRIPE_KEY=pk_live_" RANDOM, "VITE_SENTRY_DSN=https://" HEX32 "@o1.example.test/2",
          "NEXTAUTH_URL=http://localhost:3000", "AUTH_URL=https://app.example.test/api/auth",
          "AUTH_TRUST_HOST=true", "!SUPABASE_ANON_KEY=" JWT, "!VERCEL_OIDC_TOKEN=" JWT,
          "!NEXTAUTH_SECRET=change me", "!VITE_OOPS=sk_live_" RANDOM,
          "!POSTGRES_URL=postgres://app:s3cr%2Fet@db.example.test/app", "!TURBO_TOKEN=" RANDOM);
}

UNIT_TEST(a_password_that_is_a_common_word_takes_no_other_variable_with_it)
{
    CHECK("HOSTNAME=3f2b8c1e7a4d", "NODE_VERSION=22.12.0", "GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D",
          "PYTHON_SHA256=" HEX32 HEX32, "POSTGRES_USER=postgres", "POSTGRES_HOST_AUTH_METHOD=scram-sha-256",
          "PATH=/usr/lib/postgresql/16/bin", "KUBERNETES_PORT=tcp://192.0.2.1:443",
          "!POSTGRES_PASSWORD=postgres", "DATABASE_URL=postgres://postgres@localhost/app",
          "!MYSQL_PWD=hunter2", "!PGPASSWORD=12345678");
}

UNIT_TEST(a_name_does_not_count_against_a_switch_a_number_or_a_plain_url)
{
    CHECK("TOKENIZERS_PARALLELISM=false", "MAX_TOKENS=128000", "SESSION_TIMEOUT=86400000", "USE_AUTH=1",
          "NPM_TOKEN=", "JWT_EXPIRES_IN=7d", "AUTH_PROVIDER=github",
          "HTTPS_PROXY=http://proxy.example.test:3128", "no_proxy=localhost,.example.test",
          "DATABASE_URL=file:./dev.db", "npm_config_auth_type=web", "npm_package_config_key=sort-order",
          "npm_lifecycle_script=API_KEY=testing123 vitest", "npm_package_integrity=sha512-" RANDOM,
          "npm_config_user_agent=npm/10.9.2 node/v22.12.0 linux x64 workspaces/false",
          "YARN_NPM_ALWAYS_AUTH=true", "npm_config_registry=http://localhost:4873/@scope/",
          "REPO=git+ssh://git@example.test/a/b.git#" SHA, "SRI=sha384-" RANDOM, "BUILD_ID=" RANDOM,
          "REVISION_BEFORE=" SHA, "TARGET=x86_64-unknown-linux-gnu", "SUITE=CheckoutFlowIntegrationTests2024",
          "SPEC=npm:left@1.0.0", "!NPM_CONFIG_OTP=123456",
          "!npm_config_//registry.example.test/:_authToken=abc", "!npm_config__auth=dTpw",
          "!npm_config_//r.test/:_password=1", "!YARN_NPM_AUTH_TOKEN=abc", "!YARN_NPM_AUTH_IDENT=a:b",
          "!BUN_CONFIG_TOKEN=abc", "!BUN_AUTH_TOKEN=abc", "!DB_PASSWORD2=abc", "!API_KEY1=abc",
          "!ORG_GRADLE_PROJECT_signingKey=abc", "!BUNDLE_GITHUB__COM=ada:pw",
          "!STORAGE=AccountName=a;AccountKey=abcdefgh");
}

UNIT_TEST(a_value_gives_a_credential_away_under_any_name)
{
    static const char *const values[] = {"npm_" RANDOM,
                                         "ghp_"
                                         "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
                                         "github_pat_"
                                         "11AAAAAAA0aaaaaaaaaaaa_a",
                                         "glpat-"
                                         "aaaaaaaaaa-aaaaaaaaa",
                                         "AKIA"
                                         "IOSFODNN7EXAMPLE",
                                         "xoxb-"
                                         "1234-5678-abcd",
                                         "sk-ant-"
                                         "api03-aaaaaaaaaaaaaaaa",
                                         "sk-proj-" RANDOM,
                                         "AIza" RANDOM,
                                         JWT,
                                         "-----BEGIN OPENSSH PRIVATE"
                                         " KEY-----\nb3Bl\n",
                                         "Authorization: Basic dXNlcjpwYXNz",
                                         "Bearer abc123def456",
                                         RANDOM,
                                         HEX32,
                                         UUID,
                                         "0x" HEX32 HEX32,
                                         "wJalrXUtnFEMI/K7MDENG/bPxRfiCYz3Qk8vN2Lp",
                                         "redis://:pw@cache",
                                         "https://u:pa/ss@example.test/",
                                         "https://" SHA "@example.test/a.git",
                                         "https://example.test/a?access_token=abc",
                                         "https://example.test/a?sv=1&sig=a%2Bb",
                                         "https://hooks.example.test/T0/B0/" RANDOM,
                                         "Server=db;User Id=sa;Password=p4ss;",
                                         "-Xmx1g -Ddb.password=hunter2",
                                         "{\"client_secret\": \"hunter2\"}",
                                         "app:hunter2@tcp(db:3306)/app"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        auto_free char *entry = str_format("!INNOCENT=%s", values[i]);
        CHECK(entry);
    }
    CHECK("!DEPLOY_TOKEN=open-sesame-1", "!ARGS=--with open-sesame-1", "OTHER=open-sesame-2");
}

UNIT_TEST(a_registry_and_a_proxy_keep_their_hosts_and_a_granted_variable_all)
{
    auto_strv struct strv env = {0}, granted = {0};
    strv_split(&env,
               "npm_config_registry=https://ada:hunter2@r.test/npm/ http_proxy=ada:pw@p.test:3128 "
               "YARN_REGISTRY=https://r.test/" RANDOM "/ada/ MY_TOKEN=ghp_" RANDOM " NPM_TOKEN=open-sesame",
               ' ');
    strv_add(&granted, "MY_TOKEN");
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&env, &granted, "/", &withheld);
    assert_list(&env, "npm_config_registry=https://r.test/npm/|http_proxy=p.test:3128|YARN_REGISTRY=https://"
                      "r.test/|MY_TOKEN=ghp_" RANDOM);
    assert_list(&withheld.names, "NPM_TOKEN");
    assert_list(&withheld.changed, "npm_config_registry|http_proxy|YARN_REGISTRY");
    assert_true(strv_has(&withheld.values, "hunter2") && strv_has(&withheld.values, "open-sesame"));
}

UNIT_TEST(gits_settings_are_renumbered)
{
    auto_strv struct strv env = {0}, none = {0};
    strv_split(&env,
               "GIT_CONFIG_COUNT=3|GIT_CONFIG_KEY_0=http.extraHeader|GIT_CONFIG_VALUE_0=X: y|"
               "GIT_CONFIG_KEY_1=url.https://a:hunter2@h.test/.insteadOf|GIT_CONFIG_VALUE_1=h:|"
               "GIT_CONFIG_KEY_2=safe.directory|GIT_CONFIG_VALUE_2=*|GIT_CONFIG_VALUE_7=stray|"
               "GIT_CONFIG_PARAMETERS='user.name'='O'\\''Neil' 'github.token=abc' 'a.b'= "
               "'http.extraheader'='X: y' 'c.d",
               '|');
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&env, &none, "/", &withheld);
    assert_list(
        &env,
        "GIT_CONFIG_PARAMETERS='user.name'='O'\\''Neil' "
        "'a.b'=|GIT_CONFIG_KEY_0=url.https://h.test/.insteadOf|"
        "GIT_CONFIG_VALUE_0=h:|GIT_CONFIG_KEY_1=safe.directory|GIT_CONFIG_VALUE_1=*|GIT_CONFIG_COUNT=2");
}

UNIT_TEST(the_files_that_withheld_variables_name_are_listed)
{
    auto_free char *top = realpath(".", NULL), *cwd = path_join(top, "project");
    unit_write("project/package.json", "");
    unit_write("bus", "");
    unit_write("key.json", "");
    unit_write("askpass", "");
    unit_write("gnupg/key", "");
    unit_write("sessions/1", "");
    auto_strv struct strv env = {0}, none = {0};
    strv_addf(&env, "DBUS_SESSION_BUS_ADDRESS=unix:path=%s/bus,guid=1", top);
    strv_split(&env,
               "GOOGLE_APPLICATION_CREDENTIALS=../key.json GNUPGHOME=../gnupg GIT_ASKPASS=../askpass "
               "DOCKER_CONFIG=.. KUBECONFIG=/dev/null SESSION_DIR=../sessions",
               ' ');
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&env, &none, cwd, &withheld);
    auto_free char *expected = str_format("%s/bus|%s/key.json|%s/gnupg", top, top, top);
    assert_list(&withheld.paths, expected);
    assert_list(&env, "SESSION_DIR=../sessions");
    assert_list(&withheld.values, "");
}

/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_desktop_login_loses_only_its_agents),
        unit_in_directory(an_editors_terminal_loses_its_ways_to_ask_for_a_login),
        unit_in_directory(github_actions_keeps_what_describes_the_job),
        unit_in_directory(gitlab_keeps_what_describes_the_job),
        unit_in_directory(vercel_keeps_what_a_bundle_is_meant_to_have),
        unit_in_directory(a_password_that_is_a_common_word_takes_no_other_variable_with_it),
        unit_in_directory(a_name_does_not_count_against_a_switch_a_number_or_a_plain_url),
        unit_in_directory(a_value_gives_a_credential_away_under_any_name),
        unit_in_directory(a_registry_and_a_proxy_keep_their_hosts_and_a_granted_variable_all),
        unit_in_directory(gits_settings_are_renumbered),
        unit_in_directory(the_files_that_withheld_variables_name_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
