#include "managers/peek/scratch.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/formats/settings_text.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/known.h"
#include "os/dir.h"
#include "os/file.h"

#include <string.h>

enum use {
    USE_NONE,
    USE_REGISTRY, /* it says where packages come from */
    USE_ACCESS,
    USE_FILE, /* it names a file, which may be the project's */
};

static const struct {
    enum use use;
    const char *names;
} uses[] = {
    {USE_REGISTRY,
     " registry registries namedregistries scopes npmregistryserver npmscopes replaceregistryhost "},
    {USE_ACCESS,
     " auth authtoken username password email alwaysauth npmauthtoken npmauthident npmalwaysauth "
     "npmregistries proxy httpproxy httpsproxy noproxy networksettings unsafehttpwhitelist ca cert key "
     "strictssl enablestrictssl compressionlevel "},
    {USE_FILE, " cafile cafilepath httpscafilepath httpscertfilepath httpskeyfilepath yarnpath "},
};

static const char *const line_files[] = {".npmrc", ".yarnrc", "bunfig.toml"};
static const char *const yaml_files[] = {".yarnrc.yml", "pnpm-workspace.yaml"};

static enum use use_of(const char *key)
{
    if (str_starts(key, "//"))
        return USE_ACCESS;
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (settings_text_key_among(key[0] == '@' ? strchrnul(key, ':') : key, uses[i].names))
            return uses[i].use;
    return USE_NONE;
}

/* What is kept of a side's settings. */
struct kept {
    struct buffer registries; /* those of USE_REGISTRY, from all files */
    struct strv files;        /* the values of USE_FILE */
};

static void kept_free(struct kept *kept)
{
    buffer_free(&kept->registries);
    strv_free(&kept->files);
}

/* A table's heading stays, so that each line stays in its table. Bun has tables of registries. */
static char *filter_lines(const struct project *project, const char *name, struct kept *kept)
{
    auto_strv struct strv lines = {0};
    struct buffer text = {0};
    bool in_registries = false;
    settings_text_read_lines(project->root, name, &lines);
    strv_foreach (line, &lines) {
        const char *start = line + strspn(line, " \t\"'"), *end = start + strcspn(start, " \t\"'=");
        const char *value = end + strspn(end, " \t\"'=");
        auto_free char *key = str_copy_n(start, (size_t)(end - start));
        const bool heading = key[0] == '[';
        if (heading)
            in_registries = str_starts(key, "[install.scopes") || str_starts(key, "[install.registry");
        const enum use use = strchr("#;-", key[0]) ? USE_NONE
                             : in_registries       ? USE_REGISTRY
                                                   : use_of(str_after(key, "install.") ?: key);
        if (use != USE_NONE || heading)
            buffer_addf(&text, "%s\n", line);
        if (use == USE_REGISTRY)
            buffer_addf(&kept->registries, "%s\n", line);
        if (use == USE_FILE)
            strv_take(&kept->files, str_copy_n(value, strcspn(value, "\"'")));
    }
    return buffer_take(&text);
}

static char *filter_yaml(const struct project *project, const char *name, struct kept *kept)
{
    struct error broken;
    auto_json json_t *all = project ? yaml_read_settings(project->root, name, &broken) : NULL;
    auto_json json_t *settings = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (all, key, value) {
        const enum use use = use_of(key);
        auto_free char *text = use == USE_REGISTRY ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
        if (use != USE_NONE)
            json_object_set(settings, key, value);
        if (text)
            buffer_addf(&kept->registries, "%s %s\n", key, text);
        if (use == USE_FILE && json_is_string(value))
            strv_add(&kept->files, json_string_value(value));
    }
    return mem_check(json_dumps(settings, JSON_INDENT(2)));
}

/*
 * CI often writes a login into the project's .npmrc. One that is spelled out beside its host gives away
 * nothing of the user's, whoever wrote it.
 */
static void add_spelled_logins(const struct project *project, struct buffer *text)
{
    static const char *const ends[] = {":_authToken", ":_auth", ":username", ":_password"};
    auto_strv struct strv lines = {0};
    settings_text_read_lines(project->root, ".npmrc", &lines);
    strv_foreach (line, &lines) {
        auto_free char *key = str_copy_n(line, strcspn(line, " =#;"));
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            if (str_starts(key, "//") && str_ends(key, ends[i]) && !strpbrk(line, "$\\"))
                buffer_addf(text, "%s\n", line);
    }
}

bool peek_scratch_write(const char *dir, const char *name, const char *bytes, size_t length,
                        struct error *err)
{
    auto_free char *path = path_join(dir, name), *parent = path_parent(path);
    return dir_make_all(parent, 0700, err) && file_replace(path, bytes, length, 0600, FILE_UNSYNCED, err);
}

static bool write_settings(const struct peek_request *request, const char *dir, struct kept *kept,
                           struct error *err)
{
    const struct project *base = request->base.project;
    for (size_t i = 0; i < COUNT_OF(line_files); i++) {
        auto_free char *lines = base ? filter_lines(base, line_files[i], kept) : NULL;
        auto_buffer struct buffer text = {0};
        buffer_adds(&text, lines ?: "");
        if (str_equal(line_files[i], ".npmrc"))
            add_spelled_logins(request->work.project, &text);
        if (text.length && !peek_scratch_write(dir, line_files[i], text.data, text.length, err))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(yaml_files); i++) {
        auto_free char *text = filter_yaml(base, yaml_files[i], kept);
        if (!str_equal(text, "{}") && !peek_scratch_write(dir, yaml_files[i], text, strlen(text), err))
            return false;
    }
    return true;
}

bool peek_scratch_configure(const struct peek_request *request, const struct manager *manager,
                            const char *dir, json_t *manifest, struct error *err)
{
    AUTO(kept_free) struct kept kept = {0};
    const struct project *base = request->base.project;
    if (!write_settings(request, dir, &kept, err))
        return false;
    strv_foreach (file, &kept.files) {
        auto_buffer struct buffer content = {0};
        if (path_stays_inside(file) && peek_read_file(request, &request->base, file, &content) &&
            !peek_scratch_write(dir, file, buffer_text(&content), content.length, err))
            return false;
    }
    if (base && base->manager == manager)
        json_object_set(manifest, "packageManager", json_object_get(base->manifest, "packageManager"));
    return true;
}

static void note_registries(const struct project *project, struct kept *kept)
{
    for (size_t i = 0; project && i < COUNT_OF(line_files); i++)
        free(filter_lines(project, line_files[i], kept));
    for (size_t i = 0; i < COUNT_OF(yaml_files); i++)
        free(filter_yaml(project, yaml_files[i], kept));
}

bool peek_same_registries(const struct peek_request *request)
{
    AUTO(kept_free) struct kept work = {0}, base = {0};
    note_registries(request->work.project, &work);
    note_registries(request->base.project, &base);
    return str_equal(buffer_text(&work.registries), buffer_text(&base.registries));
}

/* Beside the cache it is on the home's file system, where pnpm would use its usual store. */
bool peek_scratch_make(const struct peek_request *request, struct tempdir *dir, struct error *err)
{
    auto_free char *cache = peek_cache_dir(request);
    if (cache && dir_make_all(cache, 0700, err) && tempdir_make(dir, cache, "fetch.", err))
        return true;
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!user_dirs_find(&user_dirs, err))
        return false;
    if (peek_is_in_working_tree(request, user_dirs.temporary))
        return error_set(err, "TMPDIR lies in the repository, whose settings would then hold for a fetch");
    return tempdir_make(dir, user_dirs.temporary, USER_DIRS_WORK_PREFIX "peek.", err);
}
