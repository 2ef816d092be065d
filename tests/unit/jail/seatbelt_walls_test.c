/* What the macOS profiles say, under the model of Seatbelt, of all but a plan's paths. */
#include "base/str.h"
#include "jail/macos/profile.h"
#include "seatbelt/model.h"
#include "support/unit.h"

#include <string.h>
#include <sys/stat.h>

enum {
    ID = 7,
    PROXY_PORT = 40000,
};

/* Each is a bit. */
enum jail {
    CLOSED = 1 << 0, /* a dependency's script, with no host */
    PROXIED = 1 << 1,
    SHARED = 1 << 2, /* a project's command, in the foreground */
    SERVER = 1 << 3,
    COMMANDS = CLOSED | PROXIED | SHARED,
    ALL = COMMANDS | SERVER,
    NONE = 0,
};

/* Each command may write the whole disk, which opens none of these walls. */
static struct model *compile(enum jail jail)
{
    auto_jail_plan struct jail_plan plan = {.network.shared = jail == SHARED};
    if (jail != SERVER) {
        jail_plan_add(&plan, JAIL_WRITE, "/");
        profile_add_base(&plan);
        strv_add(&plan.network.sockets, "/granted.sock");
        strv_split(&plan.network.sockets, "/granted /granted/keys/named.sock", ' ');
        jail_plan_add(&plan, JAIL_HIDE, "/granted/keys");
        jail_plan_add(&plan, JAIL_HIDE, "/granted/agent*");
        strv_add(&plan.network.socket_dirs, "/temporary");
        strv_add(&plan.network.user_hosts, "builder.test:2376");
    }
    const struct profile_setting setting = {.id = ID,
                                            .scratch = "/scratch",
                                            .terminal = jail == SHARED ? "/dev/ttys001" : NULL,
                                            .in_foreground = jail == SHARED,
                                            .proxy_port = jail == PROXIED ? PROXY_PORT : 0};
    auto_seatbelt_profile struct seatbelt_profile profile = {0};
    struct error err;
    const bool ok = jail == SERVER ? profile_for_server(ID, &plan, &profile, &err)
                                   : profile_for_command(&plan, &setting, &profile, &err);
    struct model *model = ok ? model_parse(&profile, &err) : NULL;
    if (!model)
        fail_msg("%s", err.text);
    return model;
}

struct wall {
    unsigned open_in;
    struct model_request request;
};

/* Every denial has the call's tag, or the log's reader would miss it. */
static void assert_walls(const struct wall *walls, size_t count)
{
    for (enum jail jail = CLOSED; jail <= SERVER; jail <<= 1) {
        auto_model struct model *model = compile(jail);
        for (size_t i = 0; i < count; i++) {
            const struct model_verdict verdict = model_decide(model, &walls[i].request);
            if (verdict.allowed != ((walls[i].open_in & jail) != 0))
                fail_msg("jail %d %s row %zu, %s", jail, verdict.allowed ? "permits" : "denies", i,
                         walls[i].request.operation);
            assert_true(verdict.allowed || str_equal(verdict.message, profile_tag(ID).text));
        }
    }
}

#define OPEN_IN(jails, ...)                                                                                  \
    {                                                                                                        \
        (jails),                                                                                             \
        {                                                                                                    \
            .operation = __VA_ARGS__                                                                         \
        }                                                                                                    \
    }

UNIT_TEST(other_processes_are_out_of_reach)
{
    static const struct wall walls[] = {
        OPEN_IN(ALL, "process-info-pidinfo", .target = MODEL_SELF),
        OPEN_IN(NONE, "process-info-pidinfo", .target = MODEL_OTHER),
        OPEN_IN(NONE, "process-info-pidfdinfo", .target = MODEL_OTHER),
        OPEN_IN(NONE, "process-info-listpids"),
        OPEN_IN(ALL, "sysctl-read", .name = "hw.ncpu"),
        OPEN_IN(ALL, "sysctl-read", .name = "kern.sysv.semmns"), /* for Python's pools of processes */
        OPEN_IN(NONE, "sysctl-read", .name = "kern.procargs2"),
        OPEN_IN(NONE, "sysctl-read", .name = "kern.procargs"),
        OPEN_IN(NONE, "sysctl-read", .name = "kern.proc.all"),
        OPEN_IN(NONE, "sysctl-write", .name = "kern.hostname"),
        OPEN_IN(COMMANDS, "process-fork"),
        OPEN_IN(COMMANDS, "signal", .target = MODEL_SAME_SANDBOX),
        OPEN_IN(NONE, "signal", .target = MODEL_OTHER),
        OPEN_IN(NONE, "mach-priv-task-port", .target = MODEL_OTHER),
        OPEN_IN(NONE, "mach-task-name", .target = MODEL_OTHER),
        OPEN_IN(NONE, "system-sched"),
        OPEN_IN(NONE, "ipc-sysv-shm"),
        OPEN_IN(NONE, "ipc-posix-shm-read-data", .name = "another.program"),
    };
    assert_walls(walls, COUNT_OF(walls));
}

static struct model *compile_plan(const struct jail_plan *plan)
{
    auto_seatbelt_profile struct seatbelt_profile profile = {0};
    struct error err;
    const struct profile_setting setting = {.id = ID, .scratch = "/scratch"};
    struct model *model =
        profile_for_command(plan, &setting, &profile, &err) ? model_parse(&profile, &err) : NULL;
    if (!model)
        fail_msg("%s", err.text);
    return model;
}

UNIT_TEST(a_file_that_is_read_out_of_habit_seems_absent_and_a_secret_is_logged)
{
    static const struct {
        const char *path;
        int error;
    } reads[] = {
        {"/opt/homebrew/etc/gitconfig", ENOENT},
        {"/Users/u/.CFUserTextEncoding", ENOENT},
        {"/p/node_modules", ENOENT},
        {"/p/granted/etc/npmrc", 0},
        {"/p/granted/quiet", 0},
        {"/Users/u/Library/Preferences/pnpm/rc", EACCES},
        {"/Users/u/.ssh/id_rsa", EACCES},
    };
    auto_jail_plan struct jail_plan plan = {0};
    jail_plan_add(&plan, JAIL_READ, "/p/granted");
    strv_split(&plan.quiet, "/p/node_modules /p/granted/quiet", ' ');
    auto_model struct model *model = compile_plan(&plan);
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        const struct model_verdict verdict =
            model_decide(model, &(struct model_request){"file-read-data", reads[i].path, .type = S_IFREG});
        assert_int_equal(verdict.allowed ? 0 : verdict.error, reads[i].error);
        assert_int_equal(verdict.message != NULL, reads[i].error == EACCES);
    }
}

UNIT_TEST(a_file_can_be_cloned_and_a_directory_cannot)
{
    auto_jail_plan struct jail_plan plan = {0};
    jail_plan_add(&plan, JAIL_READ, "/Users/u");
    jail_plan_add(&plan, JAIL_HIDE, "/Users/u/.ssh");
    auto_model struct model *model = compile_plan(&plan);
    assert_true(
        model_decide(model, &(struct model_request){"file-clone", "/Users/u/a", .type = S_IFREG}).allowed);
    const struct model_verdict verdict =
        model_decide(model, &(struct model_request){"file-clone", "/Users/u", .type = S_IFDIR});
    assert_false(verdict.allowed);
    assert_int_equal(verdict.error, EXDEV);
}

UNIT_TEST(an_absent_path_is_not_made_in_another_case_whether_or_not_a_filter_folds_it)
{
    static const struct {
        const char *path;
        bool is_allowed;
    } made[] = {
        {"/absent/p/HOOKS", false},    {"/absent/p/.\u00dfH", false},    {"/absent/p/.ENV.local", false},
        {"/absent/p/.GitHub", false},  {"/absent/p/.env.example", true}, {"/absent/p/hooks2", true},
        {"/absent/p/src/HOOKS", true}, {"/absent/p/.sh", true},          {"/absent/p/stra\u00dfe", true},
    };
    auto_jail_plan struct jail_plan plan = {0};
    jail_plan_add(&plan, JAIL_WRITE, "/absent/p");
    jail_plan_add(&plan, JAIL_KEEP, "/absent/p/hooks");
    jail_plan_add(&plan, JAIL_HIDE, "/absent/p/.ssh");
    jail_plan_add(&plan, JAIL_HIDE, "/absent/p/.env*");
    jail_plan_add(&plan, JAIL_WRITE, "/absent/p/.env.example");
    jail_plan_add(&plan, JAIL_KEEP, "/absent/p/.github/workflows");
    auto_model struct model *model = compile_plan(&plan);
    for (size_t i = 0; i < 2 * COUNT_OF(made); i++) {
        const struct model_request request = {"file-write-create", made[i / 2].path, S_IFREG,
                                              .minds_case = i % 2};
        if (model_decide(model, &request).allowed != made[i / 2].is_allowed)
            fail_msg("%s, with minds_case %d", request.path, request.minds_case);
    }
}

UNIT_TEST(no_service_opens_a_secret_or_starts_a_program)
{
    const struct profile_tag own = profile_tag(ID), other = profile_tag(ID + 1);
    const struct wall walls[] = {
        OPEN_IN(ALL, "mach-lookup", .name = own.text),
        OPEN_IN(NONE, "mach-lookup", .name = other.text),
        OPEN_IN(COMMANDS, "mach-lookup", .name = SEATBELT_JAIL_SERVICE),
        OPEN_IN(NONE, "mach-lookup", .name = SEATBELT_DECOY_SERVICE),
        OPEN_IN(COMMANDS, "mach-lookup", .name = "com.apple.system.opendirectoryd.libinfo"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.system.opendirectoryd.membership"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.bsd.dirhelper"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.SecurityServer"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.securityd.xpc"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.secd"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.cfprefsd.agent"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.cfprefsd.daemon"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.coreservices.appleevents"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.coreservices.launchservicesd"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.xpc.smd"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.pasteboard.1"),
        OPEN_IN(NONE, "mach-lookup", .name = "com.apple.nsurlsessiond"),
        OPEN_IN(NONE, "mach-lookup", .xpc_service = "a.private.service"),
        OPEN_IN(NONE, "mach-register", .name = "com.apple.secd"),
        OPEN_IN(NONE, "user-preference-read"),
        OPEN_IN(NONE, "user-preference-write"),
        OPEN_IN(NONE, "appleevent-send"),
        OPEN_IN(NONE, "lsopen"),
        OPEN_IN(NONE, "job-creation"),
        OPEN_IN(NONE, "authorization-right-obtain"),
        OPEN_IN(NONE, "iokit-open"),
        OPEN_IN(NONE, "iokit-get-properties"),
        OPEN_IN(NONE, "nvram*"),
    };
    assert_walls(walls, COUNT_OF(walls));
}

UNIT_TEST(the_network_is_closed_or_one_port_or_shared)
{
    static const struct wall walls[] = {
        OPEN_IN(PROXIED | SHARED, "network-outbound", .remote = {"tcp", "127.0.0.1", PROXY_PORT}),
        OPEN_IN(SHARED, "network-outbound", .remote = {"udp", "127.0.0.1", PROXY_PORT}),
        OPEN_IN(SHARED, "network-outbound", .remote = {"tcp", "127.0.0.1", PROXY_PORT + 1}),
        OPEN_IN(SHARED, "network-outbound", .remote = {"tcp", "203.0.113.1", PROXY_PORT}),
        OPEN_IN(SHARED, "network-outbound", .remote = {"udp", "203.0.113.1", 53}),
        OPEN_IN(NONE, "network-outbound", .remote = {"tcp", "127.0.0.1", 2375}),
        OPEN_IN(NONE, "network-outbound", .remote = {"tcp", "::ffff:127.0.0.1", 2375}),
        OPEN_IN(NONE, "network-outbound", .remote = {"tcp", "127.0.0.1", 2376}),
        OPEN_IN(SHARED, "network-outbound", .remote = {"tcp", "203.0.113.1", 2376}),
        OPEN_IN(SHARED, "network-outbound", .path = "/private/var/run/mDNSResponder"),
        OPEN_IN(SHARED, "mach-lookup", .name = "com.apple.dnssd.service"),
        OPEN_IN(SHARED, "mach-lookup", .name = "com.apple.trustd.agent"),
        OPEN_IN(SHARED, "network-bind", .local = {"tcp", "0.0.0.0", 3000}),
        OPEN_IN(SHARED | SERVER, "network-inbound", .local = {"tcp", "127.0.0.1", PROXY_PORT}),
        OPEN_IN(COMMANDS, "network-bind", .path = "/scratch/own.sock"),
        OPEN_IN(COMMANDS, "network-outbound", .path = "/scratch/own.sock"),
        OPEN_IN(SHARED, "network-outbound", .path = "/granted.sock"),
        OPEN_IN(SHARED, "network-outbound", .path = "/granted/any.sock"),
        OPEN_IN(SHARED, "network-bind", .path = "/granted/any.sock"),
        OPEN_IN(SHARED, "network-outbound", .path = "/granted/keys/named.sock"),
        OPEN_IN(NONE, "network-outbound", .path = "/granted/keys/other.sock"),
        OPEN_IN(NONE, "network-outbound", .path = "/granted/agent.1"),
        OPEN_IN(COMMANDS, "network-bind", .path = "/temporary/own.sock"),
        OPEN_IN(COMMANDS, "network-outbound", .path = "/temporary/own.sock"),
        OPEN_IN(NONE, "network-outbound", .path = "/scratch2/other.sock"),
        OPEN_IN(NONE, "network-outbound", .path = "/private/tmp/com.apple.launchd.x/Listeners"),
        OPEN_IN(NONE, "network-outbound", .path = "/private/var/run/docker.sock"),
    };
    assert_walls(walls, COUNT_OF(walls));
}

UNIT_TEST(a_grant_of_the_whole_disk_gives_no_device_and_no_second_way_to_a_file)
{
    static const struct wall walls[] = {
        OPEN_IN(COMMANDS, "file-write-data", .path = "/Users/a/file"),
        OPEN_IN(NONE, "file-read-data", .path = "/System/Volumes/Data/Users/a/file"),
        OPEN_IN(COMMANDS, "file-map-executable", .path = "/System/Volumes/Preboot/Cryptexes/OS/System/a"),
        OPEN_IN(COMMANDS, "file-read-data", .path = "/System/Volumes/Preboot/Cryptexes/OS"),
        OPEN_IN(NONE, "file-write-flags", .path = "/System/Volumes/Preboot/Cryptexes/OS/System/a"),
        OPEN_IN(NONE, "file-read-data", .path = "/System/Volumes/Preboot/other"),
        OPEN_IN(ALL, "file-read-metadata", .path = "/dev/disk0"),
        OPEN_IN(NONE, "file-read-data", .path = "/dev/disk0"),
        OPEN_IN(COMMANDS, "file-write-data", .path = "/dev/null"),
        OPEN_IN(NONE, "file-write-unlink", .path = "/dev/null"),
        OPEN_IN(SHARED, "file-ioctl", .path = "/dev/ttys001"),
        OPEN_IN(NONE, "file-read-data", .path = "/dev/ttys002"),
        OPEN_IN(SHARED, "file-read-data", .path = "/dev/ttys002", .extension = "com.apple.sandbox.pty"),
        OPEN_IN(NONE, "file-mount", .path = "/Users/a"),
        OPEN_IN(NONE, "file-mknod", .path = "/Users/a/disk"),
        OPEN_IN(NONE, "system-fcntl", .command = 80),
        OPEN_IN(NONE, "system-fcntl", .command = 110),
    };
    assert_walls(walls, COUNT_OF(walls));
}

UNIT_TEST(one_readable_name_does_not_let_its_hidden_siblings_be_renamed)
{
    auto_jail_plan struct jail_plan plan = {0};
    jail_plan_add(&plan, JAIL_KEEP, "/hidden/a*");
    jail_plan_add(&plan, JAIL_READ, "/hidden/a");
    strv_add(&plan.removable, "/hidden/a*");
    for (int is_shown = 0; is_shown <= 1; is_shown++) {
        jail_plan_add(&plan, is_shown ? JAIL_READ : JAIL_HIDE, "/hidden");
        auto_seatbelt_profile struct seatbelt_profile profile = {0};
        struct error err;
        assert_true(profile_for_command(&plan, &(struct profile_setting){.scratch = "/s"}, &profile, &err));
        auto_model struct model *model = model_parse(&profile, &err);
        const struct model_request rename = {"file-write-unlink", .path = "/hidden/ab"};
        assert_int_equal(model_decide(model, &rename).allowed, is_shown);
    }
}

UNIT_TEST(a_path_too_long_for_a_profile_is_refused)
{
    for (int length = 1023; length <= 1024; length++) {
        auto_jail_plan struct jail_plan plan = {0};
        auto_free char *path = str_format("/%0*d", length - 1, 0);
        jail_plan_add(&plan, JAIL_READ, path);
        auto_seatbelt_profile struct seatbelt_profile profile = {0};
        struct error err = {0};
        const bool ok =
            profile_for_command(&plan, &(struct profile_setting){.scratch = "/s"}, &profile, &err);
        auto_model struct model *model = ok ? model_parse(&profile, &err) : NULL;
        assert_true(length == 1023 ? model != NULL : err.kind == ERROR_REFUSED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_processes_are_out_of_reach),
        cmocka_unit_test(a_file_that_is_read_out_of_habit_seems_absent_and_a_secret_is_logged),
        cmocka_unit_test(a_file_can_be_cloned_and_a_directory_cannot),
        cmocka_unit_test(an_absent_path_is_not_made_in_another_case_whether_or_not_a_filter_folds_it),
        cmocka_unit_test(no_service_opens_a_secret_or_starts_a_program),
        cmocka_unit_test(the_network_is_closed_or_one_port_or_shared),
        cmocka_unit_test(a_grant_of_the_whole_disk_gives_no_device_and_no_second_way_to_a_file),
        cmocka_unit_test(one_readable_name_does_not_let_its_hidden_siblings_be_renamed),
        cmocka_unit_test(a_path_too_long_for_a_profile_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
