#include "review/revision.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/choose.h"
#include "managers/git/command.h"
#include "managers/manager.h"
#include "managers/peek/local.h"
#include "managers/peek/scratch.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "policy/policy.h"
#include "review/manager_code.h"
#include "review/named_files.h"

#include <string.h>

#define LINK_MODE "120000 "
#define SUBMODULE_MODE "160000 "

/* These count in any directory: it may be a workspace, or a local dependency. */
static const char *const package_files[] = {"package.json", "binding.gyp"};
/* These, the policy and the lockfiles count in the project's root, and above it. */
static const char *const settings_files[] = {".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml",
                                             "bunfig.toml"};

/* One repository: the project's, or a submodule of it. */
struct source {
    const char *dir, *commit;
    const char *into;
    const char *root; /* the project's path in it, or NULL */
    bool offline;
};

/* The blobs to ask for. */
struct wanted {
    struct buffer requests; /* a line each */
    struct strv paths;
};

static void wanted_free(struct wanted *wanted)
{
    buffer_free(&wanted->requests);
    strv_free(&wanted->paths);
}

#define GIT(source, input, output, err, ...)                                                                 \
    git_command_run((source)->dir, (const char *const[]){"git", __VA_ARGS__, NULL}, input, output, err)

/* A partial clone fetches what it lacks. */
static const char *protocols(const struct source *source)
{
    return source->offline ? "protocol.allow=never" : "protocol.ext.allow=never";
}

static bool resolve(const struct source *source, const char *name, char **commit, struct error *err)
{
    auto_buffer struct buffer answer = {0}, shallow = {0};
    auto_free char *peeled = str_format("%s^{commit}", name);
    if (!GIT(source, NULL, &shallow, err, "rev-parse", "--is-shallow-repository"))
        return error_as(err, ERROR_INPUT);
    if (GIT(source, NULL, &answer, err, "rev-parse", "--verify", "--quiet", "--end-of-options", peeled) &&
        answer.data[0] != '^') {
        *commit = str_copy_n(answer.data, strcspn(answer.data, "\n"));
        return true;
    }
    if (str_starts(buffer_text(&shallow), "true"))
        return error_input(
            err,
            "\"%s\" is no commit of this clone, which is shallow. Run `git fetch --unshallow`, or "
            "`git fetch --depth=1 origin BRANCH` and then `stockade review FETCH_HEAD`",
            name);
    if (str_equal(name, "HEAD"))
        return error_input(err, "%s has no commit yet, so there is nothing to compare with", source->dir);
    return error_input(err, "\"%s\" is no commit, branch or tag of %s. If it is a remote's, run: git fetch",
                       name, source->dir);
}

static bool is_at_root(const struct source *source, const char *path)
{
    auto_free char *dir = path_parent(path);
    return source->root && (!strchr(path, '/') || path_below(source->root, dir));
}

static bool is_wanted(const struct source *source, const char *path)
{
    const char *name = path_name(path);
    return str_among(name, package_files, COUNT_OF(package_files)) ||
           ((str_equal(name, POLICY_FILE) || manager_is_lockfile(name) ||
             str_among(name, settings_files, COUNT_OF(settings_files))) &&
            is_at_root(source, path));
}

/* Git follows the links on the way, as far as they stay in the revision. */
static void want_by_path(const struct source *source, const char *path, struct wanted *wanted)
{
    if (strpbrk(path, "\r\n"))
        return;
    buffer_addf(&wanted->requests, "%s:%s\n", source->commit, path);
    strv_add(&wanted->paths, path);
}

/* For a file that no commit decides. */
static bool copy_working_file(const struct source *source, const char *name, struct error *err)
{
    auto_free char *path = path_join(source->dir, name);
    auto_buffer struct buffer content = {0};
    if (!file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return err->code == ENOENT;
    return peek_scratch_write(source->into, name, buffer_text(&content), content.length, err);
}

/* A link that leads out of the repository has the same content on both sides, if it is the same link. */
static bool take_outside_link(const struct source *source, const char *name, struct error *err)
{
    auto_free char *path = path_join(source->dir, name), *real = realpath(path, NULL);
    if (real && !path_below(real, source->dir))
        return copy_working_file(source, name, err);
    return !is_at_root(source, name) ||
           error_input(err, "at %.12s, %s is a link out of the repository, so what it held is unknown",
                       source->commit, name);
}

/* An answer is "HASH TYPE SIZE" or "PROBLEM SIZE", and then that many bytes; or else "REQUEST missing". */
static bool write_blobs(const struct source *source, const struct wanted *wanted, struct error *err)
{
    auto_buffer struct buffer answers = {0};
    if (wanted->paths.count && !GIT(source, &wanted->requests, &answers, err, "-c", protocols(source),
                                    "cat-file", "--batch", "--follow-symlinks"))
        return false;
    const char *at = buffer_text(&answers), *const end = at + answers.length;
    strv_foreach (path, &wanted->paths) {
        auto_free char *head = str_copy_n(at, strcspn(at, "\n"));
        at += strlen(head) + (at < end);
        if (str_ends(head, " missing") && strchr(head, ':'))
            continue;
        const char *last = strrchr(head, ' ');
        uint64_t size;
        if (!last || at >= end || !str_to_number(last + 1, (uint64_t)(end - at) - 1, &size))
            return error_set(err, "git cannot give %s at %.12s. The clone may be partial", path,
                             source->commit);
        if (str_starts(head, "symlink ")
                ? !take_outside_link(source, path, err)
                : strstr(head, " blob ") && !peek_scratch_write(source->into, path, at, size, err))
            return false;
        at += size + 1;
    }
    return true;
}

static bool export_tree(const struct source *source, struct error *err);

/* One that is not checked out is missing from the working tree too. No commit can hold a `.git`. */
static bool export_submodule(const struct source *outer, const char *path, const char *commit,
                             struct error *err)
{
    auto_free char *dir = path_join(outer->dir, path), *into = path_join(outer->into, path);
    auto_free char *real = realpath(dir, NULL);
    const struct source source = {dir, commit, into, NULL, outer->offline};
    struct error lacking; /* its packages then count as new */
    return !str_equal(real, dir) || !manager_has_file(dir, ".git") ||
           !GIT(&source, NULL, NULL, &lacking, "cat-file", "-e", commit) || export_tree(&source, err);
}

static bool is_plain_path(const struct source *source, const char *path)
{
    auto_free char *clean = str_copy(path);
    path_clean(clean);
    auto_free char *inner =
        str_format("/%s/", (source->root && source->root[0] ? path_below(path, source->root) : NULL) ?: path);
    return path_stays_inside(path) && str_equal(clean, path) && !strstr(inner, "/node_modules/");
}

/* An entry is "MODE TYPE HASH\tPATH". */
static bool take_entry(const struct source *source, const char *entry, struct wanted *wanted,
                       struct error *err)
{
    const char *tab = strchr(entry, '\t'), *blank = tab ? memrchr(entry, ' ', (size_t)(tab - entry)) : NULL;
    const bool is_link = str_starts(entry, LINK_MODE), is_submodule = str_starts(entry, SUBMODULE_MODE);
    if (!blank || !(is_link || is_submodule || is_wanted(source, tab + 1)) || !is_plain_path(source, tab + 1))
        return true;
    const char *path = tab + 1;
    auto_free char *hash = str_copy_n(blank + 1, (size_t)(tab - blank - 1));
    if (is_submodule)
        return export_submodule(source, path, hash, err);
    if (!is_link) {
        buffer_addf(&wanted->requests, "%s\n", hash);
        strv_add(&wanted->paths, path);
    } else if (is_wanted(source, path)) {
        want_by_path(source, path, wanted);
    } else {
        for (size_t i = 0; i < COUNT_OF(package_files); i++) {
            auto_free char *inner = path_join(path, package_files[i]);
            want_by_path(source, inner, wanted);
        }
    }
    return true;
}

static bool export_tree(const struct source *source, struct error *err)
{
    auto_buffer struct buffer listing = {0};
    AUTO(wanted_free) struct wanted wanted = {0};
    if (!GIT(source, NULL, &listing, err, "-c", protocols(source), "ls-tree", "-r", "-z", source->commit))
        return false;
    for (size_t at = 0; at < listing.length; at += strlen(listing.data + at) + 1)
        if (!take_entry(source, listing.data + at, &wanted, err))
            return false;
    return write_blobs(source, &wanted, err);
}

static char *path_in_root(const struct source *source, const char *name)
{
    char *path = path_join(source->root[0] ? source->root : ".", name);
    path_clean(path);
    return path;
}

bool revision_ignores(const char *top, const char *path)
{
    auto_free char *literal = str_format("./%s", path);
    struct error not_ignored;
    return GIT(&(struct source){.dir = top}, NULL, NULL, &not_ignored, "check-ignore", "-q", "--", literal);
}

/* Settings that git ignores, as those with a token often are, are the user's and not the change's. */
static bool copy_ignored_settings(const struct source *source, struct error *err)
{
    auto_strv struct strv dirs = {0};
    named_files_list_dirs(source->root, &dirs);
    strv_foreach (dir, &dirs) {
        for (size_t i = 0; i < COUNT_OF(settings_files); i++) {
            auto_free char *path = path_join(dir, settings_files[i]);
            if (manager_has_file(source->dir, path) && !manager_has_file(source->into, path) &&
                revision_ignores(source->dir, path) && !copy_working_file(source, path, err))
                return false;
        }
    }
    return true;
}

static bool export_named_files(const struct source *source, const char *root, struct error *err)
{
    auto_strv struct strv names = {0};
    AUTO(wanted_free) struct wanted wanted = {0};
    auto_manager_code struct manager_code code = {0};
    manager_code_find(source->into, source->root, &code);
    strv_foreach (path, &code.files)
        if (is_plain_path(source, path))
            want_by_path(source, path, &wanted);
    named_files_list_approvals(root, &names);
    peek_list_patches(root, &names, NULL);
    strv_foreach (name, &names) {
        auto_free char *path = path_in_root(source, name);
        if (is_plain_path(source, path))
            want_by_path(source, path, &wanted);
    }
    return write_blobs(source, &wanted, err);
}

bool revision_export(struct revision *revision, const struct project *project, const char *name, bool offline,
                     struct error *err)
{
    if (!project->git_top)
        return error_input(err, "%s is in no git repository, so there is no revision to compare with",
                           project->root);
    struct source source = {
        .dir = project->git_top, .root = path_below(project->root, project->git_top), .offline = offline};
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!resolve(&source, name, &revision->commit, err) || !user_dirs_find(&user_dirs, err) ||
        !tempdir_make(&revision->dir, user_dirs.temporary, USER_DIRS_WORK_PREFIX "review.", err))
        return false;
    source.commit = revision->commit;
    source.into = revision->dir.path;
    revision->root = path_join(source.into, source.root);
    return export_tree(&source, err) && copy_ignored_settings(&source, err) &&
           export_named_files(&source, revision->root, err);
}

char *revision_export_file(const struct revision *revision, const struct project *project, const char *path,
                           bool offline)
{
    const struct source source = {project->git_top, revision->commit, revision->dir.path, NULL, offline};
    AUTO(wanted_free) struct wanted wanted = {0};
    struct error lacking;
    if (is_plain_path(&source, path))
        want_by_path(&source, path, &wanted);
    return write_blobs(&source, &wanted, &lacking) && manager_has_file(source.into, path)
               ? path_join(source.into, path)
               : NULL;
}

void revision_free(struct revision *revision)
{
    free(revision->commit);
    free(revision->root);
    tempdir_free(&revision->dir);
}
