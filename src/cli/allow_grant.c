#include "cli/allow_grant.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "policy/host.h"
#include "policy/unwritable.h"

#include <string.h>

/* With no project, a relative path starts from the working directory. The caller frees. */
static char *locate(const struct subject *subject, const char *typed, struct error *err)
{
    if (!subject->outside || (typed[0] && strchr("/~$", typed[0])))
        return str_copy(typed);
    auto_free char *here = path_resolve(".", err);
    return here ? str_format("%s/%s", here, typed) : NULL;
}

static bool read_paths(const struct arguments *args, const struct subject *subject,
                       const struct anchors *anchors, const char *flag, struct strv *paths, struct error *err)
{
    const bool removing = arguments_has(args, "remove");
    auto_strv struct strv typed = {0};
    arguments_values(args, flag, &typed);
    strv_foreach (text, &typed) {
        auto_free char *located = locate(subject, text, err);
        char *path = located ? (removing ? anchor_to_remove : anchor_from_user)(anchors, located, err) : NULL;
        if (!path)
            return error_wrap(err, "--%s", flag);
        strv_take(paths, path);
        if (removing) {
            /* It may have been stored where it lay under no anchor. */
            if (text[0] == '/')
                strv_add(paths, text);
            continue;
        }
        if (str_equal(flag, "write") && !anchor_check_writable(path, err))
            return error_wrap(err, "--write");
        if (str_equal(flag, "write") && unwritable_at(anchors, path))
            return error_input(err, "--write: cannot grant \"%s\": " UNWRITABLE_REASON, text);
        auto_free char *absolute = anchor_expand(anchors, path);
        if (!absolute && anchors->deps && !anchor_whole_scope(path) &&
            str_starts(path, anchor_prefix(ANCHOR_DEP)))
            return error_input(err, "--%s: %s is not in an installed dependency of %s", flag, text,
                               subject->word);
    }
    return true;
}

bool allow_grant_read(const struct arguments *args, const struct subject *subject,
                      const struct tree_package *package, struct grant *grant, struct error *err)
{
    const bool removing = arguments_has(args, "remove");
    auto_script_anchors struct script_anchors found;
    subject_anchors(subject, package, &found);
    if (!read_paths(args, subject, &found.anchors, "read", &grant->read_paths, err) ||
        !read_paths(args, subject, &found.anchors, "write", &grant->write_paths, err))
        return false;
    auto_strv struct strv hosts = {0};
    arguments_values(args, "host", &hosts);
    strv_foreach (typed, &hosts) {
        char *host = host_canonical(typed, err);
        if (!host)
            return error_wrap(err, "--host");
        strv_take(&grant->hosts, host);
    }
    arguments_values(args, "env", &grant->env);
    strv_foreach (name, &grant->env) {
        if (!grant_check_env(name, GRANT_BY_USER, err))
            return error_wrap(err, "--env");
        if (!removing && !subject->is_project && grant_why_unpassable(name))
            return error_input(err, "--env: cannot pass %s: %s", name, grant_why_unpassable(name));
    }
    arguments_values(args, "bin", &grant->bins);
    strv_foreach (name, &grant->bins)
        if (!grant_check_bin(name, err))
            return error_wrap(err, "--bin");
    grant_fit_scopes(grant);
    if (!removing) /* a read that a write covers may be stored by itself */
        grant_tidy(grant);
    return true;
}
