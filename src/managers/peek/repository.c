#include "managers/peek/repository.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/git/checkout.h"
#include "managers/git/command.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/scratch.h"
#include "tree/manifest.h"

#include <string.h>

#define GIT(dir, output, err, ...)                                                                           \
    git_command_ask(dir, (const char *const[]){"git", __VA_ARGS__, NULL}, output, err)

enum {
    LEAST_DIGITS = 7
};

struct commit {
    char *url, *hash;
    char *path; /* of the package in it: "", or it ends in a slash */
};

static void commit_free(struct commit *commit)
{
    free(commit->url);
    free(commit->hash);
    free(commit->path);
}

/* The managers fetch a public repository on GitHub with no login, however they write it. */
static char *url_of(const char *address)
{
    static const char *const github[] = {"github:", "https://codeload.github.com/",
                                         "git+ssh://git@github.com/"};
    for (size_t i = 0; i < COUNT_OF(github); i++)
        if (str_starts(address, github[i]))
            return str_format("https://github.com/%s", address + strlen(github[i]));
    return git_url(address, strlen(address));
}

/* ADDRESS#HASH, ADDRESS#commit=HASH or ADDRESS/tar.gz/HASH, and then perhaps a "path:". */
static bool parse_source(const char *source, struct commit *commit)
{
    const char *archive = strstr(source, "/tar.gz/"), *end = archive ?: strchrnul(source, '#');
    const char *rest = archive ? archive + strlen("/tar.gz/") : end + (*end != '\0');
    const char *hash = str_after(rest, "commit=") ?: rest, *path = strstr(rest, "path:");
    auto_free char *address = str_copy_n(source, (size_t)(end - source));
    commit->url = url_of(address);
    commit->hash = str_copy_n(hash, strspn(hash, "0123456789abcdef"));
    auto_free char *dir = str_format("/%s", path ? path + strlen("path:") : "");
    path_clean(dir);
    commit->path = str_format("%s%s", dir + 1, dir[1] ? "/" : "");
    return strlen(commit->hash) >= LEAST_DIGITS && (path || !hash[strlen(commit->hash)]);
}

/* Not every server gives a commit by its hash, and Bun abbreviates some. */
static bool fetch_from(const char *dir, const char *url, const char *hash, struct error *err)
{
    return GIT(dir, NULL, err, "fetch", "-q", "--depth=1", "--", url, hash) ||
           (err->code != ETIMEDOUT &&
            GIT(dir, NULL, err, "fetch", "-q", "--", url, "+refs/heads/*:refs/remotes/heads/*",
                "+refs/tags/*:refs/remotes/tags/*"));
}

static bool read_file(const char *dir, const struct commit *commit, const char *name, struct buffer *content)
{
    struct error absent;
    auto_free char *object = str_format("%s:%s%s", commit->hash, commit->path, name);
    return GIT(dir, content, &absent, "cat-file", "blob", object);
}

static void answer(const struct manager *manager, const char *dir, const struct commit *commit,
                   struct peek *peek)
{
    auto_buffer struct buffer text = {0};
    struct error broken;
    auto_json json_t *manifest = read_file(dir, commit, "package.json", &text)
                                     ? manifest_parse_leniently("", buffer_text(&text), text.length, &broken)
                                     : NULL;
    if (!manifest) {
        peek_give_up(peek, "its repository has no package.json at that commit");
        return;
    }
    auto_free char *entry = str_format("/%s", json_text(manifest, "main") ?: "index.js");
    path_clean(entry);
    peek_answer(peek, PEEK_REPOSITORY, manifest, read_file(dir, commit, "binding.gyp", NULL));
    if (!manager->prepares || manager->prepares(manifest, read_file(dir, commit, entry + 1, NULL)))
        peek_add_preparation(peek, manifest);
}

void peek_repository(const struct peek_request *request, struct peek *peek)
{
    const struct identity *release = &peek->package->identity;
    AUTO(commit_free) struct commit commit = {0};
    auto_tempdir struct tempdir dir = {0};
    struct error err;
    if (release->kind != SOURCE_GIT)
        return;
    if (!parse_source(release->source ?: "", &commit))
        peek_give_up(peek, "the lockfile names no plain commit for it");
    else if (!peek_scratch_make(request, &dir, &err) ||
             !GIT(dir.path, NULL, &err, "init", "-q", "--template="))
        peek_give_up(peek, "%s", err.text);
    else if (!fetch_from(dir.path, commit.url, commit.hash, &err))
        peek_give_up(peek, "git could not fetch it");
    else
        answer(peek_side_of(request, peek)->project->manager, dir.path, &commit, peek);
}
