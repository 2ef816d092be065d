#include "review/compare.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/peek/local.h"
#include "review/named_files.h"

#include <string.h>

static bool have_same_listed_patches(const char *old_root, const char *root)
{
    auto_strv struct strv old_paths = {0}, old_keys = {0}, paths = {0}, keys = {0};
    peek_list_patches(old_root, &old_paths, &old_keys);
    peek_list_patches(root, &paths, &keys);
    bool same = paths.count == old_paths.count;
    for (size_t i = 0; same && i < paths.count; i++)
        same = str_equal(keys.items[i], old_keys.items[i]) && str_equal(paths.items[i], old_paths.items[i]) &&
               named_files_equal(old_root, root, paths.items[i]);
    return same;
}

/* Yarn lists none, and has a patch in the package's key. */
static const char *patch_in_key(const struct release *release)
{
    return strstr(release->package->lock_key ?: "", "@patch:");
}

void compare_patches(const struct comparison *comparison)
{
    const struct side *base = comparison->base, *work = comparison->work;
    if (!base->release_count)
        return;
    const bool same_list = have_same_listed_patches(base->project.root, work->project.root);
    auto_free struct peek *peeks = mem_alloc(2 * work->release_count, sizeof *peeks);
    size_t count = 0;
    for (const struct release *now = work->releases; now < work->releases + work->release_count; now++) {
        if (!now->same || (same_list && str_equal(patch_in_key(now), patch_in_key(now->former))))
            continue;
        peeks[count++] = (struct peek){.package = now->package};
        peeks[count++] = (struct peek){.package = now->former->package, .of_base = true};
    }
    const struct peek_request request = {.work = {&work->project, &work->tree},
                                         .base = {&base->project, &base->tree},
                                         .commit = comparison->commit,
                                         .offline = comparison->offline};
    peek_patched(&request, peeks, count);
    for (size_t i = 0; i < count; i += 2) {
        work->release_of[peeks[i].package - work->tree.packages]->repatched =
            peeks[i].why || peeks[i + 1].why;
        peek_free(&peeks[i]);
        peek_free(&peeks[i + 1]);
    }
}
