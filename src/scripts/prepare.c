#include "scripts/prepare.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/approvals/apply.h"
#include "managers/git/checkout.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/program.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "scripts/script_call.h"
#include "scripts/script_env.h"
#include "tree/manifest.h"
#include "tree/order.h"

#include <ctype.h>
#include <string.h>

#define ARCHIVE "package.tgz"

enum {
    /* Of repositories that depend on repositories. As under npm, a cycle ends in one that is not prepared. */
    MOST_DEPTH = 4,
    MOST_SETTINGS_BYTES = 1 << 20,
};

static const char packer_program[] =
#include "prepare.inc"
    ;

/* These get a directory, what goes first in PATH, and a command. A tool that fails may not be needed. */
static const char required[] = "cd \"$1\" && PATH=$2:$PATH exec /bin/sh -c \"$3\"";
static const char dispensable[] = "cd \"$1\" && PATH=$2:$PATH /bin/sh -c \"$3\" || echo \"$0 failed in $1\"";

/* Where a script calls its manager, that is to use the tree as it is, and to fetch no other version of
 * itself. */
static const char *const pnpm_environment[] = {
    "npm_config_manage_package_manager_versions=false",
    "npm_config_package_manager_strict=false",
    "npm_config_verify_deps_before_run=false",
    "pnpm_config_verify_deps_before_run=false",
    "pnpm_config_pm_on_fail=ignore",
};

/* One repository, on its way to being packed. */
struct workshop {
    struct prepare *prepare;
    const struct script_context *context;
    const struct project *project; /* that depends on it */
    int depth;
    char *dir, *repository, *tools;
    struct git_layout layout;
    const struct git_recipe *recipe;
    struct buffer prelude; /* shell commands that come before each step's */
};

static void workshop_free(struct workshop *workshop)
{
    free(workshop->dir);
    free(workshop->repository);
    free(workshop->tools);
    git_layout_free(&workshop->layout);
    buffer_free(&workshop->prelude);
}

static bool workshop_open(struct workshop *workshop, struct error *err)
{
    struct tempdir *top = &workshop->prepare->dir;
    if (!workshop->context->toolchain.node)
        return error_set(err, "there is no Node in PATH to pack it with");
    if (!top->path &&
        !tempdir_make(top, workshop->context->user_dirs->temporary, USER_DIRS_WORK_PREFIX "prepare.", err))
        return false;
    workshop->dir = dir_make_temporary(top->path, "", err);
    if (!workshop->dir)
        return false;
    workshop->repository = path_join(workshop->dir, "repository");
    workshop->tools = path_join(workshop->dir, "tools");
    auto_free char *program = path_join(workshop->tools, "prepare.cjs");
    return dir_make_all(workshop->tools, 0700, err) &&
           file_replace(program, packer_program, strlen(packer_program), 0600, FILE_UNSYNCED, err);
}

static json_t *package_manifest(const struct workshop *workshop)
{
    return json_object_get(workshop->layout.manifests, workshop->layout.package);
}

/* `command` runs in `dir`, with the bins of each node_modules on the way there. */
static struct call_step *add_step(const struct workshop *workshop, const char *name, const char *how,
                                  const char *dir, const char *command)
{
    auto_buffer struct buffer bins = {0};
    for (auto_free char *above = str_copy(dir); path_below(above, workshop->repository);
         *strrchr(above, '/') = '\0')
        buffer_addf(&bins, "%s/node_modules/.bin:", above);
    buffer_adds(&bins, workshop->tools);
    struct call_step *step = call_add_step(&workshop->prepare->work, name);
    auto_free char *whole = str_format("%s%s", buffer_text(&workshop->prelude), how);
    const char *const argv[] = {"/bin/sh", "-c", whole, name, dir, buffer_text(&bins), command};
    for (size_t i = 0; i < COUNT_OF(argv); i++)
        strv_add(&step->argv, argv[i]);
    for (size_t i = 0; workshop->recipe->manager == &pnpm_manager && i < COUNT_OF(pnpm_environment); i++)
        strv_add(&step->env, pnpm_environment[i]);
    return step;
}

static void add_script(const struct workshop *workshop, const char *how, const char *dir,
                       const json_t *manifest, const char *event, const char *command)
{
    if (!command)
        return;
    struct call_step *step = add_step(workshop, event, how, dir, command);
    script_env_event(workshop->context, event, command, &step->env);
    strv_addf(&step->env, "npm_package_json=%s/package.json", dir);
    strv_addf(&step->env, "npm_package_name=%s", json_text(manifest, "name") ?: "");
    strv_addf(&step->env, "npm_package_version=%s", json_text(manifest, "version") ?: "");
    strv_addf(&step->env, "INIT_CWD=%s/%s", workshop->repository, workshop->layout.top);
    path_clean(strchr(step->env.items[step->env.count - 1], '=') + 1);
}

/* For the package.json at a location in the repository. `events` are as in struct git_events. */
static void add_events(const struct workshop *workshop, const char *location, const char *events)
{
    const json_t *manifest = json_object_get(workshop->layout.manifests, location);
    auto_free char *dir = path_join(workshop->repository, location), *gyp = path_join(dir, "binding.gyp"),
                   *aside = str_format("%s/aside/%s/binding.gyp", workshop->dir, location);
    auto_strv struct strv words = {0}, names = {0};
    strv_split(&words, events, ' ');
    strv_foreach (word, &words) {
        if (word[0] != '+') {
            strv_add(&names, word);
        } else if (manifest_script(manifest, word + 1)) {
            strv_addf(&names, "pre%s", word + 1);
            strv_add(&names, word + 1);
            strv_addf(&names, "post%s", word + 1);
        }
    }
    const bool compiles = workshop->recipe->install->gyp && (path_exists(gyp) || path_exists(aside)) &&
                          !manifest_script(manifest, "preinstall") &&
                          !json_is_false(json_object_get(manifest, "gypfile"));
    strv_foreach (name, &names)
        add_script(workshop, required, dir, manifest, name,
                   manifest_script(manifest, name)
                       ?: (compiles && str_equal(name, "install") ? "node-gyp rebuild" : NULL));
}

/* Runs a function of prepare.cjs on the directory at a location in the repository. */
static void add_helper(const struct workshop *workshop, const char *function, const char *location,
                       const char *target)
{
    const struct toolchain *toolchain = &workshop->context->toolchain;
    auto_free char *dir = path_join(workshop->repository, location);
    struct call_step *step = add_step(workshop, "pack", required, dir, "exec \"$NODE\" \"$STOCKADE_PACKER\"");
    strv_addf(&step->env, "NODE=%s", toolchain->node);
    strv_addf(&step->env, "STOCKADE_PACKER=%s/prepare.cjs", workshop->tools);
    auto_free char *top = path_join(workshop->repository, workshop->layout.top);
    auto_json json_t *task = json_pack("{ss so so so}", "name", function, "target", json_from_bytes(target),
                                       "top", json_from_bytes(top), "npm", json_from_bytes(toolchain->npm));
    auto_free char *text = json_dumps(task, JSON_COMPACT);
    strv_addf(&step->env, "STOCKADE_TASK=%s", text);
}

static bool add_installed(struct workshop workshop, const struct tree *tree,
                          const struct tree_package *package, struct error *err);

static bool add_dependency(const struct workshop *workshop, const struct git_needs *needs,
                           const struct tree_package *package, struct error *err)
{
    auto_free char *dir = tree_path(&needs->tree, package);
    /* The manager has copied a directory of the skeleton. */
    if (package->identity.kind == SOURCE_FILE && package->identity.source &&
        git_layout_manifest(&workshop->layout, package->identity.source)) {
        auto_free char *location = tree_location_in(workshop->layout.top, package->identity.source);
        add_helper(workshop, "copy", location, dir);
    }
    /* The project's list holds for all that runs on its behalf. */
    auto_free char *refusal = NULL;
    if ((package->has_scripts || package->needs_prepare) &&
        !approvals_rule(workshop->context->project, &needs->tree, package, &refusal, err))
        return false;
    if (refusal) {
        auto_free char *label = identity_label(&package->identity);
        strv_addf(&workshop->prepare->notices, "Its repository's dependency %s is not built: %s.", label,
                  refusal);
        return true;
    }
    const struct workshop inner = {workshop->prepare, workshop->context, &needs->project,
                                   .depth = workshop->depth + 1};
    if (package->needs_prepare && inner.depth < MOST_DEPTH &&
        !add_installed(inner, &needs->tree, package, err))
        return error_wrap(err, "%s", package->identity.name);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        add_script(workshop, dispensable, dir, package->manifest, tree_event_name(event),
                   package->scripts[event]);
    return true;
}

/* The scripts of `npm install`, or of another manager's, in the repository. `needs` may be NULL. */
static bool add_install(void *context, const struct git_needs *needs, struct error *err)
{
    const struct workshop *workshop = context;
    const struct git_layout *layout = &workshop->layout;
    const struct git_events *events = workshop->recipe->install;
    const bool by_npm = workshop->recipe->fetcher == &npm_manager && !events->first[0];
    /* Started in a workspace, npm runs that one's scripts alone. Yarn 4 starts it at the root. */
    const bool alone =
        by_npm && workshop->recipe->packer != GIT_PACK_WITH_NPM && !str_equal(layout->package, layout->top);
    const bool early = by_npm && needs && manifest_script(git_layout_manifest(layout, ""), "preinstall") &&
                       manager_is_at_least(&needs->project, "12.0.0");
    if (!alone)
        add_events(workshop, layout->top, early ? "preinstall" : events->first);
    auto_order struct order *order = needs ? order_new(&needs->tree) : NULL;
    for (const struct tree_package *package; order && (package = order_next(order));
         order_done(order, package)) {
        auto_free char *location = tree_location_in(layout->top, package->location);
        if (package->role == TREE_INSTALLED && !add_dependency(workshop, needs, package, err))
            return false;
        if ((package->role == TREE_WORKSPACE && (!alone || str_equal(location, layout->package))) ||
            (package->role == TREE_LINKED && by_npm))
            add_events(workshop, location, events->member);
    }
    if (!alone)
        add_events(workshop, layout->top, early ? strchr(events->root, ' ') : events->root);
    return true;
}

static bool has_dependencies(const struct git_layout *layout)
{
    const char *field;
    const json_t *value;
    json_t *manifest = git_layout_manifest(layout, "");
    json_object_foreach (manifest, field, value)
        if (strcasestr(field, "dependencies") && json_object_size(value))
            return true;
    return layout->members.count > 0;
}

static bool scripts_mention(const struct git_layout *layout, const char *text)
{
    const char *location;
    const json_t *manifest;
    json_object_foreach (layout->manifests, location, manifest) {
        auto_free char *scripts = json_dumps(json_object_get(manifest, "scripts"), 0);
        if (scripts && strstr(scripts, text))
            return true;
    }
    return false;
}

/* The repository's scripts call it by that name. */
static bool add_yarn1_command(const struct workshop *workshop, struct error *err)
{
    static const char text[] =
        "#!/bin/sh\nYARN_IGNORE_PATH=1 SKIP_YARN_COREPACK_CHECK=1 "
        "YARN_PREFIX=$TMPDIR/yarn YARN_GLOBAL_FOLDER=$TMPDIR/yarn YARN_CACHE_FOLDER=$TMPDIR/yarn "
        "exec node \"${0%/*}/yarn1.cjs\" \"$@\"\n";
    auto_free char *program = path_join(workshop->tools, "yarn1.cjs"),
                   *command = path_join(workshop->tools, "yarn");
    return !path_exists(program) || file_replace(command, text, strlen(text), 0700, FILE_UNSYNCED, err);
}

/* Yarn does not start if its settings name a variable that is unset, as the user's token is in the jail. */
static bool define_variables(struct workshop *workshop, const char *file, struct error *err)
{
    auto_free char *path = str_format("%s/%s/%s", workshop->repository, workshop->layout.top, file);
    auto_buffer struct buffer text = {0};
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return true;
    if (!file_read(AT_FDCWD, path, MOST_SETTINGS_BYTES, &text, err))
        return false;
    for (const char *name = buffer_text(&text); (name = strstr(name, "${"));) {
        name += strlen("${");
        const int length =
            (int)strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
        if (length && name[length] == '}' && !isdigit((unsigned char)name[0]))
            buffer_addf(&workshop->prelude, "export %.*s=\"${%.*s-}\"; ", length, name, length, name);
    }
    return true;
}

/* Yarn 4 installs only for a script of packing. Yarn 1's fetch is also how its program gets to the jail. */
static bool is_fetch_needed(const struct workshop *workshop)
{
    const json_t *manifest = package_manifest(workshop);
    const enum git_packer packer = workshop->recipe->packer;
    if (packer == GIT_PACK_WITH_YARN4 && !manifest_script(manifest, "prepack") &&
        !manifest_script(manifest, "postpack"))
        return false;
    return packer == GIT_PACK_AS_YARN1 || has_dependencies(&workshop->layout);
}

/* With the repository in place and its layout read, adds all its steps. What is packed goes to `target`. */
static bool add_repository(struct workshop *workshop, struct git_needs_request request, const char *target,
                           struct error *err)
{
    const struct git_layout *layout = &workshop->layout;
    auto_free char *top =
        path_join(workshop->repository, workshop->project->manager == &pnpm_manager ? "" : layout->top);
    const struct git_recipe *recipe = workshop->recipe =
        git_recipe_find(workshop->project->manager, top, git_layout_manifest(layout, ""));
    if (!recipe)
        return error_set(err, "its repository uses pnpm, with which Yarn cannot pack");
    if (!define_variables(workshop, ".npmrc", err) || !define_variables(workshop, ".yarnrc.yml", err))
        return false;
    request.project = workshop->project;
    request.recipe = recipe;
    request.layout = layout;
    request.policy = workshop->context->policy;
    request.dir = workshop->dir;
    const bool lacks_yarn1 = recipe->fetcher == &npm_manager && str_equal(recipe->lockfile, "yarn.lock") &&
                             (recipe->packer == GIT_PACK_WITH_YARN1 || scripts_mention(layout, "yarn"));
    if ((lacks_yarn1 && !git_needs_fetch_yarn1(&request, err)) ||
        !(is_fetch_needed(workshop) ? git_needs_fetch(&request, add_install, workshop, err)
                                    : !recipe->install || add_install(workshop, NULL, err)))
        return false;
    if (recipe->then[0])
        add_events(workshop, layout->package, recipe->then);
    add_helper(workshop, git_packer_name(recipe->packer), layout->package, target);
    return add_yarn1_command(workshop, err);
}

static bool add_installed(struct workshop workshop, const struct tree *tree,
                          const struct tree_package *package, struct error *err)
{
    AUTO(workshop_free) struct workshop own = workshop;
    auto_free char *path = NULL, *target = tree_path(tree, package);
    if (!workshop_open(&own, err))
        return false;
    if (!git_checkout(own.project, package, own.repository, &path, err))
        return error_wrap(err, "cannot prepare it from its repository");
    return git_layout_read(&own.layout, own.repository, path, NULL, err) &&
           add_repository(&own, (struct git_needs_request){0}, target, err);
}

/* Puts copies of the steps before the call's own. */
static void add_work(const struct prepare *prepare, struct call *call)
{
    const size_t own = call->step_count;
    for (size_t i = 0; i < prepare->work.step_count; i++) {
        const struct call_step *from = &prepare->work.steps[i];
        struct call_step *added = call_add_step(call, from->name);
        strv_add_all(&added->argv, &from->argv);
        strv_add_all(&added->env, &from->env);
        const struct call_step step = *added;
        memmove(call->steps + i + 1, call->steps + i, own * sizeof step);
        call->steps[i] = step;
    }
    jail_plan_add(&call->plan, JAIL_WRITE, prepare->dir.path);
}

static void add_in_place(const struct script_context *context, const char *events,
                         const struct tree_package *package, struct call *call)
{
    auto_strv struct strv names = {0};
    strv_split(&names, events, ' ');
    strv_foreach (name, &names)
        script_call_add_step(context, name, manifest_script(package->manifest, name), call);
}

bool prepare_add(struct prepare *prepare, const struct script_context *context,
                 const struct tree_package *package, struct call *call, struct error *err)
{
    const char *events = git_recipe_in_place(context->project->manager);
    if (events)
        add_in_place(context, events, package, call);
    else if (add_installed((struct workshop){prepare, context, .project = context->project}, context->tree,
                           package, err))
        add_work(prepare, call);
    else
        return false;
    return true;
}

bool prepare_open_pack(struct prepare *prepare, const struct script_context *context,
                       const struct yarn_pack *pack, const struct git_fetcher *fetcher, struct error *err)
{
    AUTO(workshop_free) struct workshop workshop = {prepare, context, .project = context->project};
    if (!workshop_open(&workshop, err))
        return false;
    auto_free char *archive = path_join(prepare->dir.path, ARCHIVE),
                   *yarn = path_join(workshop.tools, "yarn4.cjs");
    const struct git_needs_request request = {.settings = pack->settings, .fetcher = fetcher};
    return yarn_pack_take(pack, workshop.repository, yarn, err) &&
           git_checkout_scrub(workshop.repository, err) &&
           git_layout_read(&workshop.layout, workshop.repository, pack->path, pack->workspace, err) &&
           add_repository(&workshop, request, archive, err);
}

void prepare_add_pack(const struct prepare *prepare, struct call *call)
{
    struct stage_request *stage = &call->stage;
    for (size_t i = stage->path_count; i-- > 0;) {
        if (path_below(stage->paths[i].path, call->cwd)) {
            free(stage->paths[i].path);
            stage->paths[i] = stage->paths[--stage->path_count];
        }
    }
    /* These would be those of an earlier release that is installed. */
    AUTO(call_free) struct call dropped = {.steps = TAKE(call->steps), .step_count = call->step_count};
    call->step_count = 0;
    free(call->cwd);
    call->cwd = str_copy(prepare->dir.path);
    add_work(prepare, call);
}

bool prepare_deliver_pack(const struct prepare *prepare, const struct yarn_pack *pack, struct error *err)
{
    auto_fd int archive = path_open_beneath(prepare->dir.fd, ARCHIVE, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (archive < 0 || fstat(archive, &status) < 0 || !S_ISREG(status.st_mode))
        return error_refuse(err, "its scripts left no archive, or a link in its place");
    return yarn_pack_deliver(pack, archive, err);
}

void prepare_free(struct prepare *prepare)
{
    tempdir_free(&prepare->dir);
    call_free(&prepare->work);
    strv_free(&prepare->notices);
}
