#include "managers/peek/installed.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/git/command.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/ways.h"
#include "managers/tree_read.h"
#include "os/file.h"
#include "os/mapping.h"
#include "stage/metadata.h"
#include "tree/manifest.h"

#include <sodium.h>
#include <string.h>

struct survey {
    struct tree tree;
    bool recorded;      /* the manager has noted each package's checksum as it unpacked it */
    json_t *places;     /* by key_of: the index of a package in `tree` */
    json_t *committed;  /* by a directory of packages: whether git has a file in it */
    struct strset base; /* of the base's releases, both key_of and release_of */
};

static void survey_free(struct survey *survey)
{
    tree_free(&survey->tree);
    json_decref(survey->places);
    json_decref(survey->committed);
    strset_free(&survey->base);
}

static char *release_of(const struct identity *identity)
{
    return str_format("%s\n%s", identity->name, identity->version ?: "");
}

static char *key_of(const struct identity *identity)
{
    return str_format("%s\n%s\n%s\n%s", identity->name, identity->version ?: "", identity->checksum ?: "",
                      identity->kind == SOURCE_REGISTRY && identity->checksum ? "" : identity->source ?: "");
}

static void note_base(struct survey *survey, const struct tree *base)
{
    tree_foreach (package, base) {
        auto_free char *release = release_of(&package->identity), *key = key_of(&package->identity);
        strset_add(&survey->base, release);
        strset_add(&survey->base, key);
    }
}

/* A change can bring a node_modules of its own making, which the install then replaces. */
static bool is_committed(struct survey *survey, const struct project *project, const char *location)
{
    const char *modules = str_starts(location, UNPLUGGED_DIR "/") ? NULL : strstr(location, "node_modules/");
    auto_free char *dir = modules
                              ? str_copy_n(location, (size_t)(modules - location) + strlen("node_modules"))
                              : str_copy(UNPLUGGED_DIR);
    if (project->git && !json_object_get(survey->committed, dir)) {
        const char *const words[] = {"git", "--literal-pathspecs", "ls-files", "--", "node_modules", dir,
                                     NULL};
        auto_buffer struct buffer files = {0};
        struct error failed;
        json_object_set_new_nocheck(
            survey->committed, dir,
            json_boolean(!git_command_ask(project->root, words, &files, &failed) || files.length));
    }
    return json_is_true(json_object_get(survey->committed, dir));
}

/* Yarn's checksum ends in the SHA-512 of its archive. */
static bool archive_fits(const struct tree_package *package)
{
    auto_mapping struct mapping mapping = {0};
    unsigned char digest[crypto_hash_sha512_BYTES];
    char hex[2 * sizeof digest + 1];
    if (!package->identity.checksum ||
        !mapping_open(&mapping, open(package->archive, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))
        return false;
    crypto_hash_sha512(digest, (const unsigned char *)mapping.bytes, mapping.length);
    return str_ends(package->identity.checksum, sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
}

/*
 * Most readers give a stale directory the identity of the entry that is now in its place. And they drop the
 * scripts that this manager would not run on this machine, or with the lockfile as it was.
 */
static bool directory_fits(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *dir = tree_path(tree, package), *file = path_join(dir, "package.json");
    struct error unreadable;
    auto_json json_t *manifest = json_incref(package->manifest) ?: manifest_read_leniently(file, &unreadable);
    for (enum lifecycle event = 0; !package->manifest && event < LIFECYCLE_COUNT; event++)
        if (manifest_script(manifest, lifecycle_name(event)))
            return false;
    auto_free char *gyp = path_join(dir, "binding.gyp");
    return manifest && str_equal(json_text(manifest, "name"), package->identity.name) &&
           str_equal(json_text(manifest, "version"), package->identity.version) &&
           (package->manifest || access(gyp, F_OK) < 0);
}

/* With no record, a directory has only a name and a version to show, which the base may give other bytes. */
static bool is_told_apart(const struct survey *survey, const struct identity *identity, const char *key)
{
    auto_free char *release = release_of(identity);
    return survey->recorded || (identity->kind == SOURCE_REGISTRY &&
                                (!strset_has(&survey->base, release) || strset_has(&survey->base, key)));
}

static void answer(struct survey *survey, const struct project *project, struct peek *peek)
{
    auto_free char *key = key_of(&peek->package->identity);
    const json_t *place = json_object_get(survey->places, key);
    if (!place)
        return;
    const struct tree_package *package = &survey->tree.packages[json_integer_value(place)];
    const bool announced_alike = peek->package->promise == package->promise;
    if (package->archive
            ? package->identity.kind == SOURCE_GIT || !archive_fits(package)
            : !announced_alike || !is_told_apart(survey, &package->identity, key) ||
                  !directory_fits(&survey->tree, package) || is_committed(survey, project, package->location))
        return;
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        peek->scripts[event] = str_copy(package->scripts[event]);
    if (package->needs_prepare)
        peek_add_preparation(peek, package->manifest);
    peek->source = PEEK_INSTALLED;
}

void peek_installed(const struct peek_request *request, struct peek *peeks, size_t count)
{
    const struct project *project = request->work.project;
    const struct peek_way *way = peek_way_of(project->manager);
    AUTO(survey_free) struct survey survey = {.places = json_object(), .committed = json_object()};
    struct error not_installed;
    if (!(manager_has_file(project->root, "node_modules") ||
          (way->map && manager_has_file(project->root, way->map))) ||
        !tree_read(project, &(struct tree_options){.mode = TREE_ON_DISK}, &survey.tree, &not_installed))
        return;
    survey.recorded = way->record && manager_has_file(project->root, way->record);
    if (request->base.locked && !survey.recorded)
        note_base(&survey, request->base.locked);
    tree_foreach (package, &survey.tree) {
        auto_free char *key = key_of(&package->identity);
        if (package->role == TREE_INSTALLED && !package->stray && !package->doubt)
            json_object_set_new_nocheck(survey.places, key, json_integer(package - survey.tree.packages));
    }
    for (struct peek *peek = peeks; peek < peeks + count; peek++)
        if (peek_is_open(peek) && peek_side_of(request, peek)->project->manager == project->manager)
            answer(&survey, project, peek);
}
