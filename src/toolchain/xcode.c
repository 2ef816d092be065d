#include "toolchain/xcode.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/platform.h"
#include "os/process.h"

#include <string.h>

/* The file's name, and that of the variable which moves it. */
#define CACHE "xcrun_db"
#define IN_BUNDLE "/Contents/Developer"
#define VERSION_CHARACTERS "0123456789.ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
    MOST_PLIST_BYTES = 64 << 10,
    MOST_CACHE_BYTES = 4 << 20,
};

/* Where xcode-select keeps its choice, and then what is used when there is none. */
static const char *const selections[] = {"/private/var/select/developer_dir",
                                         "/private/var/db/xcode_select_link", "/Applications/Xcode.app",
                                         "/Library/Developer/CommandLineTools"};

/* Xcode's, and then that of the Command Line Tools. */
static const char *const bins[] = {"Toolchains/XcodeDefault.xctoolchain/usr/bin", "usr/bin"};
static const char *const sdks[] = {"Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk", "SDKs/MacOSX.sdk"};

static bool is_macos(void)
{
    return str_equal(this_platform.name, "macos");
}

static char *first_below(const struct search *search, const char *dir, const char *const *names, size_t count)
{
    char *real = NULL;
    for (size_t i = 0; !real && i < count; i++) {
        auto_free char *path = path_join(dir, names[i]);
        real = search_resolve(search, path);
    }
    return real;
}

/* A choice may name the bundle or the directory in it. Only one with an SDK is taken for the tools. */
static char *developer_dir_at(const struct search *search, const char *choice)
{
    auto_free char *inner = str_format("%s" IN_BUNDLE, choice);
    auto_free char *dir = search_resolve(search, inner) ?: search_resolve(search, choice);
    auto_free char *sdk = dir ? first_below(search, dir, sdks, COUNT_OF(sdks)) : NULL;
    return sdk ? TAKE(dir) : NULL;
}

static char *find_developer_dir(const struct search *search)
{
    const char *named = strv_getenv(search->request->env, "DEVELOPER_DIR");
    if (named && *named)
        return developer_dir_at(search, named);
    char *dir = NULL;
    for (size_t i = 0; !dir && i < COUNT_OF(selections); i++)
        dir = developer_dir_at(search, selections[i]);
    return dir;
}

static void put_before_system(struct search *search, const char *dir)
{
    auto_strv struct strv path = search->user_path;
    search->user_path = (struct strv){0};
    strv_foreach (entry, &path) {
        for (size_t i = 0; str_equal(entry, "/usr/bin") && i < COUNT_OF(bins); i++) {
            auto_free char *bin = path_join(dir, bins[i]);
            if (path_is_directory(bin))
                strv_add_once(&search->user_path, bin);
        }
        strv_add_once(&search->user_path, entry);
    }
}

static void set_default(struct search *search, const char *name, const char *value)
{
    if (!strv_getenv(search->request->env, name))
        strv_setenv(&search->toolchain->env, name, value);
}

/* With no SDK named, the programs in /usr/bin also have the compiler look in /usr/local. */
static void set_variables(struct search *search, const char *dir)
{
    strv_setenv(&search->toolchain->env, "DEVELOPER_DIR", dir);
    const char *named = strv_getenv(search->request->env, "SDKROOT");
    auto_free char *sdk = first_below(search, dir, sdks, COUNT_OF(sdks));
    if (!sdk || (named && named[0] == '/'))
        return;
    strv_setenv(&search->toolchain->env, "SDKROOT", sdk);
    set_default(search, "CPATH", "/usr/local/include");
    set_default(search, "LIBRARY_PATH", "/usr/local/lib");
}

/* The version that follows both texts, or NULL. The caller frees. */
static char *version_after(const char *text, const char *key, const char *sign)
{
    const char *named = strstr(text, key), *found = named ? strstr(named, sign) : NULL;
    const size_t length = found ? strspn(found + strlen(sign), VERSION_CHARACTERS) : 0;
    return length ? str_copy_n(found + strlen(sign), length) : NULL;
}

static char *ask_installer(const struct search *search)
{
    auto_free char *path = strv_join(&search->user_path, ":"), *program = process_find("pkgutil", path);
    auto_free char *real = program ? search_resolve(search, program) : NULL;
    if (!real)
        return NULL;
    auto_strv struct strv argv = {0};
    strv_add(&argv, real);
    strv_add(&argv, "--pkg-info=com.apple.pkg.CLTools_Executables");
    auto_buffer struct buffer output = {0};
    struct error ignored; /* gyp then asks for itself */
    int status;
    process_run(&(struct process){.argv = &argv, .output = &output, .quiet = true}, &status, &ignored);
    return version_after(buffer_text(&output), "\nversion:", " ");
}

/*
 * gyp stops unless xcodebuild or the installer's database gives it a version, and neither is known to answer
 * in a jail. So that one question is answered beforehand.
 */
static void answer_version(struct search *search, const char *bundle)
{
    auto_free char *plist = bundle ? path_join(bundle, "Contents/version.plist") : NULL;
    auto_buffer struct buffer text = {0};
    struct error ignored; /* gyp then asks for itself */
    if (plist)
        file_read(AT_FDCWD, plist, MOST_PLIST_BYTES, &text, &ignored);
    auto_free char *version =
        bundle ? version_after(buffer_text(&text), ">CFBundleShortVersionString<", "<string>")
               : ask_installer(search);
    auto_free char *build = version_after(buffer_text(&text), ">ProductBuildVersion<", "<string>");
    if (version)
        strv_addf(&search->toolchain->wrappers,
                  "xcodebuild=#!/bin/sh\n[ \"$*\" = -version ] || exec /usr/bin/xcodebuild \"$@\"\n"
                  "echo 'Xcode %s'\necho 'Build version %s'\n",
                  version, build ?: "0");
}

void xcode_find(struct search *search)
{
    auto_free char *dir = is_macos() ? find_developer_dir(search) : NULL;
    if (!dir)
        return;
    /* Xcode's programs load frameworks from all over its bundle. */
    auto_free char *bundle =
        str_ends(dir, IN_BUNDLE) ? str_copy_n(dir, strlen(dir) - strlen(IN_BUNDLE)) : NULL;
    if (!search_open(search, bundle ?: dir))
        return;
    search_open(search,
                "/Library/Preferences/com.apple.dt.Xcode.plist"); /* says that the licence is accepted */
    put_before_system(search, dir);
    set_variables(search, dir);
    answer_version(search, bundle);
}

void xcode_copy_cache(const struct user_dirs *user_dirs, const char *temporary, struct strv *env)
{
    if (!is_macos())
        return;
    auto_free char *users = path_join(user_dirs->temporary, CACHE), *copy = path_join(temporary, CACHE);
    auto_buffer struct buffer text = {0};
    struct error ignored; /* the tools then fill it anew */
    auto_fd int fd = path_open_nofollow(users, O_RDONLY | O_NONBLOCK, 0);
    if (fd >= 0 && file_read_fd(fd, MOST_CACHE_BYTES, &text))
        file_replace(copy, buffer_text(&text), text.length, 0600, FILE_UNSYNCED, &ignored);
    strv_setenv(env, CACHE, copy);
}
