#include "support/unit.h"

#include "base/str.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/rc_filter.h"
#include "scripts/credentials/startup_filter.h"
#include "scripts/credentials/yaml_filter.h"

#define RANDOM "q7Zk2Xv9Lw4Rt8Bn3Hs6Jd1Fg5Mc0PyTaUe4"

/* With no `expected`, the text must be found to hold nothing. */
static void check(settings_filter *filter, const char *text, const char *expected)
{
    auto_filtered struct filtered filtered = {0};
    filter(text, &filtered);
    if (filtered.withholds != (expected != NULL))
        fail_msg("misjudged: %s\nshown as: %s", text, buffer_text(&filtered.text));
    if (expected)
        assert_string_equal(buffer_text(&filtered.text), expected);
}

UNIT_TEST(an_npmrc_keeps_its_settings)
{
    check(rc_filter_ini,
          "; see the wiki for a "
          "token\nregistry=https://r.test/\n@auth:registry=https://auth.test/\nauth-type=web\n"
          "always-auth=true\n//r.test/:_authToken=${GRANTED}\ninit-author-name=Ada L # me\nsave-exact\n"
          "public-hoist-pattern[]=*token*\n//auth.test/:username=ada\n# _authToken=${OLD}\n",
          NULL);
    check(
        rc_filter_ini,
        "\xef\xbb\xbf"
        "fund = false\r\n//r.test/:_authToken=abc\r\n_auth=\"dTpw\"\r//r.test/:_password=1\n"
        "registry=https://ada:pw@r.test/npm/\n//o.test/:_authToken=${NPM_TOKEN}\nx=${NPM_TOKEN?}\n"
        "@a:registry=https://${NPM_TOKEN}@a.test/\nproxy=http://ada:p#w@p.test\nsome_license_key=abc\nlast=1",
        "fund = false\nregistry=\"https://r.test/npm/\"\n//o.test/:_authToken=${NPM_TOKEN}\nx=${NPM_TOKEN?}\n"
        "@a:registry=https://${NPM_TOKEN}@a.test/\nlast=1\n");
    check(rc_filter_ini,
          "a=1\nkey=\"-----BEGIN PRIVATE"
          " KEY-----\nabcd\n-----END PRIVATE KEY-----\"\nb=2\n",
          "a=1\nb=2\n");
}

UNIT_TEST(a_comment_can_hold_an_old_token)
{
    check(rc_filter_ini, "a=1\n;//r.test/:_authToken=abc\n", "a=1\n");
    check(rc_filter_ini, "a=1 # was " RANDOM "\n", "a=1\n");
    check(rc_filter_words, "# \"//r.test/:_authToken\" \"abc\"\na 1\n", "a 1\n");
    check(rc_filter_toml, "a = 1 # token = \"abc\"\n", "a = 1\n");
    check(yaml_filter, "a: 1\n# npmAuthToken: abc\n", "a: 1\n");
    check(git_filter, "[a]\n\tb = 1 ; https://u:pw@h.test\n", "[a]\n\tb = 1\n");
}

UNIT_TEST(yarn_and_pnpm_keep_their_settings)
{
    check(rc_filter_words,
          "# yarn lockfile v1\nlastUpdateCheck 1736000000000\n--install.frozen-lockfile true\n", NULL);
    check(rc_filter_words, "registry \"https://a:b@r.test\"\n\"//r.test/:_authToken\" abc\nenv:\n  A b\n",
          "registry \"https://r.test\"\nenv:\n  A b\n");
    check(yaml_filter,
          "packages: ['apps/*']\ncatalog:\n  jsonwebtoken: ^9.0.0\n  cookie: latest\n  next-auth: 5.0.0\n"
          "configDependencies:\n  a: 1.0.0+sha512-" RANDOM "\nnpmAuthToken: ${GRANTED:-}\n",
          NULL);
    check(yaml_filter, "# only a comment\n", NULL);
    check(yaml_filter,
          "httpRetry: 3\nspare: &t abc\nnpmScopes:\n  auth: {npmAuthToken: *t, npmAlwaysAuth: true}\n  b:\n"
          "    npmAuthIdent: >\n      a:b\n    npmRegistryServer: 'https://a:b@r.test'\nnpmAuthToken: "
          "\"${NPM_TOKEN}\"\n",
          "httpRetry: 3\nnpmScopes:\n  auth: {npmAlwaysAuth: true}\n  b:\n    npmRegistryServer: "
          "'https://r.test'\nnpmAuthToken: \"${NPM_TOKEN}\"\n");
    check(yaml_filter, "npmAuthToken: ${UNSET:-abc}\n", "{}\n");
}

UNIT_TEST(bun_keeps_its_settings)
{
    check(rc_filter_toml,
          "[install]\nexact = true\nregistry = { url = \"https://r.test\", token = \"$GRANTED\" "
          "}\n[test]\npreload = [\n \"./a.ts\", # first\n]\n",
          NULL);
    check(rc_filter_toml,
          "[install.scopes]\nauth = { token = \"abc\", url = \"https://r.test\" }\n\"@b\" = "
          "'https://u:p@b.test/'\n"
          "c.password = \"\"\"\nx\"\"\"\nd = { url = \"$NPM_TOKEN\" }\n",
          "[install.scopes]\nauth = {url = \"https://r.test\"}\n\"@b\" = 'https://b.test/'\nd = {url = "
          "\"$NPM_TOKEN\"}\n");
}

UNIT_TEST(git_keeps_its_settings)
{
    check(git_filter,
          "[user]\n\tsigningkey = ssh-ed25519 AAAAC3" RANDOM
          "\n[remote \"origin\"]\n\turl = ssh://git@h.test/a/b\n"
          "\tpushurl = https://ada@h.test/Ada/MyGreatProject2024-frontend\n[branch \"fix/token\"]\n\tmerge = "
          "refs/heads/fix/token\n"
          "[alias]\n\tpass = log --pretty=format:%h\n[credential]\n\thelper = \"!f() { echo password=$T; }; "
          "f\"\n",
          NULL);
    check(git_filter,
          "[http \"https://h.test/\"]\n\textraheader = AUTHORIZATION: basic eDp5\n[remote \"o\"] url = "
          "https://x:y@h.test/a\n"
          "[url \"https://" RANDOM
          "@h.test/\"]\n\tinsteadOf = h:\n[http]\n\tproxy = a:b@p.test:1\n[GitHub]\n\tToken = a\\\nb\n"
          "\toauth-token = c\n\tuser = ada\n[credential]\n\thelper = \"!printf 'password=%s' "
          "abc\"\n[sendemail]\n\tsmtpPass = 1\n",
          "[http \"https://h.test/\"]\n[remote \"o\"]\n\turl = https://h.test/a\n[url "
          "\"https://h.test/\"]\n\tinsteadOf = h:\n"
          "[http]\n\tproxy = p.test:1\n[GitHub]\n\tuser = ada\n[credential]\n[sendemail]\n");
}

UNIT_TEST(what_cannot_be_read_for_certain_is_dropped)
{
    check(git_filter, "[a]\n\tb = 1\n\tc = \"open\n\td = 2\n", "[a]\n\tb = 1\n");
    check(rc_filter_ini, "a=\"open\nb=2\n", "b=2\n");
    check(rc_filter_toml, "a = 1\nb = \"open\nc = \"2\"\n", "a = 1\n");
    check(rc_filter_toml, "a = [[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]\n", "");
    check(yaml_filter, "a: [\n", "");
    check(yaml_filter, "a: 1\n---\nb: 2\n", "a: 1\n");
    auto_buffer struct buffer anchors = {0};
    for (int i = 0; i < 2000; i++)
        buffer_addf(&anchors, "k%d: &a%d 1\n", i, i);
    check(yaml_filter, buffer_text(&anchors), "");
}

static void check_startup(const char *text, const char *expected)
{
    auto_buffer struct buffer shown = {0};
    const bool holds = startup_filter(text, &shown);
    assert_string_equal(buffer_text(&shown), expected ?: text);
    assert_int_equal(holds, expected != NULL);
}

UNIT_TEST(ordinary_start_up_files_raise_no_alarm)
{
    check_startup("# don't put duplicate lines in the history\nHISTCONTROL=ignoreboth\n"
                  "PS1='${debian_chroot:+($debian_chroot)}\\[\\033[01;32m\\]\\u@\\h\\[\\033[00m\\]:\\w\\$ '\n"
                  "export NVM_DIR=\"$HOME/.nvm\"\n[ -s \"$NVM_DIR/nvm.sh\" ] && \\. \"$NVM_DIR/nvm.sh\"  # "
                  "This loads nvm\n"
                  "ZSH_THEME=\"robbyrussell\"\nplugins=(git ssh-agent pass)\n# See "
                  "https://github.com/ohmyzsh/ohmyzsh/wiki/Themes\n"
                  "export GITHUB_TOKEN=$(gh auth token)\nexport NPM_TOKEN=\"$(cat ~/.token)\"\nset -gx "
                  "API_KEY (pass show api)\n"
                  "export SSH_AUTH_SOCK=~/.agent.sock\nexport AWS_PROFILE=production\nexport "
                  "KEYTIMEOUT=1\nlocal key=Home\n"
                  "export LSCOLORS=GxFxCxDxBxegedabagaced\nset -g fish_key_bindings fish_vi_key_bindings\n"
                  "SETUVAR fish_key_bindings:fish_default_key_bindings\nexport VITE_API_KEY=" RANDOM "\n",
                  NULL);
}

UNIT_TEST(a_start_up_file_loses_only_the_commands_with_a_credential)
{
    check_startup("if true; then\n  export NPM_TOKEN=abc\nfi\nA=1", "if true; then\n:\nfi\nA=1");
    check_startup(
        "set -gx API_KEY 'a b'\nsetenv DB_PASSWORD x1\nSETUVAR --export MY_TOKEN:abc\nset -x EDITOR vi\n",
        ":\n:\n:\nset -x EDITOR vi\n");
    check_startup("# export OLD_TOKEN=abc\nexport X=" RANDOM "\r\nalias d='TOKEN=abcdef deploy'\n",
                  "\n:\n:\n");
    check_startup("export A=1 \\\n  MY_SECRET='ab$cdef'\nexport K=\"-----BEGIN PRIVATE"
                  " KEY-----\nabcd\n-----END PRIVATE KEY-----\"\nB=2\n",
                  ":\n:\nB=2\n");
    check_startup("export T=${MY_TOKEN:-abcdef}\nalias g='curl -u ada:hunter2 h.test'\n", ":\n:\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_npmrc_keeps_its_settings),
        cmocka_unit_test(a_comment_can_hold_an_old_token),
        cmocka_unit_test(yarn_and_pnpm_keep_their_settings),
        cmocka_unit_test(bun_keeps_its_settings),
        cmocka_unit_test(git_keeps_its_settings),
        cmocka_unit_test(what_cannot_be_read_for_certain_is_dropped),
        cmocka_unit_test(ordinary_start_up_files_raise_no_alarm),
        cmocka_unit_test(a_start_up_file_loses_only_the_commands_with_a_credential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
