#include "base/path.h"

#include "base/auto.h"
#include "base/str.h"

#include <string.h>

char *path_join(const char *dir, const char *name)
{
    if (name[0] == '/' || !name[0])
        return str_format("%s", name[0] ? name : dir);
    return str_format("%s%s%s", dir, str_ends(dir, "/") ? "" : "/", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return str_format(".");
    return str_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

void path_list_parents(const char *path, struct strv *parents)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        strv_take(parents, str_copy_n(path, (size_t)(slash - path)));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void path_clean(char *path)
{
    if (!path[0])
        return;
    char *const start = path + (path[0] == '/');
    char *out = start, *floor = start; /* a relative path's leading ".." stay, below `floor` */
    for (const char *in = start; *in;) {
        const size_t length = strcspn(in, "/");
        const bool up = length == 2 && in[0] == '.' && in[1] == '.';
        if (up && out > floor) {
            while (out > floor && *--out != '/')
                continue;
        } else if (length && !(length == 1 && in[0] == '.') && !(up && start > path)) {
            if (out > start)
                *out++ = '/';
            memmove(out, in, length);
            out += length;
            if (up)
                floor = out;
        }
        in += length + (in[length] == '/');
    }
    if (out == path)
        *out++ = '.';
    *out = '\0';
}

const char *path_below(const char *path, const char *dir)
{
    const char *rest = str_after(path, dir);
    if (!rest || !*rest || strcmp(dir, "/") == 0)
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_stays_inside(const char *path)
{
    return path[0] && path[0] != '/' && strcmp(path, "..") != 0 && !str_starts(path, "../") &&
           !str_ends(path, "/..") && !strstr(path, "/../");
}

char *path_relative(const char *from, const char *to)
{
    const char *inside = path_below(to, from);
    if (inside)
        return str_format("%s", inside);
    auto_free char *parent = path_parent(from), *rest = path_relative(parent, to);
    return path_join("..", rest);
}
