#include "managers/git/needs.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/block/find.h"
#include "managers/local_specs.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/tree_read.h"
#include "managers/yarn/yarn.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"

#include <string.h>

enum {
    MOST_QUOTED_BYTES = 1024
};

/*
 * Words are separated by blanks, and "@" stands for the request's directory. Only npm's cache is safe from a
 * repository's lockfile and from its scripts' writes, so the others get one of their own.
 */
static const struct fetch_terms {
    const struct manager *manager;
    const char *flags, *env;
    const char *settings[3]; /* the project's files that hold there too */
} fetch_terms[] = {
    {&npm_manager,
     "--no-audit --no-fund --loglevel=error --include=dev --include=optional --no-dry-run --package-lock "
     "--install-strategy=hoisted",
     "",
     {".npmrc"}},
    {&pnpm_manager,
     "--no-frozen-lockfile --config.store-dir=@/cache --config.confirm-modules-purge=false",
     "NODE_ENV=development",
     {".npmrc"}},
    {&yarn1_manager,
     "--production=false --non-interactive --cache-folder=@/cache",
     "YARN_YARN_OFFLINE_MIRROR=false STOCKADE_YARN_COPY=@/tools/yarn1.cjs",
     {".npmrc"}},
    {&yarn4_manager,
     "",
     "STOCKADE_CACHE_IS_PRIVATE=1 YARN_GLOBAL_FOLDER=@/tools/global YARN_ENABLE_GLOBAL_CACHE=true "
     "YARN_COMPRESSION_LEVEL=0 "
     "YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_IMMUTABLE_CACHE=false",
     {NULL}},
};

/* The managers' records name registries, whose addresses may have a login. */
static const char *const records[] = {
    ".package-lock.json",
    ".modules.yaml",
    ".pnpm/lock.yaml",
    ".pnpm-workspace-state.json",
    ".pnpm-workspace-state-v1.json",
    ".yarn-integrity",
};

static void add_words(struct strv *list, const char *text, const char *root)
{
    auto_strv struct strv words = {0};
    strv_split(&words, text, ' ');
    strv_foreach (word, &words) {
        const char *at = strchrnul(word, '@');
        strv_addf(list, "%.*s%s%s", (int)(at - word), word, *at ? root : "", at + (*at != '\0'));
    }
}

static bool move(const char *from_dir, const char *from, const char *to_dir, const char *to,
                 struct error *err)
{
    auto_free char *old = path_join(from_dir, from), *new = path_join(to_dir, to);
    return !path_exists(old) ||
           (dir_remove(AT_FDCWD, new, err) && (rename(old, new) == 0 || error_errno(err, "move %s", old)));
}

static bool copy_settings(const char *from, const char *to, const char *const *names, struct error *err)
{
    for (; *names; names++) {
        auto_free char *path = path_join(from, *names), *copy = path_join(to, *names);
        auto_buffer struct buffer text = {0};
        if (file_read(AT_FDCWD, path, JSON_MOST_BYTES, &text, err)
                ? !file_replace(copy, buffer_text(&text), text.length, 0600, FILE_UNSYNCED, err)
                : err->code != ENOENT)
            return false;
    }
    return true;
}

static bool fetch(const struct git_needs_request *request, const struct manager *manager,
                  const char *more_flags, struct git_needs *needs, struct error *err)
{
    const struct fetch_terms *terms = fetch_terms;
    while (terms->manager != manager)
        terms++;
    struct project *project = &needs->project;
    project->start = str_copy(project->root);
    project->manager = manager;
    auto_strv struct strv none = {0}, flags = {0}, env = {0};
    add_words(&flags, terms->flags, request->dir);
    add_words(&flags, more_flags, request->dir);
    add_words(&env, terms->env, request->dir);
    if (manager == &npm_manager)
        strv_addf(&flags, "--prefix=%s", project->root);
    auto_buffer struct buffer log = {0};
    const struct process_relay unshown = {.take = process_keep, .context = &log};
    struct fetch_request fetch = {.specs = &none, .flags = &flags, .output = &unshown, .env = &env};
    struct tree_options options = {.mode = TREE_ON_DISK};
    const struct git_fetcher *fetcher = manager == &yarn4_manager ? request->fetcher : NULL;
    if (!copy_settings(request->project->root, project->root, terms->settings, err) ||
        !project_reload(project, err))
        return false;
    if (fetcher ? fetcher->run(fetcher->context, project, &fetch, &options.fetch_began, err)
                : fetch_run(project, &fetch, &options.fetch_began, err))
        return tree_read(project, &options, &needs->tree, err) && local_specs_enforce(&needs->tree, err);
    const struct error cause = *err;
    const size_t skipped = log.length > MOST_QUOTED_BYTES ? log.length - MOST_QUOTED_BYTES : 0;
    auto_strv struct strv lines = {0};
    strv_split(&lines, buffer_text(&log) + skipped, '\n');
    auto_free char *said = strv_join(&lines, " ");
    return error_of(err, cause.kind, cause.code, "%s. It said: %s", cause.text, said);
}

/* A manager copies a `file:` directory, and that may be the one with the project's settings. */
static bool remove_copied_settings(const struct tree *tree, struct error *err)
{
    tree_foreach (package, tree) {
        auto_free char *settings = str_format("%s/%s/.npmrc", tree->root, package->location);
        if (package->role == TREE_INSTALLED && !dir_remove(AT_FDCWD, settings, err))
            return false;
    }
    return true;
}

static bool move_modules(const struct git_layout *layout, const char *skeleton, const char *repository,
                         struct error *err)
{
    const char *location;
    const json_t *manifest;
    json_object_foreach (layout->manifests, location, manifest) {
        auto_free char *modules = tree_location_in(location, "node_modules");
        for (size_t i = 0; i < COUNT_OF(records); i++) {
            auto_free char *record = str_format("%s/%s/%s", skeleton, modules, records[i]);
            if (path_exists(record) && !dir_remove(AT_FDCWD, record, err))
                return false;
        }
        if (!move(skeleton, modules, repository, modules, err))
            return false;
    }
    return true;
}

/* Without a lockfile, Yarn 4 would look for a project above. */
static bool set_up_yarn4(const char *root, json_t *more, struct error *err)
{
    auto_free char *file = path_join(root, ".yarnrc.yml"), *lockfile = path_join(root, "yarn.lock");
    auto_json json_t *settings = json_read(file, 0, err);
    json_object_update(settings, more);
    return settings && json_write(file, settings, JSON_INDENT(2), FILE_UNSYNCED, err) &&
           (path_exists(lockfile) || file_replace(lockfile, "", 0, 0600, FILE_UNSYNCED, err));
}

/* A repository's devDependencies are in no lockfile of the project's. */
static bool check_blocks(const struct policy *policy, const struct git_needs *needs, struct error *err)
{
    auto_block_findings struct block_findings findings = {0};
    if (!policy || !restriction_has_blocks(policy))
        return true;
    if (!block_find_installed(&needs->project, policy, &needs->tree, (struct timespec){0}, &findings, err))
        return false;
    const struct block_hit *hit = findings.hits;
    return !hit || error_refuse(err, "%s@%s is blocked by %s, and its repository needs that to be prepared",
                                hit->name, hit->version ?: "*", hit->rule.policy->name);
}

/* The skeleton takes the repository's place for the fetch, since a manager writes absolute paths. */
bool git_needs_fetch(const struct git_needs_request *request, git_needs_visitor *visit, void *context,
                     struct error *err)
{
    const struct git_recipe *recipe = request->recipe;
    const char *dir = request->dir;
    auto_free char *skeleton = path_join(dir, "repository"), *aside = path_join(dir, "aside"),
                   *tools = path_join(dir, "tools"), *cache = path_join(dir, "cache");
    auto_git_needs struct git_needs needs = {.project.root = path_join(skeleton, request->layout->top)};
    const char *root = needs.project.root;
    const char *pinned = recipe->fetcher == request->project->manager
                             ? json_text(request->project->manifest, "packageManager")
                             : NULL;
    const bool is_yarn4 = recipe->fetcher == &yarn4_manager;
    if (!move(dir, "repository", dir, "aside", err) ||
        !git_skeleton_make(request->layout, recipe, aside, skeleton, pinned, err) ||
        (is_yarn4 && !set_up_yarn4(root, request->settings, err)) ||
        !fetch(request, recipe->fetcher, recipe->flags, &needs, err))
        return error_wrap(err, "cannot fetch the dependencies that its scripts need");
    if (!check_blocks(request->policy, &needs, err))
        return false;
    const bool kept = is_yarn4 ? move(root, "yarn.lock", tools, "yarn.lock", err)
                               : visit(context, &needs, err) && remove_copied_settings(&needs.tree, err) &&

                                     move_modules(request->layout, skeleton, aside, err);
    return kept && dir_remove(AT_FDCWD, cache, err) && move(dir, "aside", dir, "repository", err);
}

bool git_needs_fetch_yarn1(const struct git_needs_request *request, struct error *err)
{
    auto_git_needs struct git_needs needs = {.project.root = path_join(request->dir, "yarn1")};
    const char *root = needs.project.root, *command = yarn1_manager.command;
    auto_free char *file = path_join(root, "package.json"), *tools = path_join(request->dir, "tools"),
                   *program = str_format("node_modules/%s/lib/cli.js", command);
    auto_json json_t *manifest = json_pack("{s{ss}}", "dependencies", command, "^1.22.0");
    return (dir_make_all(root, 0700, err) && json_write(file, manifest, 0, FILE_UNSYNCED, err) &&
            fetch(request, &npm_manager, "", &needs, err) && move(root, program, tools, "yarn1.cjs", err) &&
            dir_remove(AT_FDCWD, root, err)) ||
           error_wrap(err, "cannot fetch Yarn 1, which its repository uses");
}

void git_needs_free(struct git_needs *needs)
{
    tree_free(&needs->tree);
    project_free(&needs->project);
}
