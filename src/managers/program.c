#include "managers/program.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "os/process.h"
#include "policy/semver.h"
#include "toolchain/version_manager.h"
#include "tree/spec.h"

#include <string.h>
#include <unistd.h>

#define COREPACK_ONLINE "COREPACK_ENABLE_NETWORK"

static const char identify[] = "--import=data:text/javascript;base64,"
#include "identify.inc"
    ;

/* Beside those of version managers, these choose a manager's version: at or above the root, and in the home.
 */
static const char *const choosing_files[] = {".yarnrc", ".yarnrc.yml", ".npmrc", "pnpm-workspace.yaml",
                                             ".corepack.env"};
static const char *const choosing_fields[] = {"packageManager", "devEngines", "volta"};
static const char *const choosing_variables[] = {"COREPACK_", "YARN_", "PNPM_"};

static void set_real_path(json_t *found, const char *key, const char *path)
{
    auto_free char *real = path && path[0] == '/' ? realpath(path, NULL) : NULL;
    json_object_set_new(found, key, real ? json_string(real) ?: json_null() : json_null());
}

/* The user's NODE_OPTIONS could load any code. */
static void probe_environment(const char *node_options, struct strv *env)
{
    auto_free char *path = manager_search_path();
    process_environment(env);
    strv_setenv(env, "PATH", path);
    strv_setenv(env, "NODE_OPTIONS", node_options);
    strv_setenv(env, "npm_execpath", "");
}

/* Adds the lines that the command prints, or none if it fails. */
static void ask(const struct project *project, const char *program, const char *const *words,
                const char *node_options, struct strv *lines)
{
    auto_strv struct strv argv = {0}, env = {0};
    for (strv_add(&argv, program); *words; words++)
        strv_add(&argv, *words);
    probe_environment(node_options, &env);
    if (project->manager->program.describe_variable)
        strv_putenv_alone(&env, project->manager->program.describe_variable);
    auto_buffer struct buffer output = {0};
    const struct process process = {
        .argv = &argv, .env = &env, .cwd = project->root, .output = &output, .quiet = true};
    struct error failed; /* the version is then unknown */
    int status;
    if (process_run(&process, &status, &failed) && status == 0)
        strv_split(lines, buffer_text(&output), '\n');
}

/* A try with no network shows whether there is anything to ask, behind whatever wrapper. */
/*
 * For before a quiet run. Corepack asks before it downloads a manager, but only on a terminal. After a
 * refusal it stays offline for this process, so that nothing asks again.
 */
static void manager_let_corepack_ask(const char *program, const char *dir)
{
    if (!isatty(STDIN_FILENO) || getenv("CI") || str_equal(getenv(COREPACK_ONLINE), "0"))
        return;
    auto_strv struct strv argv = {0}, env = {0};
    strv_add(&argv, program);
    strv_add(&argv, "--version");
    probe_environment("", &env);
    strv_setenv(&env, COREPACK_ONLINE, "0");
    auto_buffer struct buffer output = {0}, errors = {0}, nothing = {0};
    struct process process = {
        .argv = &argv, .env = &env, .cwd = dir, .output = &output, .input = &nothing, .errors = &errors};
    struct error failed; /* the version is then unknown */
    int status;
    if (!process_run(&process, &status, &failed) || !strstr(buffer_text(&errors), "Network access disabled"))
        return;
    strv_setenv(&env, COREPACK_ONLINE, "1");
    process.input = process.errors = NULL;
    if (!process_run(&process, &status, &failed) || status != 0)
        setenv(COREPACK_ONLINE, "0", true);
}

static json_t *ask_program(const struct project *project, const char *program)
{
    const struct program_rules *rules = &project->manager->program;
    auto_strv struct strv lines = {0}, native = {0};
    manager_let_corepack_ask(program, project->root);
    ask(project, program, (const char *const[]){"--version", NULL}, identify, &lines);
    json_t *found = json_object();
    struct semver parsed;
    strv_foreach (line, &lines)
        if (!json_object_size(found) && semver_parse(line, &parsed))
            json_object_set_new(found, "version", json_from_bytes(line));
    const char *version = json_text(found, "version"), *script = strv_getenv(&lines, "npm_execpath");
    if (!version)
        return found;
    if (script && !(rules->native && semver_satisfies(version, rules->native))) {
        set_real_path(found, "entry", script);
        set_real_path(found, "node", strv_getenv(&lines, "NODE"));
        json_object_set_new(found, "nodeVersion", json_from_bytes(strv_getenv(&lines, "NODE_VERSION")));
    } else if (rules->describe[0]) {
        ask(project, program, rules->describe, "", &native);
        const char *entry = strv_getenv(&native, "npm_execpath");
        set_real_path(found, "entry", entry && entry[0] ? entry : program);
        json_object_set_new(found, "userAgent",
                            json_from_bytes(strv_getenv(&native, "npm_config_user_agent")));
    }
    return found;
}

static void add_stamp(struct buffer *text, const char *dir, const char *name)
{
    auto_free char *path = name ? path_join(dir, name) : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0)
        buffer_addf(text, "%s %ju %jd.%ld\n", path, (uintmax_t)status.st_ino, (intmax_t)status.st_ctim.tv_sec,
                    status.st_ctim.tv_nsec);
}

static char *cache_entry(const struct project *project, const char *program, const char *real,
                         const struct user_dirs *user_dirs)
{
    auto_buffer struct buffer key = {0};
    buffer_adds(&key, version_manager_key(program, real, user_dirs->home, project->root).hex);
    auto_free char *above = str_copy(project->root);
    for (char *slash = strchr(above, '\0'); slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        for (size_t i = 0; i < COUNT_OF(choosing_files); i++)
            add_stamp(&key, above[0] ? above : "/", choosing_files[i]);
        add_stamp(&key, above[0] ? above : "/", str_equal(above, project->root) ? NULL : "package.json");
    }
    for (size_t i = 0; i < COUNT_OF(choosing_files); i++)
        add_stamp(&key, user_dirs->home, choosing_files[i]);
    auto_free char *caches = path_parent(user_dirs->cache), *corepack = path_join(caches, "node/corepack");
    add_stamp(&key, getenv("COREPACK_HOME") ?: corepack, "lastKnownGood.json");
    for (size_t i = 0; i < COUNT_OF(choosing_fields); i++) {
        auto_free char *text =
            json_dumps(json_object_get(project->manifest, choosing_fields[i]), JSON_ENCODE_ANY);
        buffer_addf(&key, "%s\n", text ?: "");
    }
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < COUNT_OF(choosing_variables); i++)
            if (str_starts(*entry, choosing_variables[i]))
                buffer_addf(&key, "%s\n", *entry);
    return str_format("%s/shims/%s", user_dirs->cache, hash_text(buffer_text(&key)).hex);
}

/* Changes when the manager, or the Node that would start it, is replaced. */
static struct hash stamp_of(const json_t *found, const char *node)
{
    auto_buffer struct buffer text = {0};
    add_stamp(&text, "/", json_text(found, "entry"));
    add_stamp(&text, "/", json_text(found, "node"));
    add_stamp(&text, "/", node);
    return hash_text(buffer_text(&text));
}

static json_t *ask_unless_cached(const struct project *project, const char *program, const char *real,
                                 const char *node)
{
    struct error ignored; /* without the cache, the program is only asked more often */
    auto_user_dirs struct user_dirs user_dirs = {0};
    /* A scratch project is not seen again. */
    if (!user_dirs_find(&user_dirs, &ignored) || path_below(project->root, user_dirs.cache))
        return ask_program(project, program);
    auto_free char *path = cache_entry(project, program, real, &user_dirs), *dir = path_parent(path);
    auto_json json_t *cached = json_read(path, 0, &ignored);
    if (cached && str_equal(json_text(cached, "stamp"), stamp_of(cached, node).hex))
        return TAKE(cached);
    json_t *found = ask_program(project, program);
    json_object_set_new(found, "stamp", json_string(stamp_of(found, node).hex));
    if (json_text(found, "entry") && dir_make_all(dir, 0700, &ignored))
        json_write(path, found, JSON_COMPACT, FILE_UNSYNCED, &ignored);
    return found;
}

/* A plain link to npm needs no asking, since npm hands over to no other version. Else NULL. */
static json_t *read_plain_npm(const char *real, const char *node)
{
    if (!str_ends(real, "/npm/bin/npm-cli.js") || !node || version_manager_is_shim(node, "node"))
        return NULL;
    auto_free char *path = path_join(real, "../../package.json");
    path_clean(path);
    struct error ignored; /* npm is asked then */
    auto_json json_t *manifest = json_read(path, 0, &ignored);
    return json_pack("{ss ss ss}", "version", json_text(manifest, "version"), "entry", real, "node", node);
}

static json_t *look_up(const struct project *project)
{
    auto_free char *program = manager_find_program(project->manager->command),
                   *node = manager_find_program("node");
    auto_free char *real = program ? realpath(program, NULL) : NULL,
                   *real_node = node ? realpath(node, NULL) : NULL;
    json_t *plain = real ? read_plain_npm(real, real_node) : NULL;
    if (plain || !real || project->untrusted)
        return plain ?: json_object();
    return ask_unless_cached(project, program, real, real_node);
}

struct manager_program manager_program(const struct project *project)
{
    if (!json_object_get(project->looked_up, "program"))
        json_object_set_new(project->looked_up, "program", look_up(project));
    const json_t *found = json_object_get(project->looked_up, "program");
    return (struct manager_program){json_text(found, "version"), json_text(found, "entry"),
                                    json_text(found, "node"), json_text(found, "nodeVersion"),
                                    json_text(found, "userAgent")};
}

const char *manager_version(const struct project *project)
{
    return manager_program(project).version;
}

void manager_find_version_outside(const struct project *project)
{
    const char *declared;
    struct semver parsed;
    free(spec_split(json_text(project->manifest, "packageManager") ?: "", &declared));
    if (manager_version(project) || semver_parse(declared, &parsed))
        return;
    char top[] = "/";
    auto_json json_t *found = look_up(&(struct project){.root = top, .manager = project->manager});
    const char *version = json_text(found, "version");
    if (version && semver_satisfies(version, project->manager->program.known))
        json_object_set_new(project->looked_up, "program", json_pack("{ss}", "version", version));
}

/* A prerelease behaves as its release does. */
static bool release_satisfies(const char *version, const char *range)
{
    auto_free char *release = str_copy_n(version, strcspn(version, "-+"));
    return semver_satisfies(release, range);
}

bool manager_satisfies(const struct project *project, const char *range)
{
    const char *declared;
    free(spec_split(json_text(project->manifest, "packageManager") ?: "", &declared));
    return release_satisfies(manager_version(project)
                                 ?: release_satisfies(declared, "*") ? declared
                                                                     : project->manager->program.assumed,
                             range);
}

bool manager_is_at_least(const struct project *project, const char *version)
{
    auto_free char *range = str_format(">=%s", version);
    return manager_satisfies(project, range);
}

bool manager_check_version(const struct project *project, struct error *err)
{
    const struct manager *manager = project->manager;
    const char *version = manager_version(project);
    auto_free char *program = manager_find_program(manager->command);
    if (!program)
        return error_input(err, "this project uses %s, and there is no %s in PATH. Install it", manager->name,
                           manager->command);
    if (!version)
        return !manager->program.must_answer ||
               error_input(err, "this project uses %s, and \"%s --version\" fails in %s. Run it to see why",
                           manager->name, manager->command, project->root);
    return release_satisfies(version, manager->program.known) ||
           error_input(
               err,
               "this project uses %s, but %s here is version %s, and Stockade knows only the versions %s. %s",
               manager->name, manager->command, version, manager->program.known, manager->program.remedy);
}

void manager_forget_program(struct project *project)
{
    json_object_del(project->looked_up, "program");
}

int manager_major(const char *command, const char *root)
{
    auto_free char *path = manager_search_path(), *program = manager_find_program(command);
    if (!program)
        return 0;
    manager_let_corepack_ask(program, root);
    auto_strv struct strv argv = {0}, env = {0};
    strv_add(&argv, program);
    strv_add(&argv, "--version");
    process_environment(&env);
    strv_setenv(&env, "PATH", path);
    auto_buffer struct buffer output = {0};
    const struct process process = {
        .argv = &argv, .env = &env, .cwd = root, .output = &output, .quiet = true};
    struct error failed; /* the caller handles 0 */
    int status;
    return process_run(&process, &status, &failed) && status == 0
               ? (int)strtol(buffer_text(&output), NULL, 10)
               : 0;
}
