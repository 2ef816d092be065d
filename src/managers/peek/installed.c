#include "managers/peek/installed.h"

#include "base/str.h"
#include "managers/peek/answer.h"
#include "managers/tree_read.h"

void peek_installed(const struct peek_request *request, struct peek *peeks, size_t count)
{
    auto_tree struct tree tree = {0};
    struct error not_installed;
    if (!tree_read(request->work.project, &(struct tree_options){.mode = TREE_EITHER}, &tree, &not_installed))
        return;
    for (struct peek *peek = peeks; peek < peeks + count; peek++) {
        const struct identity *wanted = &peek->package->identity;
        tree_foreach (package, &tree) {
            const struct identity *found = &package->identity;
            if (!peek_is_open(peek) || found->commands_unknown || found->kind != wanted->kind ||
                !str_equal(found->name, wanted->name) || !str_equal(found->version, wanted->version) ||
                !str_equal(found->checksum, wanted->checksum))
                continue;
            for (enum tree_event event = 0; event < TREE_EVENTS; event++)
                peek->scripts[event] = str_copy(package->scripts[event]);
            if (package->needs_prepare)
                peek_add_preparation(peek, package->manifest);
            peek->source = PEEK_INSTALLED;
        }
    }
}
