#include "managers/peek/answer.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/git/command.h"
#include "os/file.h"
#include "tree/manifest.h"

#include <string.h>

enum {
    MOST_BYTES = 64 << 20
};

const struct identity *peek_release_of(const struct peek_request *request, const struct peek *peek)
{
    const struct identity *identity = &peek->package->identity;
    if (!strstr(peek->package->lock_key ?: "", "@patch:"))
        return identity;
    tree_foreach (package, peek_side_of(request, peek)->locked)
        if (package->lock_key && !strstr(package->lock_key, "@patch:") &&
            str_equal(package->identity.name, identity->name) &&
            str_equal(package->identity.version, identity->version) &&
            str_equal(package->identity.source, identity->source))
            return &package->identity;
    return identity;
}

bool peek_read_file(const struct peek_request *request, const struct peek_side *side, const char *path,
                    struct buffer *content)
{
    struct error unreadable;
    auto_free char *file = path_join(side->project->root, path);
    const bool of_base = side == &request->base;
    /* The base's node_modules may be a link to the working tree's. */
    if (!(of_base && strstr(path, "node_modules/")) &&
        file_read(AT_FDCWD, file, MOST_BYTES, content, &unreadable))
        return true;
    if (!of_base || !request->commit)
        return false;
    auto_free char *object = str_format("%s:./%s", request->commit, path);
    return git_command_ask(request->work.project->root,
                           (const char *const[]){"git", "cat-file", "blob", object, NULL}, content,
                           &unreadable);
}

bool peek_is_in_working_tree(const struct peek_request *request, const char *path)
{
    const struct project *project = request->work.project;
    return path_below(path, project->git_top ?: project->root) != NULL;
}

void peek_answer(struct peek *peek, enum peek_source source, const json_t *manifest, bool gyp)
{
    /* npm runs only what its lockfile announces, and a binding.gyp. */
    auto_json json_t *announced = json_object();
    json_object_set(announced, "gypfile", json_object_get(manifest, "gypfile"));
    if (peek->package->promise != TREE_PROMISES_NONE || peek->package->identity.kind == SOURCE_GIT)
        json_object_set(announced, "scripts", json_object_get(manifest, "scripts"));
    struct tree_package unpacked = {.role = TREE_INSTALLED};
    manifest_add_scripts(&unpacked, announced, gyp);
    memcpy(peek->scripts, unpacked.scripts, sizeof peek->scripts);
    peek->source = source;
}

void peek_add_preparation(struct peek *peek, const json_t *manifest)
{
    static const char *const events[] = {"prepublish", "preprepare", "prepare", "postprepare",
                                         "prepack",    "postpack",   "publish"};
    auto_strv struct strv lines = {0};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (manifest_script(manifest, events[i]))
            strv_addf(&lines, "%s: %s", events[i], manifest_script(manifest, events[i]));
    const char *prepare = manifest_script(manifest, "prepare");
    peek->scripts[TREE_PREPARE] = lines.count == 1 && prepare ? str_copy(prepare)
                                  : lines.count               ? strv_join(&lines, "; ")
                                                              : str_copy("(an install in its repository)");
}

void peek_give_up(struct peek *peek, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    peek->why = str_vformat(format, args);
    va_end(args);
}

void peek_free(struct peek *peek)
{
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        free(TAKE(peek->scripts[event]));
    free(TAKE(peek->why));
}

char *peek_digest(const char *checksum)
{
    static const char *const strongest_first[] = {"yarn-", "sha512-", "sha384-", "sha256-", "sha1-"};
    auto_strv struct strv digests = {0};
    if (checksum && !strpbrk(checksum, "\t\n\v\f\r?"))
        strv_split(&digests, checksum, ' ');
    for (size_t i = 0; i < COUNT_OF(strongest_first); i++) {
        const char *found = NULL;
        strv_foreach (digest, &digests) {
            if (str_starts(digest, strongest_first[i]) && found && !str_equal(found, digest))
                return NULL;
            found = str_starts(digest, strongest_first[i]) ? digest : found;
        }
        if (found)
            return str_copy(found);
    }
    return NULL;
}
