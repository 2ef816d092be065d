#include "managers/block/find.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/block/archives.h"
#include "managers/block/edges.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "os/file.h"
#include "tree/manifest.h"

#include <string.h>

struct search {
    const struct project *project;
    const struct policy *policy;
    const struct tree *tree;
    struct timespec began;
    struct block_findings *findings;
};

/* A release and the entry that blocks it. It borrows both. */
struct verdict {
    const char *name, *version;
    struct restriction rule;
};

bool block_is_new(const char *path, struct timespec since)
{
    struct timespec born;
    return since.tv_sec && file_birth_time(AT_FDCWD, path, &born) && !file_time_is_before(born, since);
}

/* Some lockfiles have no version for a tarball or a repository. Its package.json will tell. */
static struct verdict judge_entry(const struct search *search, const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    const struct restriction rule = restriction_find_block(search->policy, identity);
    if (!rule.entry || package->role != TREE_INSTALLED || (rule.entry->range && !identity->version) ||
        lifecycle_original(search->tree, package))
        return (struct verdict){0};
    return (struct verdict){rule.entry->name, identity->version, rule};
}

static struct verdict judge_manifest(const struct search *search, const json_t *manifest)
{
    const char *name = json_text(manifest, "name"), *version = json_text(manifest, "version");
    auto_identity struct identity claimed = {.name = str_copy(name), .version = str_copy(version)};
    return (struct verdict){
        name, version, name ? restriction_find_block(search->policy, &claimed) : (struct restriction){0}};
}

static struct block_hit *hit_for(struct block_findings *findings, const struct verdict *verdict)
{
    for (struct block_hit *hit = findings->hits; hit && hit < findings->hits + findings->count; hit++)
        if (str_equal(hit->name, verdict->name) && str_equal(hit->version, verdict->version))
            return hit;
    struct block_hit *hit = MEM_APPEND(findings->hits, findings->count);
    *hit = (struct block_hit){str_copy(verdict->name), str_copy(verdict->version), .rule = verdict->rule};
    return hit;
}

bool block_find_locked(const struct project *project, const struct policy *policy,
                       struct block_findings *findings, struct error *err)
{
    auto_free char *lockfile = manager_lockfile(project->manager, project->root);
    auto_tree struct tree tree = {0};
    if (!lockfile)
        return true;
    if (!tree_read(project, &(struct tree_options){.mode = TREE_LOCKED}, &tree, err))
        return false;
    const struct search search = {project, policy, &tree, .findings = findings};
    bool connected = false;
    tree_foreach (package, &tree) {
        const struct verdict verdict = judge_entry(&search, package);
        if (!verdict.rule.entry)
            continue;
        if (!connected)
            block_edges_connect(project, &tree);
        connected = true;
        struct block_hit *hit = hit_for(findings, &verdict);
        hit->locked = true;
        hit->bundled |= package->identity.kind == SOURCE_BUNDLED;
        block_chains_add(&hit->chains, &tree, package, NULL);
    }
    return true;
}

/* `package` is NULL, the release itself, or one that has it inside. */
static void add_installed(const struct search *search, const struct verdict *verdict,
                          const struct tree_package *package, bool bundled)
{
    struct block_hit *hit = hit_for(search->findings, verdict);
    hit->installed = true;
    hit->bundled |= bundled;
    if (!package)
        return;
    const bool itself =
        str_equal(package->identity.version, verdict->version) &&
        (str_equal(package->identity.name, verdict->name) || str_equal(package->alias, verdict->name));
    auto_free char *label =
        str_format("%s%s%s", verdict->name, verdict->version ? "@" : "", verdict->version ?: "");
    block_chains_add(&hit->chains, search->tree, package, itself ? NULL : label);
}

/* The package of the tree that the manager unpacked at a location, or NULL. */
static const struct tree_package *unpacked_at(const struct search *search, const char *location)
{
    const struct tree_package *package = search->tree ? tree_find(search->tree, location) : NULL;
    return package && !package->stray && package->identity.kind != SOURCE_BUNDLED ? package : NULL;
}

/* The directory that a location came in. A bundled package comes back only with that. The caller frees. */
static char *find_tarball(const struct search *search, const char *location)
{
    char *top = str_copy(location);
    auto_free char *above = str_copy(location);
    for (char *slash; !unpacked_at(search, top) && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        if (strv_has_sorted(&search->findings->survey.packages, above))
            top[strlen(above)] = '\0';
    }
    return top;
}

static void check_directory(const struct search *search, const char *location)
{
    auto_free char *dir = path_join(search->project->root, location), *file = path_join(dir, "package.json");
    struct error unreadable; /* the tree's word for it is all there is */
    auto_json json_t *manifest = manifest_read_leniently(file, &unreadable);
    const struct tree_package *listed = search->tree ? tree_find(search->tree, location) : NULL;
    if (listed && lifecycle_original(search->tree, listed))
        return;
    struct verdict verdict = listed ? judge_entry(search, listed) : (struct verdict){0};
    if (!verdict.rule.entry)
        verdict = judge_manifest(search, manifest);
    if (!verdict.rule.entry)
        return;
    auto_free char *top = find_tarball(search, location), *entry = tree_store_entry(top);
    const struct tree_package *package = unpacked_at(search, top);
    strv_add(&search->findings->files, entry ?: top);
    if (package || !search->tree || !search->began.tv_sec || block_is_new(dir, search->began))
        add_installed(search, &verdict, package, package && !str_equal(top, location));
}

/* `package` may be NULL. An archive that is not `used` is a leftover. */
static void check_archive(const struct search *search, const char *archive, const json_t *manifests,
                          const struct tree_package *package, bool used)
{
    bool blocked = false;
    for (size_t i = 0; i == 0 || i < json_array_size(manifests); i++) {
        struct verdict verdict = package && i == 0 ? judge_entry(search, package) : (struct verdict){0};
        if (!verdict.rule.entry)
            verdict = judge_manifest(search, json_array_get(manifests, i));
        if (verdict.rule.entry && used)
            add_installed(search, &verdict, package, i > 0);
        blocked |= verdict.rule.entry != NULL;
    }
    const char *location = path_below(archive, search->project->root);
    if (blocked)
        strv_add(location ? &search->findings->files : &search->findings->shared_archives,
                 location ?: archive);
}

static void check_mapped(void *context, const char *archive, const json_t *manifests)
{
    check_archive(context, archive, manifests, NULL, true);
}

/* The names that an archive with a blocked release may be under. */
static void list_suspects(const struct search *search, struct strv *names)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(search->policy, policies);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < policies[i]->entry_count; j++)
            if (policies[i]->entries[j].blocked)
                strv_add(names, policies[i]->entries[j].name);
    for (size_t i = 0; search->tree && i < search->tree->count; i++) {
        const struct tree_package *package = &search->tree->packages[i];
        auto_free char *entry = tree_store_entry(package->location);
        if (strv_has(&search->findings->files, entry ?: package->location))
            strv_add(names, package->identity.name);
    }
    strv_sort_unique(names);
}

/* Yarn keeps an archive of what it has unpacked too, and of what it has fetched for a failed install. */
static void check_cached(void *context, const char *archive, const json_t *manifests)
{
    const struct search *search = context;
    check_archive(search, archive, manifests, NULL, block_is_new(archive, search->began));
}

bool block_find_installed(const struct project *project, const struct policy *policy, const struct tree *tree,
                          struct timespec fetch_began, struct block_findings *findings, struct error *err)
{
    struct search search = {project, policy, tree, fetch_began, findings};
    const bool surveyed = block_survey_take(&findings->survey, project, tree, err);
    strv_foreach (location, &findings->survey.packages)
        check_directory(&search, location);
    for (size_t i = 0; tree && i < tree->count; i++) {
        const struct tree_package *package = &tree->packages[i];
        if (!package->archive)
            continue;
        auto_json json_t *manifests = block_archive_manifests(package->archive, package->identity.name);
        check_archive(&search, package->archive, manifests, package, true);
    }
    if (!tree)
        block_archives_visit_mapped(project, check_mapped, &search);
    auto_strv struct strv suspects = {0};
    list_suspects(&search, &suspects);
    block_archives_visit(project, &suspects, check_cached, &search);
    strv_sort_unique(&findings->files);
    return surveyed;
}

void block_findings_free(struct block_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->hits[i].name);
        free(findings->hits[i].version);
        block_chains_free(&findings->hits[i].chains);
    }
    free(findings->hits);
    strv_free(&findings->files);
    strv_free(&findings->shared_archives);
    block_survey_free(&findings->survey);
    *findings = (struct block_findings){0};
}
