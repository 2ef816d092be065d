#include "managers/git/checkout.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/lockfile.h"
#include "managers/formats/yaml.h"
#include "managers/git/command.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/program.h"
#include "managers/yarn/yarn.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <string.h>

#define HEX "0123456789abcdef"
#define GITHUB_BY_SSH "ssh://git@github.com/"

enum {
    COMMIT_DIGITS = 40
};

#define RUN(dir, err, ...) git_command_run(dir, (const char *const[]){__VA_ARGS__, NULL}, NULL, NULL, err)

/* "ssh://HOST:PATH", with no port, is how the managers write git's "HOST:PATH". */
char *git_url(const char *address, size_t length)
{
    auto_free char *whole = str_copy_n(address, length);
    const char *url = str_after(whole, "git+") ?: whole, *host = str_after(url, "ssh://");
    const char *colon = host && !strchr(host, '[') ? memrchr(host, ':', strcspn(host, "/")) : NULL;
    if (!colon || memchr(colon, '@', strcspn(colon, "/")))
        return str_copy(url);
    const size_t digits = strspn(colon + 1, "0123456789");
    return str_copy(digits && colon[1 + digits] == '/' ? url : host);
}

/* Not every server gives a commit by its hash, and not every commit is on a branch. */
static bool fetch_commit(const char *dir, const char *url, const char *commit, bool history,
                         struct error *err)
{
    return RUN(dir, err, "git", "config", "--", "remote.origin.url", url) &&
           ((!history && RUN(dir, err, "git", "fetch", "-q", "--depth=1", "origin", commit)) ||
            (RUN(dir, err, "git", "fetch", "-q", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*") &&
             (RUN(dir, err, "git", "cat-file", "-e", commit) ||
              RUN(dir, err, "git", "fetch", "-q", "origin", "+refs/*:refs/remotes/all/*"))));
}

static bool unpack(const char *dir, const char *archive, struct error *err)
{
    return RUN(dir, err, "tar", "-x", "--force-local", "--strip-components=1", "--no-same-owner", "-f",
               archive) &&
           dir_remove(AT_FDCWD, archive, err);
}

static bool clone_commit(const struct project *project, const char *dir, const char *url, const char *commit,
                         struct error *err)
{
    if (strlen(commit) < COMMIT_DIGITS || commit[strspn(commit, HEX)])
        return error_set(err, "the lockfile names no commit for it");
    const bool exports = project->manager == &yarn1_manager, history = !exports && !strstr(url, "github.com");
    /* npm writes a GitHub repository's address with ssh, even where it used https. */
    const char *hosted = project->manager == &npm_manager ? str_after(url, GITHUB_BY_SSH) : NULL;
    auto_free char *https = hosted ? str_format("https://github.com/%s", hosted) : NULL;
    if (!RUN(dir, err, "git", "init", "-q", "--template=") ||
        !((https && fetch_commit(dir, https, commit, history, err)) ||
          fetch_commit(dir, url, commit, history, err)))
        return false;
    auto_free char *archive = str_format("%s.tar", dir), *git = path_join(dir, ".git");
    if (exports)
        return RUN(dir, err, "git", "archive", "--prefix=top/", "-o", archive, commit) &&
               dir_remove(AT_FDCWD, git, err) && unpack(dir, archive, err);
    if (!RUN(dir, err, "git", "checkout", "-q", "--detach", commit))
        return false;
    const bool submodules = manager_has_file(dir, ".gitmodules") &&
                            (project->manager == &npm_manager || manager_is_at_least(project, "11.0.0"));
    return (!submodules ||
            RUN(dir, err, "git", "submodule", "-q", "update", "--init", "--recursive", "--checkout")) &&
           git_checkout_scrub(dir, err);
}

/* npm knows the user's proxy and certificates, and it runs nothing of a tarball that it only saves. */
static bool download(const struct project *project, const char *dir, const char *url, const char *locked,
                     struct error *err)
{
    if (!str_starts(url, "https://") && !str_starts(url, "http://"))
        return error_set(err, "the lockfile names no address for it");
    auto_buffer struct buffer output = {0};
    auto_free char *prefix = str_format("--prefix=%s", project->root);
    const char *const words[] = {
        "npm", "pack", "--json", "--ignore-scripts", "--allow-remote=all", prefix, "--pack-destination",
        dir,   url,    NULL};
    auto_strv struct strv saved = {0};
    if (!git_command_run(dir, words, NULL, &output, err) || !dir_list(AT_FDCWD, dir, &saved, err))
        return false;
    auto_json json_t *result = json_parse("npm pack", buffer_text(&output), output.length, 0, err);
    const json_t *entry = json_array_get(result, 0) ?: json_object_iter_value(json_object_iter(result));
    if (saved.count != 1 || checksum_compare(locked, json_text(entry, "integrity")) == CHECKSUM_DIFFERENT)
        return error_set(err, "its tarball is not the one in the lockfile");
    auto_free char *file = path_join(dir, saved.items[0]), *archive = str_format("%s.tar", dir);
    return (rename(file, archive) == 0 || error_errno(err, "move %s", file)) && unpack(dir, archive, err);
}

static bool check_out_for_pnpm(const struct project *project, const struct identity *identity,
                               const char *dir, char **path, struct error *err)
{
    auto_json json_t *lock = lockfile_read(project->root, pnpm_installed_lockfile(project), yaml_parse, err);
    if (!lock)
        return false;
    auto_free char *key = str_format("%s@%s", identity->name, identity->source),
                   *patched = str_format("%s(patch_hash=", key);
    const char *each;
    const json_t *entry;
    json_object_foreach (json_object_get(lock, "snapshots"), each, entry)
        if (str_starts(each, patched))
            return error_refuse(err,
                                "pnpm has patched its sources, where it would patch what `prepare` made. "
                                "Commit the change to a fork, and depend on that");
    const json_t *resolution =
        json_object_get(json_object_get(json_object_get(lock, "packages"), key), "resolution");
    *path = str_copy(json_text(resolution, "path") ?: "");
    return json_text(resolution, "tarball") ? download(project, dir, json_text(resolution, "tarball"),
                                                       json_text(resolution, "integrity"), err)
                                            : clone_commit(project, dir, json_text(resolution, "repo") ?: "",
                                                           json_text(resolution, "commit") ?: "", err);
}

bool git_checkout(const struct project *project, const struct tree_package *package, const char *dir,
                  char **path, struct error *err)
{
    const char *source = package->identity.source ?: "", *hash = strchrnul(source, '#');
    if (!dir_make_all(dir, 0700, err))
        return false;
    if (project->manager == &pnpm_manager)
        return check_out_for_pnpm(project, &package->identity, dir, path, err);
    const char *rest = hash + (*hash != '\0'), *inside = strstr(rest, "::path:");
    auto_free char *url = git_url(source, (size_t)(hash - source)),
                   *commit = str_copy_n(rest, strcspn(rest, ":"));
    *path = str_copy(inside ? inside + strlen("::path:") : "");
    /* npm takes a public repository on GitHub as a tarball. */
    const char *hosted = project->manager == &npm_manager
                             ? str_after(url, GITHUB_BY_SSH) ?: str_after(url, "https://github.com/")
                             : NULL;
    auto_free char *tarball = hosted && str_ends(hosted, ".git")
                                  ? str_format("https://codeload.github.com/%.*s/tar.gz/%s",
                                               (int)(strlen(hosted) - strlen(".git")), hosted, commit)
                                  : NULL;
    return (tarball && download(project, dir, tarball, NULL, err)) ||
           (dir_remove(AT_FDCWD, dir, err) && dir_make_all(dir, 0700, err) &&
            clone_commit(project, dir, url, commit, err));
}

/* A submodule's git directory lies below modules/, under a name that may have slashes. */
static bool scrub(int parent, const char *name, int depth, struct error *err)
{
    static const char *const telling[] = {"config", "config.worktree", "FETCH_HEAD", "logs", "hooks"};
    auto_fd int dir = dir_open(parent, name);
    auto_strv struct strv names = {0};
    if (dir < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || error_errno(err, "open %s", name);
    if (depth == DIR_MOST_DEPTH)
        return error_set(err, "its submodules are nested too deeply");
    if (!dir_list(dir, ".", &names, err))
        return false;
    strv_foreach (entry, &names)
        if (!(str_among(entry, telling, COUNT_OF(telling)) ? dir_remove(dir, entry, err)
                                                           : scrub(dir, entry, depth + 1, err)))
            return false;
    return true;
}

bool git_checkout_scrub(const char *dir, struct error *err)
{
    auto_free char *git = path_join(dir, ".git");
    return scrub(AT_FDCWD, git, 0, err);
}
