#include "jail/macos/profile.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/macos/file_rules.h"
#include "os/system_dirs.h"
#include "os/walk.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The loader's cache, under both of its names. The first program of each architecture has to map it. */
static const char *const loader_dirs[] = {"/System/Cryptexes/OS", "/System/Volumes/Preboot/Cryptexes/OS"};

/* They would show the machine's internal names to a command that does not share its network. */
static const char *const resolver_files[] = {"/private/etc/hosts", "/private/etc/resolv.conf",
                                             "/private/etc/resolver"};

/* /dev/fd only duplicates what a process has, and /dev/tty is the jail's own or absent. */
static const char *const devices[] = {"/dev/null", "/dev/zero",         "/dev/random",       "/dev/urandom",
                                      "/dev/tty",  "/dev/dtracehelper", "/dev/autofs_nowait"};

/* Regular expressions, for what programs look for out of habit. Unless it is granted, it seems absent. */
static const char *const habitual_reads[] = {
    "/[.]CFUserTextEncoding$",
    "/Library/Preferences/([.]GlobalPreferences|ByHost/[.]GlobalPreferences|Logging/)",
    "/openssl[.]cnf$",
    "/etc/(gitconfig|gitattributes|npmrc|wgetrc|pip[.]conf)$",
    "^/private/etc/(hosts|profile|bashrc|zshenv)$",
    "^/private/var/(run/resolv[.]conf$|db/eligibilityd/)",
    "^/System/(Volumes/Preboot/)?Cryptexes/",
    "^/(dev|opt|private/tmp)$",
};

/*
 * Patterns, for the writes and connections that they try, and do without. The shell tries the first two for
 * each here-document.
 */
static const char *const habits[] = {"/private/tmp",
                                     "/private/var/tmp",
                                     "*/xcrun_db",
                                     "*/xcrun_db-*",
                                     "*/lib/python*/__pycache__*",
                                     "/private/var/folders/*/hsperfdata_*",
                                     "unix:///private/var/run/syslog"};

/*
 * What any program needs in order to start. Names and sizes are not secret, as on Linux. Another process's
 * environment can be read if either process-info* or the sysctl is permitted, so no prefix reaches "kern.".
 */
static const char for_any_program[] =
    "(allow file-read-metadata file-test-existence)\n"
    "(allow process-info* (target self))\n"
    "(allow sysctl-read (sysctl-name-prefix \"hw.\") (sysctl-name-prefix \"machdep.cpu.\")\n"
    "  (sysctl-name \"kern.argmax\") (sysctl-name \"kern.boottime\")\n"
    "  (sysctl-name \"kern.hostname\") (sysctl-name \"kern.maxfiles\")\n"
    "  (sysctl-name \"kern.maxfilesperproc\") (sysctl-name \"kern.maxproc\")\n"
    "  (sysctl-name \"kern.ngroups\") (sysctl-name \"kern.osproductversion\")\n"
    "  (sysctl-name \"kern.osrelease\") (sysctl-name \"kern.ostype\")\n"
    "  (sysctl-name \"kern.osvariant_status\") (sysctl-name \"kern.osversion\")\n"
    "  (sysctl-name \"kern.secure_kernel\") (sysctl-name \"kern.sysv.semmns\")\n"
    "  (sysctl-name \"kern.usrstack64\") (sysctl-name \"kern.version\")\n"
    "  (sysctl-name \"sysctl.proc_cputype\") (sysctl-name \"sysctl.proc_translated\")\n"
    "  (sysctl-name \"vm.loadavg\"))\n";

/*
 * Each Mach service acts outside the rules on files. None of these starts a program or opens a secret.
 * Without those for membership and dirhelper, the C library takes TMPDIR for the user's temporary directory,
 * which is where mktemp goes.
 */
static const char for_any_command[] =
    "(allow process-fork ipc-posix-sem)\n"
    "(allow signal (target same-sandbox))\n"
    "(allow system-socket (socket-domain AF_UNIX))\n"
    "(allow sysctl-read (sysctl-name-prefix \"net.routetable.\"))\n"
    "(allow ipc-posix-shm-read* (ipc-posix-name \"apple.shm.notification_center\"))\n"
    "(allow mach-lookup (global-name \"" SEATBELT_JAIL_SERVICE "\")\n"
    "  (global-name \"com.apple.system.notification_center\")\n"
    "  (global-name \"com.apple.system.opendirectoryd.libinfo\"))\n";

/* The resolver and the judge of certificates are each a way out, so only a shared network has them. */
static const char for_shared_network[] =
    "(allow network-outbound (remote ip \"*:*\") (literal \"/private/var/run/mDNSResponder\"))\n"
    "(allow network-bind network-inbound (local ip \"*:*\"))\n"
    "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))\n"
    "(allow mach-lookup (global-name \"com.apple.FSEvents\")\n"
    "  (global-name \"com.apple.SystemConfiguration.DNSConfiguration\")\n"
    "  (global-name \"com.apple.SystemConfiguration.configd\")\n"
    "  (global-name \"com.apple.dnssd.service\") (global-name \"com.apple.networkd\")\n"
    "  (global-name \"com.apple.trustd\") (global-name \"com.apple.trustd.agent\"))\n";

/* The kernel gives whoever opens a master the extension for its slave. */
static const char for_own_terminals[] =
    "(allow pseudo-tty)\n"
    "(allow file-read* file-write-data file-ioctl (literal \"/dev/ptmx\")\n"
    "  (require-all (prefix \"/dev/ttys\") (extension \"com.apple.sandbox.pty\")))\n";

/* Not every service: one that could look up another call's tag would pass for a process of that call. */
static const char for_disposable_machine[] =
    "(allow network-outbound (remote ip \"localhost:*\") (remote unix-socket))\n"
    "(allow network-bind network-inbound (local ip \"*:*\") (local unix-socket))\n"
    "(allow mach-lookup (global-name-prefix \"com.apple.\"))\n"
    "(allow user-preference-read ipc-posix-shm*)\n";

struct profile_tag profile_tag(uint64_t id)
{
    struct profile_tag tag;
    snprintf(tag.text, sizeof tag.text, "stockade.%016" PRIx64, id);
    return tag;
}

uint64_t profile_supervisor_id(uint64_t id)
{
    return id | 1ULL << 63;
}

void profile_add_base(struct jail_plan *plan)
{
    for (const char *const *dir = system_dirs; *dir; dir++)
        jail_plan_add(plan, JAIL_READ, *dir);
    jail_plan_add(plan, JAIL_READ, "/private/etc/ssl/certs");
    for (size_t i = 0; plan->network.shared && i < COUNT_OF(resolver_files); i++)
        jail_plan_add(plan, JAIL_READ, resolver_files[i]);
    /* Even a grant of the whole disk gives no device, and not the second way to each user's files. */
    jail_plan_add(plan, JAIL_HIDE, "/dev");
    jail_plan_add(plan, JAIL_HIDE, "/System/Volumes");
}

bool profile_is_habit(const char *target, enum jail_action action)
{
    return action != JAIL_ACTION_READ && str_matches_any(target, habits, COUNT_OF(habits));
}

static void begin(struct sbpl *sbpl)
{
    sbpl_add_text(sbpl, "(version 1)\n");
    sbpl_add_all(sbpl, SBPL_DENY, "default");
    /* That does not reach these, nor some of the operations on files. */
    sbpl_add_all(sbpl, SBPL_DENY, "process-info* nvram* iokit-get-properties");
    sbpl_add_all(sbpl, SBPL_DENY_FILE, FILE_RULES_READ " file-write* file-write-setugid");
    sbpl_add_all(sbpl, SBPL_ELSEWHERE, "file-link");
    /* A private XPC service would run outside the profile. */
    sbpl_add(sbpl, SBPL_DENY, "mach-lookup", "(xpc-service-name-prefix \"\")");
    /* These two change a file through a descriptor that is open for reading. */
    sbpl_add(sbpl, SBPL_DENY, "system-fcntl", "(fcntl-command 80 110)");
    sbpl_add_text(sbpl, for_any_program);
    sbpl_add(sbpl, SBPL_ALLOW, "mach-lookup", "(global-name \"%s\")", sbpl->tag);
}

static void add_files(struct sbpl *sbpl, const struct jail_plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(habitual_reads); i++)
        sbpl_add(sbpl, SBPL_ABSENT, "file-read*", "(regex \"%s\")", habitual_reads[i]);
    file_rules_add(sbpl, plan);
    for (size_t i = 0; i < COUNT_OF(loader_dirs); i++)
        sbpl_add_path(sbpl, SBPL_ALLOW, "file-read* file-map-executable", "subpath", loader_dirs[i]);
    /* The loader opens the root, and getcwd the directory that it is asked about. */
    sbpl_add_path(sbpl, SBPL_ALLOW, "file-read-data", "literal", "/");
    strv_foreach (dir, &plan->listable)
        sbpl_add(sbpl, SBPL_ALLOW, "file-read-data", "(require-all (literal %s) (vnode-type DIRECTORY))",
                 sbpl_parameter(sbpl, dir).text);
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        sbpl_add_path(sbpl, SBPL_ALLOW, "file-read-data file-write-data file-ioctl", "literal", devices[i]);
    sbpl_add_path(sbpl, SBPL_ALLOW, "file-read-data file-write-data", "subpath", "/dev/fd");
}

/* "localhost" misses some of the loopback's spellings, so it serves only where another host's port is
 * granted. */
static void deny_docker(struct sbpl *sbpl, const struct jail_network *network, uint16_t port)
{
    const struct gate gate = jail_network_gate(network);
    struct address loopback;
    address_parse("127.0.0.1", &loopback);
    auto_free char *ending = str_format(":%d", port);
    const char *host = "*";
    strv_foreach (granted, &network->user_hosts)
        if (str_ends(granted, ending))
            host = "localhost";
    if (gate_withholds(&gate, &loopback, port))
        sbpl_add(sbpl, SBPL_DENY, "network-outbound", "(remote ip \"%s:%d\")", host, port);
}

static void add_socket(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *kind, const char *path)
{
    sbpl_add(sbpl, verdict, "network-outbound", "(remote unix-socket (%s %s))", kind,
             sbpl_parameter(sbpl, path).text);
}

static bool hides_granted_sockets(const struct jail_plan *plan, const struct jail_rule *rule)
{
    strv_foreach (granted, &plan->network.sockets) {
        const char *rest = path_below(rule->path, granted);
        if (rule->access == JAIL_FORBID || (rule->access == JAIL_HIDE && rest && *rest))
            return true;
    }
    return false;
}

/* The grant of a directory leaves out what is hidden in it. */
static void add_granted_sockets(struct sbpl *sbpl, const struct jail_plan *plan)
{
    strv_foreach (path, &plan->network.sockets)
        add_socket(sbpl, SBPL_ALLOW, "subpath", path);
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        const bool is_prefix = rule->access == JAIL_HIDE && str_ends(rule->path, "*");
        auto_free char *path = str_copy_n(rule->path, strlen(rule->path) - is_prefix);
        if (hides_granted_sockets(plan, rule))
            add_socket(sbpl, SBPL_DENY, is_prefix ? "prefix" : "subpath", path);
    }
    strv_foreach (path, &plan->network.sockets) {
        add_socket(sbpl, SBPL_ALLOW, "literal", path);
        sbpl_add(sbpl, SBPL_ALLOW, "network-bind network-inbound", "(local unix-socket (subpath %s))",
                 sbpl_parameter(sbpl, path).text);
    }
}

static void add_shared_network(struct sbpl *sbpl, const struct jail_plan *plan)
{
    add_granted_sockets(sbpl, plan);
    sbpl_add_text(sbpl, for_shared_network);
    deny_docker(sbpl, &plan->network, 2375);
    deny_docker(sbpl, &plan->network, 2376);
}

/* A socket in any other directory that the command may write could be an outsider's. */
static void add_own_sockets(struct sbpl *sbpl, const char *path)
{
    const struct sbpl_parameter dir = sbpl_parameter(sbpl, path);
    sbpl_add(sbpl, SBPL_ALLOW, "network-bind network-inbound", "(local unix-socket (subpath %s))", dir.text);
    sbpl_add(sbpl, SBPL_ALLOW, "network-outbound", "(remote unix-socket (subpath %s))", dir.text);
}

/* Where the command may connect. */
static void list_socket_places(const struct jail_plan *plan, const char *scratch, struct strv *places)
{
    strv_add(places, scratch);
    strv_add_all(places, &plan->network.socket_dirs);
    if (plan->network.shared)
        strv_add_all(places, &plan->network.sockets);
}

/* Seatbelt goes by a socket's name, so no other may get a name in those places. */
static void hold_other_sockets(struct sbpl *sbpl, const struct jail_plan *plan, const char *scratch)
{
    auto_strv struct strv places = {0};
    list_socket_places(plan, scratch, &places);
    auto_buffer struct buffer spared = {0};
    strv_foreach (place, &places)
        buffer_addf(&spared, " (require-not (subpath %s))", sbpl_parameter(sbpl, place).text);
    sbpl_add(sbpl, SBPL_DENY_FILE, "file-write-unlink file-link", "(require-all (vnode-type SOCKET)%s)",
             buffer_text(&spared));
}

void profile_keep_sockets(struct jail_plan *plan, const char *scratch, const struct strv *bound)
{
    auto_strv struct strv places = {0};
    list_socket_places(plan, scratch, &places);
    strv_foreach (path, bound) {
        auto_free char *real = path[0] == '/' ? realpath(path, NULL) : NULL;
        if (real && !walk_is_excluded(&places, real))
            jail_plan_add(plan, JAIL_KEEP, real);
    }
}

bool profile_for_command(const struct jail_plan *plan, const struct profile_setting *setting,
                         struct seatbelt_profile *profile, struct error *err)
{
    const struct profile_tag tag = profile_tag(setting->id);
    auto_sbpl struct sbpl sbpl = {.profile = profile, .tag = tag.text};
    begin(&sbpl);
    sbpl_add_text(&sbpl, for_any_command);
    add_files(&sbpl, plan);
    if (setting->in_foreground)
        sbpl_add_text(&sbpl, for_own_terminals);
    if (setting->terminal)
        sbpl_add_path(&sbpl, SBPL_ALLOW, "file-read-data file-write-data file-ioctl", "literal",
                      setting->terminal);
    if (setting->proxy_port)
        sbpl_add(&sbpl, SBPL_ALLOW, "network-outbound", "(remote tcp \"localhost:%d\")", setting->proxy_port);
    if (plan->network.shared)
        add_shared_network(&sbpl, plan);
    add_own_sockets(&sbpl, setting->scratch);
    strv_foreach (dir, &plan->network.socket_dirs)
        add_own_sockets(&sbpl, dir);
    if (plan->policy == JAIL_POLICY_BARE)
        sbpl_add_text(&sbpl, for_disposable_machine);
    else
        hold_other_sockets(&sbpl, plan, setting->scratch);
    return sbpl_finish(&sbpl, err);
}

bool profile_for_server(uint64_t id, const struct jail_plan *readable, struct seatbelt_profile *profile,
                        struct error *err)
{
    const struct profile_tag tag = profile_tag(id);
    auto_sbpl struct sbpl sbpl = {.profile = profile, .tag = tag.text};
    begin(&sbpl);
    if (readable->rule_count)
        add_files(&sbpl, readable);
    sbpl_add(&sbpl, SBPL_ALLOW, "network-inbound", "(local tcp \"localhost:*\")");
    return sbpl_finish(&sbpl, err);
}

void profile_free(struct seatbelt_profile *profile)
{
    buffer_free(&profile->text);
    strv_free(&profile->parameters);
}
