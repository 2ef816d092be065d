#include "scripts/remedy/hooks.h"

#include "base/path.h"
#include "base/str.h"
#include "policy/hints.h"

#include <ctype.h>

static bool speaks_of_hooks(const json_t *manifest)
{
    auto_json json_t *words =
        json_pack("[O* O* O*]", json_object_get(manifest, "name"), json_object_get(manifest, "description"),
                  json_object_get(manifest, "keywords"));
    auto_free char *text = json_dumps(words, JSON_COMPACT);
    for (char *at = text; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text && hints_match(HINT_HOOKS, text);
}

/* A wider grant leaves the hooks out, so only one that names them, or one of them, counts. */
static bool may_write(const struct call *call, const char *hooks)
{
    for (const struct stage_path *each = call->stage.paths; each < call->stage.paths + call->stage.path_count;
         each++)
        if (each->kind == STAGE_PATH && path_below(each->path, hooks))
            return true;
    return false;
}

void hooks_find_missed(struct missed *missed, const struct script_context *context,
                       const struct tree_package *package, const struct call *call)
{
    auto_free char *hooks = context->project->git ? path_join(context->project->git, "hooks") : NULL;
    if (hooks && speaks_of_hooks(package->manifest) && !may_write(call, hooks))
        missed_add(missed, MISSED_HOOKS, hooks, NULL);
}
