#include "base/path.h"
#include "jail/linux/rules.h"
#include "jail/plan_check.h"
#include "support/unit.h"

#define auto_rules AUTO(rules_free)

struct given {
    enum jail_access access;
    const char *path; /* relative to the test's directory */
};

static char *here(const char *name)
{
    auto_free char *dir = getcwd(NULL, 0);
    return path_join(dir, name);
}

static struct rules compile(const struct given *given, struct jail_resolved_paths *known)
{
    auto_jail_plan struct jail_plan plan = {0};
    for (; given->path; given++) {
        auto_free char *path = here(given->path);
        jail_plan_add(&plan, given->access, path);
    }
    struct rules rules = {0};
    struct error err;
    auto_jail_result struct jail_result fresh = {0};
    assert_true(jail_plan_resolve(&plan, known ?: &fresh.resolved, &err));
    rules_compile(&rules, &plan);
    return rules;
}

/* Lower case for what the broker gives, and upper case for what the kernel does. */
static void assert_rights(const struct rules *rules, const char *name, const char *expected)
{
    auto_free char *path = here(name);
    const struct rights rights = rules_rights(rules, path);
    assert_true(rights.read >= rights.kernel_reads && rights.write >= (rights.kernel_writes != 0));
    const char actual[] = {"-rR"[rights.read + rights.kernel_reads],
                           "-wW"[rights.write + (rights.kernel_writes != 0)], '\0'};
    assert_string_equal(actual, expected);
}

UNIT_TEST(the_kernel_holds_whole_directories_and_the_broker_the_rest)
{
    unit_write("a/b/file", "");
    unit_write("file", "");
    auto_rules struct rules rules = compile(
        (struct given[]){
            {JAIL_READ, "a"}, {JAIL_WRITE, "a/b"}, {JAIL_WRITE, "file"}, {JAIL_WRITE, "absent"}, {0}},
        NULL);
    assert_rights(&rules, "a/x", "R-");
    assert_rights(&rules, "a/b/x", "RW");
    assert_rights(&rules, "a/bc", "R-");
    assert_rights(&rules, "file", "rw");
    assert_rights(&rules, "absent/x", "rw");
    assert_rights(&rules, "other", "--");
}

UNIT_TEST(a_carve_out_takes_its_directory_from_the_kernel_in_any_case)
{
    unit_write("p/x", "");
    auto_rules struct rules rules = compile((struct given[]){{JAIL_WRITE, "p"},
                                                             {JAIL_HIDE, "p/.env*"},
                                                             {JAIL_KEEP, "p/hooks"},
                                                             {JAIL_READ, "p/.env.example"},
                                                             {0}},
                                            NULL);
    assert_rights(&rules, "p/x", "rw");
    assert_rights(&rules, "p/.ENV.local", "--");
    assert_rights(&rules, "p/.env.example", "r-");
    assert_rights(&rules, "p/Hooks/x", "r-");
}

UNIT_TEST(a_seal_beats_a_longer_rule)
{
    unit_write("state/key", "");
    auto_rules struct rules rules =
        compile((struct given[]){{JAIL_FORBID, "state"}, {JAIL_WRITE, "state/key"}, {0}}, NULL);
    assert_rights(&rules, "state/key", "--");
}

UNIT_TEST(a_hidden_link_hides_where_it_leads_too)
{
    unit_write("p/dotfiles/npmrc", "");
    assert_int_equal(symlink("dotfiles/npmrc", "p/.npmrc"), 0);
    auto_rules struct rules rules =
        compile((struct given[]){{JAIL_WRITE, "p"}, {JAIL_HIDE, "p/.npmrc"}, {0}}, NULL);
    assert_rights(&rules, "p/.npmrc", "--");
    assert_rights(&rules, "p/dotfiles/npmrc", "--");
}

UNIT_TEST(a_link_made_after_the_first_command_is_not_followed)
{
    const struct given given[] = {{JAIL_WRITE, "out"}, {0}};
    auto_jail_result struct jail_result result = {0};
    auto_rules struct rules first = compile(given, &result.resolved);
    unit_write("secret/key", "");
    assert_int_equal(symlink("secret", "out"), 0);
    auto_rules struct rules second = compile(given, &result.resolved), fresh = compile(given, NULL);
    assert_rights(&second, "secret/key", "--");
    assert_rights(&fresh, "secret/key", "RW");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(the_kernel_holds_whole_directories_and_the_broker_the_rest),
        unit_in_directory(a_carve_out_takes_its_directory_from_the_kernel_in_any_case),
        unit_in_directory(a_seal_beats_a_longer_rule),
        unit_in_directory(a_hidden_link_hides_where_it_leads_too),
        unit_in_directory(a_link_made_after_the_first_command_is_not_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
