#include "managers/mismatch/caches.h"

#include "base/base64.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/settings.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/platform.h"

#include <string.h>

#define PUBLIC_REGISTRY "https://registry.npmjs.org/"
#define SHORT_KIND "application/vnd.npm.install-v1+json"

enum {
    MOST_INDEX_BYTES = 1 << 20
};

/* The directory that a setting names; else `usual`, which may be relative to the home. */
static char *directory_of(const struct project *project, const char *setting, const char *usual)
{
    const char *set = json_string_value(manager_setting(project, setting));
    const char *in_home = set ? str_after(set, "~/") : usual;
    return in_home ? path_join(getenv("HOME") ?: "/", in_home) : path_join(project->root, set);
}

/* Adds the paths of the names in a directory that start with `start`. */
static void list_below(const char *dir, const char *start, struct strv *paths)
{
    auto_strv struct strv names = {0};
    struct error absent;
    dir_list(AT_FDCWD, dir, &names, &absent);
    strv_foreach (name, &names)
        if (str_starts(name, start))
            strv_take(paths, path_join(dir, name));
}

static void npm_dirs(const struct project *project, struct strv *dirs)
{
    auto_free char *cache = directory_of(project, "cache", ".npm");
    strv_take(dirs, path_join(cache, "_cacache"));
}

/* A line of npm's index is a hash, a tab, and an object whose "integrity" names the content. */
static void add_content(const char *dir, const char *line, struct strv *files)
{
    auto_json json_t *entry = json_loads(strchrnul(line, '\t'), 0, NULL);
    const char *digest = str_after(json_text(entry, "integrity") ?: "", "sha512-");
    auto_buffer struct buffer bytes = {0}, path = {0};
    if (!digest || strstr(line, SHORT_KIND) || !base64_decode(digest, strlen(digest), &bytes))
        return;
    buffer_addf(&path, "%s/content-v2/sha512", dir);
    for (size_t i = 0; i < bytes.length; i++)
        buffer_addf(&path, "%s%02x", i < 3 ? "/" : "", (unsigned char)bytes.data[i]);
    strv_add_once(files, buffer_text(&path));
}

/* The newest answer comes first. */
static void add_answers(const char *dir, const char *registry, const char *name, struct strv *files)
{
    const size_t scope = strcspn(name, "/");
    auto_free char *key = str_format("make-fetch-happen:request-cache:%s%s%.*s%s%s", registry,
                                     str_ends(registry, "/") ? "" : "/", (int)scope, name,
                                     name[scope] ? "%2f" : "", name + scope + (name[scope] != '\0'));
    const struct hash hash = hash_text(key);
    auto_free char *index = str_format("%s/index-v5/%.2s/%.2s/%s", dir, hash.hex, hash.hex + 2, hash.hex + 4);
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    struct error absent;
    if (file_read(AT_FDCWD, index, MOST_INDEX_BYTES, &text, &absent))
        strv_split(&lines, buffer_text(&text), '\n');
    for (size_t i = lines.count; i--;)
        add_content(dir, lines.items[i], files);
}

/* The registry is the one in the package's address, or the one that npm puts in its place. */
static void npm_files(const struct project *project, const char *dir, const struct identity *identity,
                      struct strv *files)
{
    auto_free char *part = str_format("/%s/-/", identity->name);
    const char *end = identity->source ? strstr(identity->source, part) : NULL;
    auto_free char *locked = end ? str_copy_n(identity->source, (size_t)(end - identity->source)) : NULL;
    if (locked)
        add_answers(dir, locked, identity->name, files);
    add_answers(dir, json_string_value(manager_setting(project, "registry")) ?: PUBLIC_REGISTRY,
                identity->name, files);
}

/* CACHE/metadata-KIND/REGISTRY, and from pnpm 11 on CACHE/vN/metadata-KIND/REGISTRY. */
static void pnpm_dirs(const struct project *project, struct strv *dirs)
{
    auto_free char *usual = path_join(getenv("XDG_CACHE_HOME") ?: this_platform.cache, "pnpm");
    auto_free char *cache = directory_of(project, "cache-dir", usual);
    auto_strv struct strv tops = {0}, kinds = {0};
    list_below(cache, "v", &tops);
    strv_add(&tops, cache);
    strv_foreach (top, &tops)
        list_below(top, "metadata", &kinds);
    strv_foreach (kind, &kinds)
        list_below(kind, "", dirs);
}

/* A name with capitals has its hash after it. */
static void pnpm_files(const struct project *project, const char *dir, const struct identity *identity,
                       struct strv *files)
{
    (void)project;
    const bool hashed = strpbrk(identity->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    auto_free char *file = str_format("%s/%s%s%s", dir, identity->name, hashed ? "_" : "",
                                      hashed ? hash_text(identity->name).hex : "");
    strv_addf(files, "%s.jsonl", file);
    strv_addf(files, "%s.json", file);
}

/* GLOBAL/metadata/npm/FORMAT/REGISTRY. */
static void yarn4_dirs(const struct project *project, struct strv *dirs)
{
    const char *data = getenv("XDG_DATA_HOME");
    auto_free char *usual = data ? path_join(data, "yarn/berry") : str_copy(".yarn/berry");
    auto_free char *global = directory_of(project, "global-folder", usual);
    auto_free char *top = path_join(global, "metadata/npm");
    auto_strv struct strv formats = {0};
    list_below(top, "", &formats);
    strv_foreach (format, &formats)
        list_below(format, "", dirs);
}

/* "@SCOPE-NAME", which later releases follow with the length of the scope. */
static void yarn4_files(const struct project *project, const char *dir, const struct identity *identity,
                        struct strv *files)
{
    (void)project;
    auto_free char *slug = str_copy(identity->name);
    char *slash = strchr(slug, '/');
    if (slash) {
        *slash = '-';
        strv_addf(files, "%s/%s-%td.json", dir, slug, slash - slug - 1);
    }
    strv_addf(files, "%s/%s.json", dir, slug);
}

const struct manifest_cache npm_manifest_cache = {
    .list_dirs = npm_dirs, .list_files = npm_files, .is_whole = true};
const struct manifest_cache pnpm_manifest_cache = {.list_dirs = pnpm_dirs, .list_files = pnpm_files};
const struct manifest_cache yarn4_manifest_cache = {
    .list_dirs = yarn4_dirs, .list_files = yarn4_files, .is_whole = true, .drops_flag = true};
