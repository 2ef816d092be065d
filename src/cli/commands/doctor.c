#include "base/str.h"
#include "call/invocation.h"
#include "call/self_test/self_test.h"
#include "call/settings.h"
#include "call/toolchain.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "cli/shim/health.h"
#include "jail/host.h"
#include "os/cgroup.h"
#include "os/file.h"
#include "os/process.h"
#include "toolchain/toolchain.h"

#include <string.h>

/* A jail_finding, for an array of checks. */
static void add_check(void *checks, const char *name, bool ok, const char *detail, const char *remedy)
{
    json_array_append_new(checks, json_pack("{ss sb so ss*}", "name", name, "ok", ok, "detail",
                                            json_from_bytes(detail), "remedy", ok ? NULL : remedy));
}

/* In an invocation, so that a key, a journal or settings that would stop every script fail here too. */
static bool test_jail(const struct user_dirs *user_dirs, const struct jail_host *host, struct self_test *test,
                      struct error *err)
{
    const struct invocation_request request = {.command = "doctor", .host = *host};
    auto_invocation struct invocation *invocation = invocation_open(&request, user_dirs, err);
    if (!invocation)
        return false;
    const bool held = self_test_run(user_dirs, host, test, err);
    struct error closing;
    if (invocation_close(invocation, held ? 0 : ERROR_REFUSED, NULL, &closing))
        return held;
    return held && error_set(err, "%s", closing.text);
}

static json_t *describe_walls(const struct self_test *test)
{
    json_t *walls = json_array();
    for (enum wall wall = 0; wall < WALLS; wall++)
        if (test->walls[wall].detail)
            json_array_append_new(walls, json_pack("{ss ss so}", "name", wall_descriptions[wall].name,
                                                   "state", wall_state_name(test->walls[wall].state),
                                                   "detail", json_from_bytes(test->walls[wall].detail)));
    return walls;
}

static void say_walls(const struct self_test *test)
{
    static const char *const marks[] = {
        [WALL_UNTRIED] = "-", [WALL_HELD] = "ok", [WALL_UNPROVEN] = "no", [WALL_BREACHED] = "no"};
    for (enum wall wall = 0; wall < WALLS; wall++) {
        const struct wall_finding *finding = &test->walls[wall];
        if (finding->detail)
            say(finding->state > WALL_HELD ? SAY_BAD : SAY_PLAIN, "    %-3s %-12s %s%s",
                marks[finding->state], wall_descriptions[wall].name,
                finding->state == WALL_UNTRIED ? "not tried: " : "", finding->detail);
    }
}

/* Nobody misses `bind`, which the tier tells of, nor one kind of egress beside the better one. */
static void check_abilities(json_t *checks, const struct jail_host *host)
{
    const unsigned unmissed = JAIL_CAN_BIND | (jail_host_can(host, JAIL_CAN_INTERCEPT) ? JAIL_CAN_PROXY : 0);
    auto_strv struct strv names = {0};
    jail_ability_names(host->withheld | (~host->abilities & ~unmissed), &names);
    auto_free char *list = strv_join(&names, ", ");
    auto_free char *detail = str_format("the jail lacks: %s", list);
    if (names.count)
        add_check(checks, "abilities", !host->withheld, detail, "unset STOCKADE_WITHHOLD");
}

static void check_limits(json_t *checks, const struct user_dirs *user_dirs)
{
    auto_settings struct settings settings = {0};
    struct error err;
    if (!settings_load(user_dirs, &settings, &err)) {
        add_check(checks, "settings", false, err.text, "mend or remove that file");
        return;
    }
    auto_free char *cgroup = cgroup_find(settings.cgroup, &(struct share){1, 1});
    add_check(checks, "cgroup", cgroup != NULL,
              cgroup ? cgroup
                     : "none: memory and CPU limits hold for each process, not for a script's whole tree",
              "name a delegated cgroup (version 2) in settings.json; systemd's user session has one");
}

static void check_toolchain(json_t *checks, const struct user_dirs *user_dirs)
{
    auto_free char *dir = getcwd(NULL, 0);
    auto_toolchain struct toolchain toolchain;
    call_find_toolchain(&toolchain, user_dirs, dir ? dir : "/", NULL, NULL);
    auto_free char *compiler = process_find("c++", getenv("PATH")),
                   *make = process_find("make", getenv("PATH"));
    const struct {
        const char *name, *found, *remedy;
    } tools[] = {
        {"node", toolchain.node, "install Node.js: nearly every install script needs it"},
        {"node-headers", toolchain.node_dir,
         "to compile addons offline, use a Node.js that comes with include/node"},
        {"node-gyp", toolchain.node_gyp, "to compile addons, install npm, which brings it"},
        {"python", toolchain.python, "to compile addons, install Python 3"},
        {"compiler", make ? compiler : NULL, "to compile addons, install make and a C++ compiler"},
    };
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        add_check(checks, tools[i].name, tools[i].found != NULL,
                  tools[i].found ? tools[i].found : "not found", tools[i].remedy);
}

static json_t *check_shims(json_t *checks)
{
    AUTO(shim_health_free) struct shim_health health = {0};
    shim_health_examine(&health);
    add_check(checks, "shims", !health.remedy, health.detail, health.remedy);
    return json_incref(health.report);
}

static void say_checks(const json_t *checks, const struct self_test *test, const char *tier)
{
    size_t index;
    const json_t *check;
    json_array_foreach (checks, index, check) {
        const bool ok = json_is_true(json_object_get(check, "ok"));
        say(ok ? SAY_PLAIN : SAY_WARNING, "%-3s %-13s %s", ok ? "ok" : "no", json_text(check, "name"),
            json_text(check, "detail"));
        if (!ok)
            say(SAY_PLAIN, "%17s To get it: %s.", "", json_text(check, "remedy"));
        if (str_equal(json_text(check, "name"), "jail"))
            say_walls(test);
    }
    if (tier)
        say(SAY_GOOD, "Scripts run here in the %s tier.", tier);
    else
        say(SAY_BAD, "Stockade cannot confine scripts here, and will refuse to run them.");
}

static int run(const struct arguments *args, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!arguments_expect(args, 0, 0, "", err) || !user_dirs_find(&user_dirs, err))
        return -1;
    struct jail_host host;
    const bool chosen = jail_host_choose(arguments_value(args, "tier"), &host, err);
    if (!chosen && err->kind == ERROR_INPUT)
        return -1;
    auto_json json_t *checks = json_array();
    auto_self_test struct self_test test = {0};
    const int landlock_abi = jail_host_examine(add_check, checks);
    const bool works = chosen && test_jail(&user_dirs, &host, &test, err);
    auto_free char *layers = strv_join(&test.layers, ", ");
    add_check(checks, "jail", works, works ? layers : err->text, jail_host_remedy());
    if (chosen)
        check_abilities(checks, &host);
    check_limits(checks, &user_dirs);
    check_toolchain(checks, &user_dirs);
    json_t *shims = check_shims(checks);

    const char *name = works ? host.tier : NULL;
    auto_json json_t *report = json_pack("{ss? si sO so so}", "tier", name, "landlockAbi", landlock_abi,
                                         "checks", checks, "walls", describe_walls(&test), "shims", shims);
    if (arguments_has(args, "json"))
        say_json(report);
    else
        say_checks(checks, &test, name);
    return works ? 0 : ERROR_REFUSED;
}

const struct command command_doctor = {
    .name = "doctor",
    .usage = "[--tier TIER] [--json]",
    .summary = "test the walls of the jail and the shims, and say how to mend what fails",
    .examples = "stockade doctor\nstockade doctor --tier full",
    .options =
        (const struct option_spec[]){
            OPTION_TIER,
            {"json", NULL, "print the findings as JSON"},
            {0},
        },
    .run = run,
};
