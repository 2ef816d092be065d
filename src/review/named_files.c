#include "review/named_files.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/pnpm/pnpm.h"
#include "os/json_file.h"
#include "tree/manifest.h"

#include <string.h>

void named_files_list_dirs(const char *root, struct strv *dirs)
{
    strv_add(dirs, root[0] ? root : ".");
    while (!str_equal(dirs->items[dirs->count - 1], "."))
        strv_take(dirs, path_parent(dirs->items[dirs->count - 1]));
}

void named_files_list_approvals(const char *root, struct strv *paths)
{
    struct error broken; /* reading the project reports it */
    auto_json json_t *manifest = manifest_read_own(root, &broken);
    auto_json json_t *settings = yaml_read_settings(root, PNPM_SETTINGS_FILE, &broken);
    const json_t *const holders[] = {json_object_get(manifest, "pnpm"), settings};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        const char *path = json_text(holders[i], "onlyBuiltDependenciesFile");
        if (path)
            strv_add(paths, path);
    }
}

/* A checkout may have CRLF where the commit has LF. */
static bool read_with_lf(const char *dir, const char *name, struct buffer *content)
{
    struct error unreadable;
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer raw = {0};
    if (!file_read(AT_FDCWD, path, JSON_MOST_BYTES, &raw, &unreadable))
        return false;
    const char *at = buffer_text(&raw), *const end = at + raw.length;
    for (const char *next; (next = memmem(at, (size_t)(end - at), "\r\n", 2)); at = next + 1)
        buffer_add(content, at, (size_t)(next - at));
    buffer_add(content, at, (size_t)(end - at));
    return true;
}

bool named_files_equal(const char *a, const char *b, const char *path)
{
    auto_buffer struct buffer first = {0}, second = {0};
    return read_with_lf(a, path, &first) && read_with_lf(b, path, &second) && first.length == second.length &&
           memcmp(buffer_text(&first), buffer_text(&second), first.length) == 0;
}
