#include "review/review.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/read/reading.h"
#include "managers/workspaces.h"
#include "review/compare.h"
#include "review/named_files.h"
#include "review/releases.h"
#include "review/revision.h"

#include <string.h>

static bool read_work(struct side *work, struct error *err)
{
    const struct project *project = &work->project;
    if (!policy_load(&work->policy, project->root, err))
        return false;
    if (side_read_tree(work, err))
        return true;
    return err->code == ENOENT && error_input(err,
                                              "%s has no lockfile, so what an install would bring is "
                                              "unknown. Have %s write one, with scripts off",
                                              project->root, project->manager->command);
}

static void tell_unreadable(struct review *review, const struct revision *revision, const char *name,
                            const struct error *cause)
{
    auto_free char *prefix = str_format("%s/", revision->dir.path);
    auto_buffer struct buffer text = {0};
    const char *rest = cause->text;
    for (const char *at; (at = strstr(rest, prefix)); rest = at + strlen(prefix))
        buffer_add(&text, rest, (size_t)(at - rest));
    buffer_adds(&text, rest);
    struct change *change =
        changes_add(&review->changes, CHANGE_UNKNOWN, (struct change_subject){.name = name},
                    "cannot be read at the revision, so all that is here counts as new");
    change_add_detail(change, "because", buffer_text(&text));
}

/* Without a lockfile there are still the root's own scripts. */
static void read_own_only(struct side *base)
{
    base->tree.root = str_copy(base->project.root);
    AUTO(reading_free) struct reading reading = {.project = &base->project, .tree = &base->tree, .root = -1};
    struct error broken; /* that workspace then counts as new */
    workspaces_list(base->project.root, &base->project.workspaces, &reading.workspaces);
    reading_add_directory(&reading, "", TREE_ROOT, &broken);
    strv_foreach (location, &reading.workspaces)
        reading_add_directory(&reading, location, TREE_WORKSPACE, &broken);
    reading_connect(&reading);
}

static void read_base(struct review *review, const struct revision *revision, const struct side *work,
                      struct side *base)
{
    struct error cause;
    if (!manager_has_file(revision->root, "package.json")) {
        strv_add(&review->warnings, "The revision does not have this project, so all of it is new.");
        return;
    }
    const bool found = side_find(base, revision->root, &cause) &&
                       (path_below(base->project.root, revision->dir.path) ||
                        error_input(&cause, "TMPDIR lies in another project's workspaces"));
    if (!found)
        tell_unreadable(review, revision, ".", &cause);
    if (!policy_load(&base->policy, found ? base->project.root : revision->root, &cause)) {
        policy_free(&base->policy);
        tell_unreadable(review, revision, POLICY_FILE, &cause);
    }
    if (!found)
        return;
    /* Some lists of approved packages come with a package, and no commit has them. */
    auto_free char *modules = path_join(work->project.root, "node_modules");
    auto_free char *link = path_join(base->project.root, "node_modules");
    if (symlink(modules, link) < 0)
        strv_addf(&review->warnings, "Lists of approved packages in node_modules count as new: %s",
                  strerror(errno));
    if (side_read_tree(base, &cause))
        return;
    if (cause.code == ENOENT)
        strv_add(&review->warnings, "The revision has no lockfile, so every package is new.");
    else
        tell_unreadable(review, revision, ".", &cause);
    read_own_only(base);
}

/* Leaves `catalog` with no path, unless the change edits the file of the one in use. */
static void read_base_catalog(const struct review_request *request, const struct revision *revision,
                              const struct project *project, struct review *review, struct catalog *catalog)
{
    const struct catalog *now = request->catalog;
    auto_free char *real = now->path ? realpath(now->path, NULL) : NULL;
    const char *path = real ? path_below(real, project->git_top) : NULL;
    auto_free char *copy = path ? revision_export_file(revision, project, path, request->offline) : NULL;
    struct error cause;
    if (!copy || named_files_equal(revision->dir.path, project->git_top, path))
        return;
    if (!catalog_load(catalog, copy, &cause))
        tell_unreadable(review, revision, path, &cause);
    static const char *const shared[] = {"baseline", "env"};
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        const json_t *given = json_object_get(now->root, shared[i]);
        if (json_array_size(given) && !json_equal(given, json_object_get(catalog->root, shared[i])))
            change_add_detail(changes_add(&review->changes, CHANGE_GRANT,
                                          (struct change_subject){.name = path},
                                          "changes what every script gets"),
                              "see", shared[i]);
    }
}

bool review_run(const struct review_request *request, struct review *review, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_revision struct revision revision = {0};
    auto_policy struct policy outer = {0};
    auto_side struct side work = {0};
    auto_side struct side base = {0};
    if (!side_find(&work, request->dir, err) ||
        !revision_export(&revision, &work.project, request->revision, request->offline, err) ||
        !read_work(&work, err) || !user_dirs_find(&user_dirs, err) ||
        !policy_load_outer(&outer, work.project.root, &user_dirs, err))
        return false;
    review->revision = str_copy(request->revision);
    review->commit = str_copy(revision.commit);
    strv_add_all(&review->warnings, &work.project.warnings);
    read_base(review, &revision, &work, &base);
    auto_catalog struct catalog base_catalog = {0};
    read_base_catalog(request, &revision, &work.project, review, &base_catalog);
    releases_match(&base, &work);
    const struct comparison comparison = {.base = &base,
                                          .work = &work,
                                          .catalog = request->catalog,
                                          .base_catalog =
                                              base_catalog.path ? &base_catalog : request->catalog,
                                          .outer = &outer,
                                          .commit = revision.commit,
                                          .base_top = revision.dir.path,
                                          .offline = request->offline,
                                          .changes = &review->changes,
                                          .warnings = &review->warnings};
    compare_manager_code(&comparison);
    compare_requests(&comparison);
    compare_origins(&comparison);
    compare_own_scripts(&comparison);
    if (!compare_packages(&comparison, err))
        return false;
    compare_policies(&comparison);
    changes_sort(&review->changes);
    return true;
}

void review_free(struct review *review)
{
    free(review->revision);
    free(review->commit);
    changes_free(&review->changes);
    strv_free(&review->warnings);
}
