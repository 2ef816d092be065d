#include "scripts/adopt.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "stage/marker.h"

#include <sodium.h>
#include <string.h>

enum {
    TAR_BLOCK = 512,
    TAR_END = 2 * TAR_BLOCK,
};

/* A package's files and links, without the packages nested in it. */
struct survey {
    struct timespec installed; /* when npm last wrote its record of the tree */
    struct adopt_files *files; /* those not changed since then: a later edit is not npm's */
    uint32_t tar_bytes;        /* the size of a plain tar of them, modulo 2^32 as gzip keeps it */
    size_t shared, unshared;   /* programs that have another hard link; files that have none */
};

void adopt_files_add(struct adopt_files *files, const char *path, off_t size)
{
    if (strset_add(&files->paths, path))
        *MEM_APPEND(files->sizes, files->count) = size;
}

void adopt_files_free(struct adopt_files *files)
{
    strset_free(&files->paths);
    free(files->sizes);
}

static bool is_later(const struct timespec *a, const struct timespec *b)
{
    return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

static void survey_directory(struct survey *survey, int dir, const char *prefix, int depth)
{
    auto_strv struct strv names = {0};
    struct error ignored; /* a file that is missed is no evidence, so the scripts run */
    if (dir < 0 || depth > DIR_MOST_DEPTH || !dir_list(dir, ".", &names, &ignored))
        return;
    strv_foreach (name, &names) {
        struct stat status;
        if (str_equal(name, "node_modules") || str_equal(name, MARKER_FILE) ||
            fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        auto_free char *path = str_format("%s/%s", prefix, name);
        if (S_ISDIR(status.st_mode)) {
            auto_fd int inner = dir_open(dir, name);
            survey_directory(survey, inner, path, depth + 1);
            continue;
        }
        if (!is_later(&status.st_mtim, &survey->installed))
            adopt_files_add(survey->files, path, status.st_size);
        survey->tar_bytes += TAR_BLOCK + (uint32_t)(status.st_size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
        survey->shared += status.st_nlink > 1 && status.st_mode & S_IXUSR;
        survey->unshared += status.st_nlink == 1;
    }
}

/* npm's cache keeps a tarball under its SHA-512. */
static char *cached_tarball(const struct script_context *context, const char *checksum)
{
    const char *encoded = checksum ? strstr(checksum, "sha512-") : NULL;
    if (!encoded)
        return NULL;
    encoded += strlen("sha512-");
    unsigned char digest[crypto_hash_sha512_BYTES] = {0};
    char hex[2 * sizeof digest + 1];
    if (sodium_base642bin(digest, sizeof digest, encoded, strcspn(encoded, " "), NULL, NULL, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return NULL;
    sodium_bin2hex(hex, sizeof hex, digest, sizeof digest);
    const char *setting = strv_getenv(&context->npmrc.settings, "npm_config_cache");
    const char *in_home = setting ? str_after(setting, "~/") : ".npm";
    auto_free char *cache =
        in_home ? path_join(context->user_dirs->home, in_home) : path_join(context->project->start, setting);
    return str_format("%s/_cacache/content-v2/sha512/%.2s/%.2s/%s", cache, hex, hex + 2, hex + 4);
}

/* Most packages that were never built stop here, and their tarball is not unpacked. */
static bool has_size(const char *tarball, uint32_t tar_bytes)
{
    auto_fd int fd = open(tarball, O_RDONLY | O_CLOEXEC);
    uint32_t trailer;
    return fd >= 0 && lseek(fd, -(off_t)sizeof trailer, SEEK_END) >= 0 &&
           read(fd, &trailer, sizeof trailer) == sizeof trailer && le32toh(trailer) == tar_bytes;
}

/* Crosses a file off if it is as the tarball has it. */
static void cross_off(struct adopt_files *files, const struct tree_package *package, const char *path,
                      off_t size)
{
    bool is_bin = false; /* npm drops a carriage return from a bin's first line */
    for (size_t i = 0; i < package->bin_count; i++)
        is_bin |= str_equal(path + 1, package->bins[i].target);
    const size_t index = strset_find(&files->paths, path);
    off_t *found = index == STRSET_ABSENT ? NULL : &files->sizes[index];
    if (found && (*found == size || (is_bin && *found + 1 == size)))
        *found = ADOPT_CROSSED_OFF;
}

/* A line is "MODE OWNER SIZE DATE TIME TOP/PATH". */
static void cross_off_line(struct adopt_files *files, const struct tree_package *package, const char *line)
{
    off_t size = 0;
    for (int field = 0; field < 5; field++) {
        if (field == 2)
            size = strtoll(line, NULL, 10);
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    auto_free char *path = str_copy(strchr(line, '/'));
    if (!path)
        return;
    path_clean(path);
    cross_off(files, package, path, size);
    if (str_ends(path, "/.gitignore")) {
        memcpy(path + strlen(path) - strlen("gitignore"), "npmignore", sizeof "npmignore");
        cross_off(files, package, path, size);
    }
}

size_t adopt_cross_off(struct adopt_files *files, const struct tree_package *package, const char *listing)
{
    auto_strv struct strv lines = {0};
    strv_split(&lines, listing, '\n');
    strv_foreach (line, &lines)
        cross_off_line(files, package, line);
    size_t remaining = 0;
    for (size_t i = 0; i < files->count; i++)
        remaining += files->sizes[i] != ADOPT_CROSSED_OFF;
    return remaining;
}

static bool list_tarball(const struct script_context *context, const char *tarball, struct buffer *listing)
{
    auto_strv struct strv env = {0};
    auto_free char *search_path = strv_join(&context->toolchain.path, ":");
    strv_setenv(&env, "PATH", search_path);
    char *tar = process_find("tar", search_path);
    if (!tar)
        return false;
    auto_strv struct strv argv = {0};
    strv_take(&argv, tar);
    strv_split(&argv, "--list --verbose --numeric-owner --quoting-style=literal --force-local --file", ' ');
    strv_add(&argv, tarball);
    const struct process process = {.argv = &argv, .env = &env, .output = listing, .quiet = true};
    int status;
    struct error ignored; /* the caller then judges without the tarball */
    return process_run(&process, &status, &ignored) && status == 0;
}

enum adopt_evidence adopt_examine(const struct script_context *context, const struct tree_package *package)
{
    if (package->fresh || package->role != TREE_INSTALLED)
        return ADOPT_NONE;
    auto_free char *record = path_join(context->project->root, "node_modules/.package-lock.json");
    struct stat status = {0};
    stat(record, &status); /* without the record, every file counts as changed later */
    AUTO(adopt_files_free) struct adopt_files files = {0};
    struct survey survey = {.installed = status.st_mtim, .files = &files, .tar_bytes = TAR_END};
    auto_free char *path = tree_path(context->tree, package);
    auto_fd int dir = dir_open(AT_FDCWD, path);
    survey_directory(&survey, dir, "", 0);

    auto_free char *tarball = cached_tarball(context, package->identity.checksum);
    if (tarball && has_size(tarball, survey.tar_bytes))
        return ADOPT_NONE;
    auto_buffer struct buffer listing = {0};
    if (tarball && path_exists(tarball) && list_tarball(context, tarball, &listing))
        return adopt_cross_off(&files, package, buffer_text(&listing)) ? ADOPT_CERTAIN : ADOPT_NONE;
    /* npm unpacks no hard link, and a store links every file: a lone linked program is a script's work. */
    return survey.shared && survey.unshared ? ADOPT_LIKELY : ADOPT_NONE;
}
