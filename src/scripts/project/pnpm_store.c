#include "scripts/project/pnpm_store.h"

#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/platform.h"

#include <string.h>
#include <sys/stat.h>

/* Up to pnpm 10, and after. Both read a JSON string. */
static const struct {
    const char *file, *key, *sign;
} settings[] = {{"rc", "store-dir", "="}, {"config.yaml", "storeDir", ": "}};

static char *find_dir(const char *variable, const char *home, const char *usual)
{
    const char *base = getenv(variable);
    return base && base[0] == '/' ? path_join(base, "pnpm") : str_format("%s/%s/pnpm", home, usual);
}

/* pnpm keeps another store for each other file system. */
static bool can_link(const char *project, const char *store)
{
    auto_free char *absent = path_highest_absent(store), *parent = path_parent(absent);
    struct stat from, to;
    return stat(project, &from) == 0 && (stat(store, &to) == 0 || stat(parent, &to) == 0) &&
           from.st_dev == to.st_dev;
}

static void add_default(struct jail_plan *plan, const char *path, const char *key, const char *line)
{
    struct error unresolvable; /* pnpm cannot read it either */
    auto_free char *real = path_resolve(path, &unresolvable);
    for (struct jail_substitute *file = plan->substitutes; file < plan->substitutes + plan->substitute_count;
         file++) {
        const bool is_it = str_equal(file->path, path) || str_equal(file->path, real);
        /* A line cannot be added to YAML in its flow style. */
        if (is_it && !strstr(file->text, key) && file->text[strspn(file->text, " \r\n")] != '{') {
            auto_free char *text = file->text;
            file->text = str_format("%s\n%s", text, line);
        }
    }
    if (!path_exists(path))
        jail_plan_substitute(plan, path, line);
}

/* For the pnpm that is no Node program, and so finds no copy. A variable would win over any file. */
static void name_in_variable(struct strv *env, const struct settings_files *files, const char *store)
{
    static const char variable[] = "pnpm_config_store_dir";
    for (size_t i = 0; i < files->count; i++)
        for (size_t k = 0; k < COUNT_OF(settings); k++)
            if (strstr(files->items[i].text, settings[k].key))
                return;
    if (!strv_getenv(env, variable) && !strv_getenv(env, "PNPM_CONFIG_STORE_DIR"))
        strv_setenv(env, variable, store);
}

void pnpm_store_name(struct profile_scene *scene, const struct settings_files *files)
{
    struct jail_plan *plan = &scene->call->plan;
    const struct user_dirs *user_dirs = scene->user_dirs;
    const char *project = scene->project->root;
    /* Without substitutes this takes a preload in every Node, which other projects are spared. */
    auto_free char *lockfile = path_join(project, "pnpm-lock.yaml");
    if (!scene->has_substitutes && !path_exists(lockfile))
        return;
    const char *named = getenv("PNPM_HOME");
    auto_free char *home = named && named[0] == '/'
                               ? str_copy(named)
                               : find_dir("XDG_DATA_HOME", user_dirs->home, this_platform.data);
    auto_free char *store = path_join(home, "store"),
                   *config = find_dir("XDG_CONFIG_HOME", user_dirs->home, this_platform.config);
    auto_json json_t *value = json_string(store);
    auto_free char *quoted = value && can_link(project, store) ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    if (quoted && !scene->has_substitutes)
        name_in_variable(&scene->call->env, files, store);
    for (size_t i = 0; quoted && i < COUNT_OF(settings); i++) {
        auto_free char *path = path_join(config, settings[i].file),
                       *line = str_format("%s%s%s\n", settings[i].key, settings[i].sign, quoted);
        add_default(plan, path, settings[i].key, line);
    }
}
