#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "scripts/credentials/settings_files.h"

#include <string.h>
#include <sys/stat.h>

#define NPMRC "a=1\n_authToken=abc\n"
#define GIT "[core]\n\trepositoryformatversion = 0\n[github]\n\ttoken = abc\n"

/* The project is ./project, with a workspace `member`, and the home is ./user. `variable` may be NULL. */
static bool find(const char *variable, struct settings_files *files, struct error *err)
{
    unit_write("project/.git/HEAD", "");
    auto_free char *top = realpath(".", NULL), *root = path_join(top, "project"),
                   *git = path_join(root, ".git");
    auto_free char *home = path_join(top, "user"), *state = path_join(top, "state");
    const struct project project = {.root = root, .git = git, .git_worktree = git, .git_top = root};
    const struct user_dirs user_dirs = {.home = home, .state = state};
    auto_strv struct strv env = {0}, dirs = {0};
    strv_add(&env, "PATH=/nowhere");
    strv_split(&env, variable ?: "", ' ');
    strv_add(&dirs, "packages/member");
    return settings_files_find(&(struct settings_search){&project, root, &dirs, &user_dirs, &env}, files,
                               err);
}

static const struct settings_file *listed(const struct settings_files *files, const char *name)
{
    auto_free char *top = realpath(".", NULL), *path = path_join(top, name);
    for (size_t i = 0; i < files->count; i++)
        if (str_equal(files->items[i].path, path))
            return &files->items[i];
    return NULL;
}

static struct settings_file get(const struct settings_files *files, const char *name)
{
    const struct settings_file *file = listed(files, name);
    if (!file)
        fail_msg("%s is not listed", name);
    return file ? *file : (struct settings_file){0};
}

UNIT_TEST(every_place_is_searched)
{
    static const char *const places[][2] = {{"user/.npmrc", "prefix=~/global\n" NPMRC},
                                            {"user/global/etc/npmrc", NPMRC},
                                            {"moved", NPMRC},
                                            {"project/.npmrc", NPMRC},
                                            {"project/packages/member/.npmrc", NPMRC},
                                            {"user/.config/pnpm/rc", NPMRC},
                                            {"user/.config/pnpm/auth.ini", NPMRC},
                                            {"user/.config/pnpm/config.yaml", "_auth: abc"},
                                            {"project/pnpm-workspace.yaml", "_auth: abc"},
                                            {".yarnrc.yml", "npmAuthToken: abc"},
                                            {"user/.yarnrc", "_authToken abc"},
                                            {"project/bunfig.toml", "token = 'abc'"},
                                            {"user/.bunfig.toml", "token = 'abc'"},
                                            {"user/.gitconfig", GIT "[include]\npath = ~/one\n"},
                                            {"user/one", GIT "[includeIf \"gitdir:/x\"]\npath = sub/two\n"},
                                            {"user/sub/two", GIT "[include]\npath = ../.gitconfig\n"},
                                            {"user/.config/git/config", GIT},
                                            {"system", GIT},
                                            {"project/.git/config", GIT},
                                            {"project/.git/config.worktree", GIT},
                                            {"project/.git/worktrees/w/config.worktree", GIT},
                                            {"project/.git/modules/libs/a/config", GIT},
                                            {"project/.git/modules/libs/a/modules/b/config", GIT},
                                            {"project/packages/member/.git/config", GIT}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        unit_write(places[i][0], places[i][1]);
    unit_write("project/.yarnrc", "# mine\na 1\n");
    auto_settings_files struct settings_files files = {0};
    struct error err;
    assert_true(find("NPM_CONFIG_USERCONFIG=../moved GIT_CONFIG_SYSTEM=../system", &files, &err));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const struct settings_file file = get(&files, places[i][0]);
        assert_true(file.withholds && !file.foreign && !strstr(file.text, "abc"));
        assert_int_equal(file.editable, str_starts(places[i][0], "project/.git/config"));
    }
    assert_false(get(&files, "project/.yarnrc").withholds);
    assert_string_equal(get(&files, "project/.yarnrc").text, "# mine\na 1\n");
}

UNIT_TEST(stores_and_keys_that_settings_name_are_hidden)
{
    unit_write("user/.gitconfig",
               "[credential]\nhelper = store --file ~/a\n[http]\ncookieFile = ~/b\nsslKey = ~\n");
    unit_write("user/.npmrc", "//r.test/:keyfile=~/c\n");
    static const char *const names[] = {"user/.git-credentials", "user/a", "user/b", "user/c"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unit_write(names[i], "");
    auto_settings_files struct settings_files files = {0};
    struct error err;
    assert_true(find(NULL, &files, &err));
    assert_int_equal(files.hidden.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(str_ends(files.hidden.items[i], names[i]));
}

UNIT_TEST(a_fifo_is_passed_over_and_a_huge_or_binary_file_shown_empty)
{
    unit_write("project/.yarnrc", "a 1\n");
    unit_write("project/bunfig.toml", "a = 1\n");
    assert_int_equal(mkfifo("project/.npmrc", 0600) | truncate("project/.yarnrc", 1 << 30) |
                         truncate("project/bunfig.toml", 9) | symlink(".yarnrc.yml", "project/.yarnrc.yml"),
                     0);
    auto_settings_files struct settings_files files = {0};
    struct error err;
    assert_true(find(NULL, &files, &err));
    assert_null(listed(&files, "project/.npmrc"));
    assert_true(get(&files, "project/.yarnrc").withholds &&
                str_equal(get(&files, "project/.yarnrc").text, ""));
    assert_true(get(&files, "project/bunfig.toml").withholds &&
                str_equal(get(&files, "project/bunfig.toml").text, ""));
}

UNIT_TEST(a_planted_link_or_include_uncovers_nothing)
{
    unit_write("user/.pgpass", "db:1:a:b:c\n");
    unit_write("user/.vault-token", "abc\n");
    unit_write("user/.my.cnf", "[client]\nuser = ada\n");
    unit_write("user/.zshenv", "# empty\n");
    unit_write("user/.yarnrc.yml", "npmAuthToken: abc\n");
    unit_write("project/.git/config", "[include]\npath = ~/.my.cnf\n");
    assert_int_equal(symlink("../user/.pgpass", "project/.npmrc") |
                         symlink("../../user/.zshenv", "project/.git/config.worktree") |
                         symlink("../user/.yarnrc.yml", "project/.yarnrc"),
                     0);
    auto_settings_files struct settings_files files = {0};
    struct error err;
    assert_true(find("npm_config_globalconfig=~/.vault-token", &files, &err));
    assert_string_equal(get(&files, "user/.pgpass").text, "");
    assert_string_equal(get(&files, "user/.vault-token").text, "");
    assert_string_equal(get(&files, "user/.my.cnf").text, "");
    assert_string_equal(get(&files, "user/.yarnrc.yml").text, "{}\n");
    assert_true(get(&files, "user/.zshenv").foreign && !get(&files, "user/.zshenv").editable);
}

UNIT_TEST(a_linked_config_of_a_repository_is_editable)
{
    unit_write("linked", GIT);
    unit_write("project/.git/HEAD", "");
    assert_int_equal(symlink("../../linked", "project/.git/config"), 0);
    auto_settings_files struct settings_files files = {0};
    struct error err;
    assert_true(find(NULL, &files, &err));
    assert_true(get(&files, "linked").editable);
}

UNIT_TEST(a_search_that_cannot_be_finished_is_refused)
{
    unit_write("project/.git/modules/a/config", GIT);
    assert_int_equal(chmod("project/.git/modules", 0), 0);
    auto_settings_files struct settings_files closed = {0}, deep = {0};
    struct error err;
    assert_false(find(NULL, &closed, &err));
    unit_assert_contains(err.text, ".git/modules");
    assert_int_equal(chmod("project/.git/modules", 0700), 0);
    unit_write("project/.git/config", "[include]\npath = 0\n");
    for (int i = 0; i < 40; i++) {
        auto_free char *path = str_format("project/.git/%d", i),
                       *text = str_format("[include]\npath = %d\n", i + 1);
        unit_write(path, text);
    }
    assert_false(find(NULL, &deep, &err));
    assert_int_equal(err.kind, ERROR_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(every_place_is_searched),
        unit_in_directory(stores_and_keys_that_settings_name_are_hidden),
        unit_in_directory(a_fifo_is_passed_over_and_a_huge_or_binary_file_shown_empty),
        unit_in_directory(a_planted_link_or_include_uncovers_nothing),
        unit_in_directory(a_linked_config_of_a_repository_is_editable),
        unit_in_directory(a_search_that_cannot_be_finished_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
