#include "policy/unwritable.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file_names.h"

static const char *const usual_places[] = {
    "$project/.pnp.cjs",
    "$project/.pnp.loader.mjs",
    "$project/.pnp.data.json",
    "$project/.yarn/cache",
    "$project/.yarn/releases",
    "$project/.yarn/plugins",
    "$project/.yarn/install-state.gz",
    "$home/.yarn/berry",
};

void unwritable_list(const struct anchors *anchors, struct strv *paths)
{
    for (size_t i = 0; anchors->manager_files && i < anchors->manager_files->count; i++) {
        struct error unresolvable; /* a script cannot get there either */
        auto_free char *real = path_resolve(anchors->manager_files->items[i], &unresolvable);
        if (real && !path_below(anchors->project, real) && !path_below(anchors->user_dirs->home, real))
            strv_add_once(paths, real);
    }
}

/* A whole scope has them carved out. An unplugged package may be granted, but not all at once. */
static bool meets_usual_place(const struct anchors *anchors, const char *absolute)
{
    auto_free char *anchored = anchor_from_absolute(anchors, absolute);
    if (!anchored || anchor_whole_scope(anchored))
        return false;
    auto_free char *path = file_names_key(anchored);
    bool found = anchor_covers(path, "$project/.yarn/unplugged");
    for (size_t i = 0; i < COUNT_OF(usual_places); i++)
        found = found || anchor_covers(usual_places[i], path) || anchor_covers(path, usual_places[i]);
    return found;
}

bool unwritable_at(const struct anchors *anchors, const char *path)
{
    auto_free char *absolute = anchor_expand(anchors, path);
    if (!absolute || anchors->of_profile)
        return false;
    struct error unresolvable; /* the stage refuses such a path */
    auto_free char *real = path_resolve(absolute, &unresolvable) ?: str_copy(absolute);
    auto_strv struct strv files = {0};
    unwritable_list(anchors, &files);
    bool found = meets_usual_place(anchors, absolute) || meets_usual_place(anchors, real);
    strv_foreach (file, &files)
        found = found || path_below(real, file);
    return found;
}
