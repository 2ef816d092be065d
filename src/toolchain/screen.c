#include "toolchain/screen.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system_dirs.h"

enum {
    MOST_FILE_BYTES = 256 << 10,
    MOST_ENTRIES = 4096, /* that are looked at in one tree, level by level */
};

bool screen_has_any(const char *dir, enum row_kind kind)
{
    table_foreach (name, NULL, kind) {
        auto_free char *path = path_join(dir, name);
        if (path_exists(path))
            return true;
    }
    return false;
}

static bool has_credential(const struct search *search, const char *path)
{
    auto_buffer struct buffer text = {0};
    struct error unread; /* it is then not known to have none */
    return !file_read(AT_FDCWD, path, MOST_FILE_BYTES, &text, &unread) ||
           search->request->has_credential(buffer_text(&text));
}

void screen_prefix(struct search *search, const char *prefix)
{
    if (!search_is_new(search, "screened", prefix))
        return;
    auto_strv struct strv hidden = {0}, screened = {0};
    table_foreach (pattern, NULL, ROW_HIDDEN)
        search_glob(search, prefix, pattern, &hidden);
    table_foreach (pattern, NULL, ROW_SCREENED)
        search_glob(search, prefix, pattern, &screened);
    strv_foreach (path, &screened)
        if (has_credential(search, path))
            strv_add(&hidden, path);
    strv_foreach (path, &hidden)
        search_hide(search, path);
    if (search_covers(search, prefix) && !system_dirs_cover(prefix))
        search_hide_secrets_in(search, prefix);
}

bool screen_tree(struct search *search, const char *path)
{
    if (screen_has_any(path, ROW_CHECKOUT))
        return false;
    auto_strv struct strv dirs = {0}, secrets = {0};
    strv_add(&dirs, path);
    for (size_t i = 0, seen = 0; i < dirs.count && seen < MOST_ENTRIES; i++) {
        auto_strv struct strv names = {0};
        struct error unlisted; /* for a script too */
        dir_list(AT_FDCWD, dirs.items[i], &names, &unlisted);
        if (strv_has(&names, ".git"))
            return false;
        strv_foreach (name, &names) {
            auto_free char *entry = path_join(dirs.items[i], name);
            struct stat status;
            if (table_is_secret(name))
                strv_add(&secrets, entry);
            else if (seen++ < MOST_ENTRIES && lstat(entry, &status) == 0 && S_ISDIR(status.st_mode))
                strv_add(&dirs, entry);
        }
    }
    strv_foreach (secret, &secrets)
        search_hide(search, secret);
    return true;
}
