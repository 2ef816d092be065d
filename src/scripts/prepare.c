#include "scripts/prepare.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/fetch.h"
#include "managers/local_specs.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/process.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

/*
 * Runs in the jail, from the package's directory. `rebuild` may fail, since a tool that wanted a download may
 * not be needed.
 */
static const char prepare_script[] =
    "set -e; package=$PWD; cd \"$1/source\"\n"
    "if [ -d node_modules ]; then npm rebuild || true; fi\n"
    "npm run prepare\n"
    "npm pkg delete scripts.prepare\n"
    "npm pack --ignore-scripts --silent --pack-destination \"$1/packed\" >/dev/null\n"
    "tar -xzf \"$1\"/packed/*.tgz -C \"$package\" --strip-components=1 --no-same-owner "
    "--anchored --exclude=package/node_modules --exclude=package/package.json\n";

static const char *const step_environment[] = {
    "npm_config_ignore_scripts=false",  "npm_config_dangerously_allow_all_scripts=true",
    "npm_config_update_notifier=false", "npm_config_offline=true",
    "npm_config_loglevel=error",
};

/* Inside a git hook, these would turn each command on the user's own repository. */
static const char *const repository_variables[] = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR",
};

/* `words` ends in NULL. */
static bool run_git(const char *dir, const char *const *words, struct error *err)
{
    auto_free char *path = manager_search_path();
    auto_free char *program = process_find("git", path);
    if (!program)
        return error_set(err, "there is no git in PATH");
    auto_strv struct strv argv = {0}, inherited = {0}, env = {0};
    strv_add(&argv, program);
    strv_split(&argv, "-c core.hooksPath=/dev/null -c maintenance.auto=false -c gc.auto=0", ' ');
    for (const char *const *word = words; *word; word++)
        strv_add(&argv, *word);
    process_environment(&inherited);
    strv_foreach (entry, &inherited) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        if (!str_among(name, repository_variables, COUNT_OF(repository_variables)))
            strv_add(&env, entry);
    }
    strv_setenv(&env, "PATH", path);
    strv_setenv(&env, "GIT_TERMINAL_PROMPT", "0");
    int status;
    return process_run(&(struct process){.argv = &argv, .env = &env, .cwd = dir, .quiet = true}, &status,
                       err) &&
           (status == 0 || error_set(err, "git %s failed with status %d", words[0], status));
}

#define GIT(dir, err, ...) run_git(dir, (const char *const[]){__VA_ARGS__, NULL}, err)

/* Not every server gives a commit by its hash. */
static bool fetch_commit(const char *dir, const char *url, const char *commit, struct error *err)
{
    return GIT(dir, err, "fetch", "--depth=1", "--", url, commit) ||
           GIT(dir, err, "fetch", "--", url, "+refs/*:refs/remotes/origin/*");
}

static bool check_out(const char *dir, const char *source, struct error *err)
{
    const char *commit = strrchr(source, '#'),
               *start = str_starts(source, "git+") ? source + strlen("git+") : source;
    if (!commit++ || strlen(commit) < 40 || commit[strspn(commit, "0123456789abcdef")])
        return error_set(err, "the lockfile names no commit for it");
    auto_free char *url = str_copy_n(start, (size_t)(commit - 1 - start));
    /* npm writes a GitHub repository's address with ssh, even where it used https. */
    const char *hosted = str_after(url, "ssh://git@github.com/");
    auto_free char *https = hosted ? str_format("https://github.com/%s", hosted) : NULL;
    auto_free char *submodules = path_join(dir, ".gitmodules");
    return dir_make_all(dir, 0700, err) && GIT(dir, err, "init", "--template=") &&
           ((https && fetch_commit(dir, https, commit, err)) || fetch_commit(dir, url, commit, err)) &&
           GIT(dir, err, "checkout", "--detach", commit) &&
           (!path_exists(submodules) || GIT(dir, err, "submodule", "update", "--init", "--recursive"));
}

/* Copies a regular file if it exists and has none of the texts in `barred`, which ends in NULL. */
static bool copy_unless_it_has(const char *from, const char *to, const char *name, const char *const *barred,
                               struct error *err)
{
    auto_free char *path = path_join(from, name);
    auto_free char *copy = path_join(to, name);
    auto_buffer struct buffer content = {0};
    struct stat status;
    if ((barred[0] ? lstat : stat)(path, &status) < 0 || !S_ISREG(status.st_mode))
        return true;
    if (!file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return false;
    for (; *barred; barred++)
        if (strstr(buffer_text(&content), *barred))
            return true;
    return file_replace(copy, buffer_text(&content), content.length, 0600, FILE_UNSYNCED, err);
}

/* The repository's dependencies as a package.json, without any that names a path on this machine. */
static json_t *dependencies_of(const char *source, struct error *err)
{
    auto_free char *path = path_join(source, "package.json");
    auto_json json_t *manifest = manifest_read_leniently(path, err);
    if (!manifest)
        return NULL;
    AUTO(tree_free_edges) struct tree_package repository = {.role = TREE_ROOT};
    manifest_add_edges(&repository, manifest);
    json_t *needs = json_pack("{s{}s{}}", "dependencies", "optionalDependencies");
    for (size_t i = 0; i < repository.edge_count; i++) {
        const struct tree_edge *edge = &repository.edges[i];
        const enum source_kind kind = spec_kind(edge->spec);
        if (edge->kind != TREE_EDGE_PEER_OPTIONAL && !spec_is_local(edge->spec) &&
            (kind == SOURCE_REGISTRY || kind == SOURCE_TARBALL || kind == SOURCE_GIT))
            json_object_set_new(json_object_get(needs, edge->kind == TREE_EDGE_OPTIONAL
                                                           ? "optionalDependencies"
                                                           : "dependencies"),
                                edge->name, json_from_bytes(edge->spec));
    }
    return needs;
}

/*
 * npm runs unconfined here, with the user's credentials, so it runs in a new directory and not in the
 * repository. It gets the project's .npmrc, and the repository's lockfile only if that names no path.
 */
static bool fetch_dependencies(const struct project *project, const char *dir, const char *source,
                               struct error *err)
{
    static const char *const paths[] = {"..", "\\", "\"link\"", "file:", "\"/", NULL};
    auto_json json_t *needs = dependencies_of(source, err);
    if (!needs)
        return false;
    auto_free char *modules = path_join(source, "node_modules");
    if (!json_object_size(json_object_get(needs, "dependencies")) &&
        !json_object_size(json_object_get(needs, "optionalDependencies")))
        return true;
    auto_project struct project clean = {.root = path_join(dir, "needs"), .manager = project->manager};
    auto_free char *manifest = path_join(clean.root, "package.json");
    auto_free char *fetched = path_join(clean.root, "node_modules");
    auto_strv struct strv none = {0}, flags = {0};
    strv_split(&flags, "--no-audit --no-fund --loglevel=silent --legacy-peer-deps", ' ');
    strv_addf(&flags, "--prefix=%s", clean.root);
    auto_buffer struct buffer log = {0};
    const struct process_relay unshown = {.take = process_keep, .context = &log};
    const struct fetch_request request = {.specs = &none, .flags = &flags, .output = &unshown};
    struct tree_options options = {.mode = TREE_ON_DISK};
    auto_tree struct tree tree = {0};
    return dir_make_all(clean.root, 0700, err) && json_write(manifest, needs, 0, FILE_UNSYNCED, err) &&
           copy_unless_it_has(project->root, clean.root, ".npmrc", (const char *const[]){NULL}, err) &&
           copy_unless_it_has(source, clean.root, "package-lock.json", paths, err) &&
           fetch_run(&clean, &request, &options.fetch_began, err) &&
           tree_read(&clean, &options, &tree, err) && local_specs_enforce(&tree, err) &&
           dir_remove(AT_FDCWD, modules, err) &&
           (rename(fetched, modules) == 0 || errno == ENOENT || error_errno(err, "move %s", fetched)) &&
           dir_remove(AT_FDCWD, clean.root, err);
}

bool prepare_add(struct prepare *prepare, const struct script_context *context,
                 const struct tree_package *package, struct call *call, struct error *err)
{
    if (!tempdir_make(&prepare->dir, context->user_dirs->temporary, "stockade-prepare.", err))
        return false;
    auto_free char *source = path_join(prepare->dir.path, "source");
    auto_free char *packed = path_join(prepare->dir.path, "packed");
    if (!check_out(source, package->identity.source, err))
        return error_wrap(err, "cannot fetch its repository to run `prepare`");
    if (!fetch_dependencies(context->project, prepare->dir.path, source, err))
        return error_wrap(err, "cannot fetch the dependencies that its `prepare` needs");
    if (!dir_make_all(packed, 0700, err))
        return false;
    jail_plan_add(&call->plan, JAIL_WRITE, prepare->dir.path);

    struct call_step *step = call_add_step(call, "prepare");
    const char *const argv[] = {"/bin/sh", "-c", prepare_script, "prepare", prepare->dir.path};
    for (size_t i = 0; i < COUNT_OF(argv); i++)
        strv_add(&step->argv, argv[i]);
    for (size_t i = 0; i < COUNT_OF(step_environment); i++)
        strv_add(&step->env, step_environment[i]);
    const struct call_step first = *step;
    memmove(call->steps + 1, call->steps, (call->step_count - 1) * sizeof first);
    call->steps[0] = first;
    return true;
}

void prepare_free(struct prepare *prepare)
{
    tempdir_free(&prepare->dir);
}
