#include "os/platform.h"

const struct platform this_platform = {
    .name = "macos",
    .node_name = "darwin",
    .cache = "Library/Caches",
    .config = "Library/Preferences",
    .data = "Library",
    .folds_case = true,
};
