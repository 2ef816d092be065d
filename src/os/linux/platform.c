#include "os/platform.h"

const struct platform this_platform = {
    .name = "linux",
    .node_name = "linux",
    .cache = ".cache",
    .config = ".config",
    .data = ".local/share",
};
