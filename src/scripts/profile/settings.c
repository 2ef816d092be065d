#include "scripts/profile/settings.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/walk.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/git_merge.h"
#include "scripts/git_copies.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_BYTES = 128 << 10
};

/* A stat sees the real file, and some readers take a shorter one for a failure. The caller frees. */
static char *pad(const char *path, const char *text)
{
    struct stat status;
    auto_buffer struct buffer padded = {0};
    buffer_add(&padded, text, strlen(text));
    const off_t size = stat(path, &status) == 0 && status.st_size <= MOST_BYTES ? status.st_size : 0;
    while ((off_t)padded.length < size)
        buffer_add(&padded, "\n", 1);
    return str_copy(buffer_text(&padded));
}

static void hide_configs_of_others(struct profile_scene *scene)
{
    strv_foreach (other, &scene->others) {
        auto_free char *git = path_join(other, ".git"), *config = path_join(git, "config");
        auto_buffer struct buffer text = {0};
        auto_filtered struct filtered filtered = {0};
        struct error unreadable; /* to a script too */
        if (str_equal(git, scene->git) || !file_read(AT_FDCWD, config, MOST_BYTES, &text, &unreadable))
            continue;
        git_filter(buffer_text(&text), &filtered);
        if (filtered.withholds)
            carve_out_path(&scene->carver, SENSITIVE_SECRET, config);
    }
}

/* A manager stops at a setting whose variable is unset, or sends the variable's name as a token. */
static void blank_references(const char *text, const struct strv *withheld, struct strv *env)
{
    for (const char *at = text; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        auto_free char *name = str_copy_n(at, length);
        if (strv_has(withheld, name))
            strv_setenv(env, name, "");
    }
}

/* git runs the hooks of the first, and copies those of the second into each new repository. */
static void keep_hooks(struct profile_scene *scene, const char *text)
{
    static const char *const keys[] = {"core.hookspath", "init.templatedir"};
    auto_git_config struct git_config config = {0};
    struct error another_format;
    git_config_parse("", text, strlen(text), &config, &another_format);
    for (const struct git_item *item = config.items; item < config.items + config.count; item++) {
        auto_free char *name = item->key && item->value ? git_config_name(&config, item) : NULL;
        if (!name || !str_among(name, keys, COUNT_OF(keys)))
            continue;
        auto_free char *dir = path_join(scene->user_dirs->home, str_after(item->value, "~/") ?: item->value);
        path_clean(dir);
        if (strchr("/~", item->value[0]) && !path_below(dir, scene->top) && !path_below(scene->top, dir) &&
            !(scene->git && path_below(dir, scene->git)))
            carve_out(&scene->carver, SENSITIVE_CODE, dir, "");
    }
}

bool profile_settings_find(struct profile_scene *scene, const struct strv *withheld,
                           struct settings_files *files, struct error *err)
{
    struct jail_plan *plan = &scene->call->plan;
    const struct settings_search search = {scene->project, scene->call->cwd, &scene->inner, scene->user_dirs,
                                           &scene->call->env};
    if (!settings_files_find(&search, files, err))
        return false;
    hide_configs_of_others(scene);
    strv_foreach (path, &files->hidden)
        carve_out_path(&scene->carver, SENSITIVE_SECRET, path);
    for (struct settings_file *file = files->items; file < files->items + files->count; file++) {
        /* git would stop at an include that it cannot read. */
        if (file->foreign && !carve_leaves_readable(plan, file->path))
            file->text[0] = '\0';
        blank_references(file->text, withheld, &scene->call->env);
        keep_hooks(scene, file->text);
        const bool is_writable = carve_leaves_writable(plan, file->path);
        file->editable = file->editable && is_writable && scene->git && path_below(file->path, scene->git);
        if (file->editable && walk_is_excluded(&scene->carver.readable, file->path))
            continue;
        if (file->withholds)
            carve_out_path(&scene->carver, SENSITIVE_SECRET, file->path);
        else if (is_writable && !path_below(file->path, scene->top) && !file->editable)
            carve_out_path(&scene->carver, SENSITIVE_CODE, file->path);
        /* A build may have copied it to a directory that the next one starts by removing. */
        if (file->withholds && is_writable && !file->editable && path_below(file->path, scene->top))
            strv_add(&plan->removable, file->path);
    }
    return true;
}

/*
 * A manager that is no Node program finds a copy only by npm's variable for the user's file. So that copy has
 * the project's settings too, after the user's.
 */
static void name_npmrc(const struct profile_scene *scene, const struct settings_files *files)
{
    static const char *const variables[] = {"npm_config_userconfig", "NPM_CONFIG_USERCONFIG"};
    struct call *call = scene->call;
    const char *moved = strv_getenv(&call->env, variables[0]) ?: strv_getenv(&call->env, variables[1]);
    auto_free char *users = moved ? path_join(call->cwd, moved) : path_join(scene->user_dirs->home, ".npmrc");
    auto_free char *projects = path_join(scene->project->root, ".npmrc");
    const struct settings_file *user = settings_files_at(files, users),
                               *project = settings_files_at(files, projects);
    if (project && carve_leaves_readable(&call->plan, project->path))
        project = NULL;
    if (!project && (!user || carve_leaves_readable(&call->plan, user->path)))
        return;
    auto_free char *text = str_format("%s\n%s", user ? user->text : "", project ? project->text : "");
    strv_setenv(&call->copies, "npmrc", text);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        strv_setenv(&call->copy_variables, variables[i], "npmrc");
}

void profile_settings_show(struct profile_scene *scene, struct settings_files *files, struct strv *filtered)
{
    struct call *call = scene->call;
    auto_free bool *copied = mem_alloc(files->count + 1, sizeof *copied);
    if (!scene->has_substitutes) {
        git_copies_offer(scene->project, scene->user_dirs->home, files, copied, call);
        name_npmrc(scene, files);
    }
    for (const struct settings_file *file = files->items; file < files->items + files->count; file++) {
        if (carve_leaves_readable(&call->plan, file->path) &&
            !(file->editable && copied[file - files->items]))
            continue;
        if (file->withholds && !file->foreign)
            strv_add(filtered, file->path);
        auto_free char *text = pad(file->path, file->text);
        if (file->editable)
            *MEM_APPEND(call->shadows, call->shadow_count) =
                (struct call_shadow){str_copy(file->path), TAKE(text), git_merge_file};
        else
            jail_plan_substitute(&call->plan, file->path, text);
    }
    /* It reads this before each request, and needs nothing from it. */
    auto_free char *netrc = path_join(scene->user_dirs->home, ".netrc");
    if (path_exists(netrc) && !carve_leaves_readable(&call->plan, netrc))
        jail_plan_substitute_for(&call->plan, "git-remote-http", netrc, "");
}
