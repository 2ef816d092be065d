#include "scripts/project/enclosing.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/user_dirs.h"

#include <string.h>

#define ENCLOSING_NAME "stockade-jail.json"
#define ENCLOSING_FILE "/run/" ENCLOSING_NAME

enum {
    FILE_VERSION = 2
};

/* What the user grants, and for which projects, is none of a script's business. */
static json_t *list_restrictions(const struct policy *user)
{
    auto_policy struct policy kept = {.strict = user && user->strict};
    for (size_t i = 0; user && i < user->entry_count; i++) {
        const struct policy_entry *entry = &user->entries[i];
        struct policy_entry *copy = policy_find_or_add_range(&kept, entry->name, entry->range);
        copy->denial = entry->denial;
        copy->blocked = entry->blocked;
    }
    return policy_to_json(&kept);
}

void enclosing_offer(struct call *call, const char *project, const struct jail_host *host, bool installing,
                     const struct policy *user)
{
    auto_json json_t *file =
        json_pack("{si so ss sb so so so}", "version", FILE_VERSION, "project", json_from_bytes(project),
                  "tier", host->tier, "installing", installing, "policy",
                  json_from_bytes(user ? user->name : NULL), "restrictions", list_restrictions(user),
                  "temporary", json_from_bytes(strv_getenv(&call->env, "TMPDIR")));
    auto_free char *text = json_dumps(file, JSON_COMPACT);
    if (jail_host_can(host, JAIL_CAN_SUBSTITUTE)) {
        jail_plan_substitute(&call->plan, ENCLOSING_FILE, text);
        return;
    }
    strv_setenv(&call->copies, ENCLOSING_NAME, text);
    strv_setenv(&call->spare_links, ENCLOSING_NAME, "../copies/" ENCLOSING_NAME);
}

/* A script can put another there, and gains nothing: it could start the manager itself. */
static json_t *read_from_path(struct error *err)
{
    auto_strv struct strv dirs = {0};
    strv_split(&dirs, getenv("PATH") ?: "", ':');
    strv_foreach (dir, &dirs) {
        auto_free char *path = path_join(dir, ENCLOSING_NAME);
        if (strstr(dir, "/" USER_DIRS_SCRATCH_PREFIX) && path_exists(path))
            return json_read(path, 0, err);
    }
    return NULL;
}

bool enclosing_read(struct enclosing *enclosing, struct error *err)
{
    auto_json json_t *file = json_read(ENCLOSING_FILE, 0, err) ?: read_from_path(err);
    if (!file)
        return error_refuse(err, "this is already one of Stockade's jails, and only that of a project's own "
                                 "script or of `stockade exec` can hold an install. Run it outside");
    if (json_integer_value(json_object_get(file, "version")) != FILE_VERSION)
        return error_refuse(err, "this jail was made by another version of Stockade. Use that one in it");
    *enclosing = (struct enclosing){.project = str_copy(json_text(file, "project")),
                                    .tier = str_copy(json_text(file, "tier")),
                                    .temporary = str_copy(json_text(file, "temporary") ?: ""),
                                    .installing = json_is_true(json_object_get(file, "installing")),
                                    .policy_name = str_copy(json_text(file, "policy")),
                                    .restrictions = json_incref(json_object_get(file, "restrictions"))};
    return true;
}

bool enclosing_load_policy(const struct enclosing *enclosing, const char *root, struct policy *policy,
                           struct error *err)
{
    if (root && !policy_load(policy, root, err))
        return false;
    policy->user = mem_alloc(1, sizeof *policy->user);
    policy->user->name = str_copy(enclosing->policy_name);
    policy->machine = mem_alloc(1, sizeof *policy->machine);
    return policy_from_json(policy->user, enclosing->restrictions, err) &&
           policy_load_machine(policy->machine, err);
}

void enclosing_free(struct enclosing *enclosing)
{
    free(enclosing->project);
    free(enclosing->tier);
    free(enclosing->temporary);
    free(enclosing->policy_name);
    json_decref(enclosing->restrictions);
    *enclosing = (struct enclosing){0};
}
