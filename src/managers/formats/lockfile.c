#include "managers/formats/lockfile.h"

#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"

#include <string.h>

json_t *lockfile_read(const char *dir, const char *name, lockfile_parser *parse, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer content = {0};
    if (file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return parse(path, buffer_text(&content), content.length, err);
    error_as(err, ERROR_INPUT);
    return NULL;
}

bool lockfile_is_group(const char *key)
{
    static const char *const groups[] = {"dependencies", "optionalDependencies", "peerDependencies",
                                         "peerDependenciesMeta"};
    return str_among(key, groups, COUNT_OF(groups));
}
