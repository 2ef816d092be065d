#include "scripts/project/project_anchors.h"

#include "base/path.h"

void project_anchors_find(struct script_anchors *found, const struct project *project,
                          const struct user_dirs *user_dirs)
{
    *found = (struct script_anchors){.modules = path_join(project->root, "node_modules")};
    found->anchors = (struct anchors){.project = project->root,
                                      .git = project->git,
                                      .modules = found->modules,
                                      .user_dirs = user_dirs,
                                      .of_profile = true};
}
