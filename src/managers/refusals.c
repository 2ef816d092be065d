#include "managers/refusals.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "policy/semver.h"
#include "tree/spec.h"

#include <string.h>

/* "HOST/OWNER/REPOSITORY" from any spelling of a git address. */
static char *repository_of(const char *spec)
{
    static const char *const shortcuts[][2] = {
        {"github:", "github.com/"}, {"gitlab:", "gitlab.com/"}, {"bitbucket:", "bitbucket.org/"}};
    const char *host = strchr(spec, ':') ? "" : "github.com/", *rest = spec;
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++)
        if (str_starts(spec, shortcuts[i][0]))
            host = shortcuts[i][1], rest = str_after(spec, shortcuts[i][0]);
    if (strstr(rest, "://"))
        rest = strstr(rest, "://") + strlen("://");
    if (rest[strcspn(rest, "@/")] == '@')
        rest = strchr(rest, '@') + 1;
    char *repository = str_format("%s%.*s", host, (int)strcspn(rest, "#"), rest);
    for (char *colon = repository; (colon = strchr(colon, ':'));)
        *colon = '/';
    if (str_ends(repository, ".git"))
        repository[strlen(repository) - strlen(".git")] = '\0';
    return repository;
}

static bool same_git(const char *spec, const char *source)
{
    auto_free char *asked = repository_of(spec);
    auto_free char *found = repository_of(source);
    return str_equal(asked, found) && str_starts(strchrnul(source, '#'), strchrnul(spec, '#'));
}

static bool same_file(const struct tree *tree, const char *spec, const char *source)
{
    const char *asked = str_after(spec, "file:");
    auto_free char *from_root = path_join(tree->root, asked ? asked : spec);
    auto_free char *modules = path_join(tree->root, "node_modules");
    auto_free char *from_modules = path_join(modules, asked ? asked : spec);
    auto_free char *path = path_join(tree->root, source);
    path_clean(from_root);
    path_clean(from_modules);
    path_clean(path);
    return str_equal(from_root, path) || str_equal(from_modules, path);
}

/* A key is NAME, NAME@VERSIONS, a source, or NAME@SOURCE. A package with no version matches any range. */
static bool key_matches(const struct tree *tree, const char *key, const struct identity *identity)
{
    const char *rest;
    auto_free char *name = spec_split(key, &rest);
    const bool named =
        spec_is_name(name) && !str_starts(key, "git@") && spec_kind(path_name(name)) == SOURCE_REGISTRY;
    const char *spec = named ? rest : key;
    const enum source_kind kind = spec_kind(spec);
    if (named && kind == SOURCE_REGISTRY)
        return str_equal(name, identity->name) && (!rest[0] || str_equal(rest, "*") || !identity->version ||
                                                   semver_satisfies(identity->version, rest));
    if (!identity->source)
        return false;
    if (identity->kind == SOURCE_GIT)
        return same_git(spec, identity->source);
    return kind == SOURCE_FILE ? same_file(tree, spec, identity->source) : str_equal(spec, identity->source);
}

/* The lists that hold under every package manager. */
static const struct refusal_list common_lists[] = {
    {"package.json", NULL, "allowScripts", REFUSAL_VERDICTS},
    {"package.json", "lavamoat", "allowScripts", REFUSAL_CHAINS},
    {0},
};

static char *key_of_chain(const char *chain)
{
    const char *last = strrchr(chain, '>');
    char *key = str_copy(last ? last + 1 : chain);
    if (strchr(key, '#'))
        *strchr(key, '#') = '@';
    return key;
}

/* What is neither true nor false, such as pnpm's placeholder, is undecided. */
static void add_verdicts(const struct refusal_list *list, json_t *verdicts, struct refusals *refusals)
{
    const char *key;
    const json_t *verdict;
    json_object_foreach (verdicts, key, verdict) {
        if (list->form == REFUSAL_BUILT)
            verdict = json_object_get(verdict, "built");
        if (json_is_boolean(verdict) && key[0] != '$')
            strv_take(json_is_true(verdict) ? &refusals->approved : &refusals->refused,
                      list->form == REFUSAL_CHAINS ? key_of_chain(key) : str_copy(key));
    }
}

static bool add_list(const char *root, const struct refusal_list *list, const json_t *file,
                     struct refusals *refusals, struct error *err)
{
    json_t *value = json_object_get(list->section ? json_object_get(file, list->section) : file, list->field);
    const bool names = list->form == REFUSAL_REFUSED || list->form == REFUSAL_EXCLUSIVE;
    if (!value || json_is_null(value))
        return true;
    if (names ? !json_is_array(value) : !json_is_object(value))
        return error_input(err, "%s/%s: \"%s\" must be %s", root, list->file, list->field,
                           names ? "a list" : "an object");
    if (names)
        json_to_strv(value, list->form == REFUSAL_REFUSED ? &refusals->refused : &refusals->approved);
    else
        add_verdicts(list, value, refusals);
    strv_addf(&refusals->lists, "%s%s%s in %s", list->section ? list->section : "", list->section ? "." : "",
              list->field, list->file);
    const char *where = refusals->lists.items[refusals->lists.count - 1];
    while (refusals->refusers.count < refusals->refused.count)
        strv_add(&refusals->refusers, where);
    if (list->form == REFUSAL_EXCLUSIVE)
        refusals->exclusive = where;
    return true;
}

static bool add_lists(const struct project *project, const struct refusal_list *lists,
                      struct refusals *refusals, struct error *err)
{
    auto_json json_t *settings = NULL;
    for (const struct refusal_list *list = lists; list && list->file; list++) {
        const bool in_manifest = str_equal(list->file, "package.json");
        if (!in_manifest && !settings)
            settings = yaml_read_settings(project->root, list->file, err);
        if ((!in_manifest && !settings) ||
            !add_list(project->root, list, in_manifest ? project->manifest : settings, refusals, err))
            return false;
    }
    return true;
}

bool refusals_read(const struct project *project, struct refusals *refusals, struct error *err)
{
    return add_lists(project, common_lists, refusals, err) &&
           add_lists(project, project->manager->refusal_lists, refusals, err);
}

void refusals_free(struct refusals *refusals)
{
    strv_free(&refusals->lists);
    strv_free(&refusals->refused);
    strv_free(&refusals->refusers);
    strv_free(&refusals->approved);
}

static bool key_names(const struct tree *tree, const char *key, const struct tree_package *package)
{
    return str_equal(key, package->alias) || key_matches(tree, key, &package->identity);
}

static char *refusal_of(const struct tree *tree, const struct refusals *refusals,
                        const struct tree_package *package)
{
    for (size_t i = 0; i < refusals->refused.count; i++)
        if (key_names(tree, refusals->refused.items[i], package))
            return str_format("%s refuses it. To build it in the jail, take %s out of that list",
                              refusals->refusers.items[i], refusals->refused.items[i]);
    if (!refusals->exclusive)
        return NULL;
    strv_foreach (key, &refusals->approved)
        if (key_names(tree, key, package))
            return NULL;
    return str_format("%s does not list it. To build it in the jail, add %s there", refusals->exclusive,
                      package->identity.name);
}

bool refusals_mark(const struct project *project, struct tree *tree, struct error *err)
{
    auto_refusals struct refusals refusals = {0};
    if (!refusals_read(project, &refusals, err))
        return false;
    tree_foreach (package, tree)
        if (tree_is_dependency(package) && (package->has_scripts || package->needs_prepare))
            package->refusal = refusal_of(tree, &refusals, package);
    return true;
}
