#include "scripts/project/project_marker.h"

#include "base/str.h"
#include "scripts/built_marker.h"

#include <string.h>

/* A marker's fingerprint is this, or two digests: of the tree with the commands, and of what the package
 * depends on. */
#define OWED "owed"

/* The events whose commands a fingerprint always has, in its order; it has the others only where they exist.
 */
static const char *const root_events[] = {"preinstall", "install", "postinstall", "prepublish",
                                          "preprepare", "prepare", "postprepare", NULL};
static const char *const workspace_events[] = {"preinstall", "prepare", "install", "postinstall", NULL};
static const char *const other_root_events[] = {"predependencies", "dependencies", "postdependencies",
                                                "pnpm:devPreinstall", NULL};
static const char *const other_workspace_events[] = {"prepublish", "preprepare", "postprepare", NULL};

/* Returns whether there is a command. */
static bool add_commands(struct buffer *text, const struct tree_package *package)
{
    const bool root = package->role == TREE_ROOT;
    const char *const *const lists[] = {root ? root_events : workspace_events,
                                        root ? other_root_events : other_workspace_events};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *event = lists[i]; *event; event++) {
            const char *command = lifecycle_script(package, *event);
            buffer_adds(text, command ? hash_text(command).hex : i ? "" : "-");
            any |= command != NULL;
        }
    }
    buffer_adds(text, "-");
    return any;
}

bool project_marker_is_needed(const struct tree_package *package)
{
    auto_buffer struct buffer text = {0};
    return !tree_is_dependency(package) && add_commands(&text, package);
}

struct hash project_marker_tree_digest(const struct tree *tree)
{
    auto_buffer struct buffer text = {0};
    tree_foreach (package, tree) {
        const struct identity *identity = &package->identity;
        if (package->role == TREE_INSTALLED && !package->optional)
            buffer_addf(&text, "%s %s\n", package->location, identity->version ? identity->version : "");
    }
    return hash_text(buffer_text(&text));
}

static struct hash fingerprint_of(const struct hash *digest, const struct tree_package *package)
{
    auto_buffer struct buffer text = {0};
    buffer_adds(&text, digest->hex);
    add_commands(&text, package);
    return hash_text(buffer_text(&text));
}

static bool any_edge(const void *context, const struct tree_package *from, const struct tree_edge *edge)
{
    (void)context, (void)from, (void)edge;
    return true;
}

/* Where the packages lie does not count. */
static struct hash needs_digest(const struct tree *tree, const bool *needed)
{
    auto_strv struct strv labels = {0};
    tree_foreach (package, tree)
        if (needed[package - tree->packages])
            strv_take(&labels, tree_is_dependency(package) ? identity_label(&package->identity)
                                                           : str_copy(package->location));
    strv_sort_unique(&labels);
    auto_free char *text = strv_join(&labels, "\n");
    return hash_text(text);
}

bool project_marker_is_current(const struct tree *tree, const struct hash *digest,
                               const struct tree_package *package)
{
    auto_built_marker struct built_marker marker = built_marker_read(tree, package);
    return marker.fingerprint && str_starts(marker.fingerprint, fingerprint_of(digest, package).hex);
}

enum own_state project_marker_state(const struct tree *tree, const struct tree_package *package,
                                    const struct strv *built)
{
    if (!project_marker_is_needed(package))
        return OWN_DONE;
    auto_built_marker struct built_marker marker = built_marker_read(tree, package);
    auto_free bool *needed = tree_closure(tree, package, any_edge, NULL);
    bool owed = str_equal(marker.fingerprint, OWED);
    strv_foreach (location, built) {
        const struct tree_package *dependency = tree_find(tree, location);
        owed |= dependency && needed[dependency - tree->packages];
    }
    return owed                                                                                 ? OWN_OWED
           : marker.fingerprint && str_ends(marker.fingerprint, needs_digest(tree, needed).hex) ? OWN_DONE
                                                                                                : OWN_CHANGED;
}

bool project_marker_set_owed(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    return built_marker_set(tree, package, OWED, NULL, err);
}

bool project_marker_set_done(const struct tree *tree, const struct hash *digest,
                             const struct tree_package *package, struct error *err)
{
    auto_free bool *needed = tree_closure(tree, package, any_edge, NULL);
    auto_free char *both =
        str_format("%s %s", fingerprint_of(digest, package).hex, needs_digest(tree, needed).hex);
    return built_marker_set(tree, package, both, NULL, err);
}
