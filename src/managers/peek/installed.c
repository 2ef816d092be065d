#include "managers/peek/installed.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/zip.h"
#include "managers/git/command.h"
#include "managers/manager.h"
#include "managers/peek/answer.h"
#include "managers/peek/places.h"
#include "managers/read/reading.h"
#include "os/mapping.h"
#include "stage/metadata.h"
#include "tree/manifest.h"

#include <sodium.h>
#include <string.h>

struct survey {
    const struct peek_request *request;
    struct tree empty;      /* it has only the root's path, for `reading` */
    struct reading reading; /* of files as they were unpacked */
    struct peek_places places;
    json_t *committed; /* by a directory of packages: whether git has a file in it */
    json_t *asked;     /* by release_of: the checksums that the two trees have for it, as a set */
};

static void survey_free(struct survey *survey)
{
    reading_free(&survey->reading);
    tree_free(&survey->empty);
    peek_places_free(&survey->places);
    json_decref(survey->committed);
    json_decref(survey->asked);
}

static char *release_of(const struct identity *identity)
{
    return str_format("%s@%s", identity->name, identity->version ?: "");
}

/* Yarn 3 and 4 note a patched package apart. Without a checksum, the address has to do. */
static void note_bytes(struct survey *survey, const struct tree *tree)
{
    tree_foreach (package, tree) {
        auto_free char *release = release_of(&package->identity);
        if (package->role == TREE_INSTALLED && !strstr(package->lock_key ?: "", "@patch:"))
            json_object_set_new_nocheck(json_object_get(survey->asked, release),
                                        package->identity.checksum ?: package->identity.source ?: "", json_true());
    }
}

/* A directory may have only its name and version to show. Then the two trees have to agree on their bytes. */
static bool is_told_by_name(const struct survey *survey, const struct identity *identity)
{
    auto_free char *release = release_of(identity);
    return identity->kind == SOURCE_REGISTRY &&
           json_object_size(json_object_get(survey->asked, release)) <= 1;
}

/* A change can bring a node_modules of its own making, which the install then replaces. */
static bool is_committed(struct survey *survey, const char *location)
{
    const struct project *project = survey->request->work.project;
    const char *modules = strstr(location, "node_modules/");
    auto_free char *dir = str_starts(location, UNPLUGGED_DIR "/")
                              ? str_copy(UNPLUGGED_DIR)
                              : str_copy_n(location, (size_t)(modules - location) + strlen("node_modules"));
    if (project->git && !json_object_get(survey->committed, dir)) {
        const char *const words[] = {"git", "--literal-pathspecs", "ls-files", "--recurse-submodules",
                                     "--",  "node_modules",        dir,        NULL};
        auto_buffer struct buffer files = {0};
        struct error failed;
        json_object_set_new_nocheck(
            survey->committed, dir,
            json_boolean(!git_command_ask(project->root, words, &files, &failed) || files.length));
    }
    return json_is_true(json_object_get(survey->committed, dir));
}

/* Plug'n'Play's archive may be committed, but Yarn's checksum ends in its SHA-512. */
static void read_archive(const char *root, const char *location, struct peek *peek)
{
    const struct identity *identity = &peek->package->identity;
    auto_free char *file = str_format("node_modules/%s/package.json", identity->name),
                   *gyp = str_format("node_modules/%s/binding.gyp", identity->name),
                   *path =
                       str_format("%s/%.*s.zip", root, (int)(strstr(location, ".zip/") - location), location);
    auto_mapping struct mapping mapping = {0};
    unsigned char digest[crypto_hash_sha512_BYTES];
    char hex[(2 * sizeof digest) + 1];
    if (!identity->checksum ||
        !mapping_open(&mapping, open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)))
        return;
    crypto_hash_sha512(digest, (const unsigned char *)mapping.bytes, mapping.length);
    if (!str_ends(identity->checksum, sodium_bin2hex(hex, sizeof hex, digest, sizeof digest)))
        return;
    const struct zip zip = {mapping.bytes, mapping.length};
    struct error broken;
    size_t size;
    auto_free char *text = zip_read(&zip, file, &size, &broken);
    auto_json json_t *manifest = text ? manifest_parse_leniently(file, text, size, &broken) : NULL;
    if (manifest)
        peek_answer(peek, PEEK_INSTALLED, manifest, zip_has(&zip, gyp));
}

static void read_directory(struct survey *survey, const char *place, struct peek *peek)
{
    const struct identity *identity = &peek->package->identity;
    const struct reading *reading = &survey->reading;
    auto_free char *path = path_join(survey->empty.root, place),
                   *location = reading_link_target(reading, path);
    struct error unreadable;
    if (!location || !path_stays_inside(location) || !tree_location_alias(location))
        return;
    auto_json json_t *manifest = reading_manifest(reading, location, &unreadable);
    const bool claims_it =
        str_equal(json_text(manifest, "name"), identity->name) &&
        (!identity->version || str_equal(json_text(manifest, "version"), identity->version));
    if (!claims_it || is_committed(survey, location))
        return;
    peek_answer(peek, PEEK_INSTALLED, manifest, reading_has_file(reading, location, "binding.gyp"));
    if (identity->kind == SOURCE_GIT && reading_needs_prepare(reading, location, manifest))
        peek_add_preparation(peek, manifest);
}

static bool have_same_scripts(const struct peek *a, const struct peek *b)
{
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (!str_equal(a->scripts[event], b->scripts[event]))
            return false;
    return true;
}

/* A tarball can hold a directory that claims to be any release, so all that claim this one have to agree. */
static void answer(struct survey *survey, struct peek *peek)
{
    auto_strv struct strv locations = {0};
    const bool is_told = peek_places_find(&survey->places, peek->package, &locations) ||
                         is_told_by_name(survey, &peek->package->identity);
    strv_foreach (location, &locations) {
        AUTO(peek_free) struct peek found = {.package = peek->package};
        if (strstr(location, ".zip/node_modules/"))
            read_archive(survey->empty.root, location, &found);
        else if (is_told)
            read_directory(survey, location, &found);
        if (found.source == PEEK_UNKNOWN)
            continue;
        if (peek->source != PEEK_UNKNOWN && !have_same_scripts(peek, &found)) {
            peek_free(peek);
            peek->source = PEEK_UNKNOWN;
            return;
        }
        peek_free(peek);
        peek->source = found.source;
        for (enum tree_event event = 0; event < TREE_EVENTS; event++)
            peek->scripts[event] = TAKE(found.scripts[event]);
    }
}

void peek_installed(const struct peek_request *request, struct peek *peeks, size_t count)
{
    const struct project *project = request->work.project;
    AUTO(survey_free)
    struct survey survey = {request, .empty.root = str_copy(project->root), .committed = json_object(),
                            .asked = json_object()};
    survey.reading = (struct reading){.project = project, .tree = &survey.empty, .root = -1};
    struct error unreadable; /* nothing then tells what a script has changed */
    if (manager_has_file(project->root, "node_modules") &&
        !marker_list_builds(project->root, &survey.reading.builds, &unreadable))
        return;
    peek_places_read(project, &survey.places);
    for (const struct peek *peek = peeks; peek < peeks + count; peek++) {
        auto_free char *release = release_of(&peek->package->identity);
        json_object_set_new_nocheck(survey.asked, release, json_object());
    }
    note_bytes(&survey, request->work.locked);
    if (request->base.locked)
        note_bytes(&survey, request->base.locked);
    for (struct peek *peek = peeks; peek < peeks + count; peek++)
        if (peek_is_open(peek) && peek_side_of(request, peek)->project->manager == project->manager)
            answer(&survey, peek);
}
