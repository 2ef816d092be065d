#include "managers/own_tree.h"

#include "base/str.h"
#include "managers/read/reading.h"
#include "managers/workspaces.h"

bool own_tree_read(const struct project *project, struct tree *tree, struct error *err)
{
    tree->root = str_copy(project->root);
    AUTO(reading_free) struct reading reading = {.project = project, .tree = tree, .root = -1};
    workspaces_list(project->root, &project->workspaces, &reading.workspaces);
    if (!reading_add_directory(&reading, "", TREE_ROOT, err))
        return false;
    strv_foreach (location, &reading.workspaces)
        if (!reading_add_directory(&reading, location, TREE_WORKSPACE, err))
            return false;
    reading_connect(&reading);
    return true;
}
