#include "policy/granted_links.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "policy/outside.h"
#include "policy/remedy.h"

static void describe(const struct anchors *anchors, const char *path, const char *label, const char *verb,
                     struct strv *notices)
{
    struct error unresolvable; /* the jail gives nothing for it */
    auto_free char *named = anchor_expand(anchors, path);
    auto_free char *real = named ? path_resolve(named, &unresolvable) : NULL;
    auto_free char *shown = remedy_typed_path(path);
    if (outside_is_named(path))
        outside_describe(anchors, path, str_equal(verb, "write"), label, notices);
    if (real && !str_equal(real, named) && !(outside_is_named(path) && outside_why_void(anchors, real)))
        strv_addf(notices, "%s leads through a link: what %s may %s is %s", shown, label, verb, real);
}

void granted_links_describe(const struct anchors *anchors, const struct permit *permit, const char *label,
                            struct strv *notices)
{
    strv_foreach (path, &permit->read_paths)
        describe(anchors, path, label, "read", notices);
    strv_foreach (path, &permit->write_paths)
        describe(anchors, path, label, "write", notices);
    strv_foreach (cache, &permit->home_caches) {
        auto_free char *path = str_format("%s%s", anchor_prefix(ANCHOR_HOME), cache);
        describe(anchors, path, label, "write", notices);
    }
}
