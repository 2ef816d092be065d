#include "scripts/addon.h"

#include "base/path.h"
#include "base/str.h"
#include "os/mapping.h"
#include "os/nofollow.h"

#include <string.h>

/* The two symbols by which such an addon registers itself with Node. */
static const char *const symbols[] = {"node_module_register", "node_register_module_v"};

static bool needs_one_abi(const char *file)
{
    auto_mapping struct mapping content = {0};
    if (!mapping_open(&content, path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0)))
        return true; /* at worst, the package is built again under another Node */
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (memmem(content.bytes, content.length, symbols[i], strlen(symbols[i])))
            return true;
    return false;
}

bool addon_is_left(const struct stage *stage, const char *root, const json_t *changes)
{
    size_t index;
    const json_t *change;
    json_array_foreach (changes, index, change) {
        if (!json_text(change, "sha256") || !str_ends(json_text(change, "path"), ".node"))
            continue;
        auto_free char *path = path_join(root, json_text(change, "path"));
        auto_free char *file = stage_locate(stage, path, STAGE_AFTER);
        if (file && needs_one_abi(file))
            return true;
    }
    return false;
}
