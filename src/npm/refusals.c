#include "npm/refusals.h"

#include "base/path.h"
#include "base/str.h"
#include "npm/spec.h"
#include "policy/semver.h"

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
    const char *asked = str_after(spec, "file:"), *found = str_after(source, "file:");
    auto_free char *from_root = path_join(tree->root, asked ? asked : spec);
    auto_free char *modules = path_join(tree->root, "node_modules");
    auto_free char *from_modules = path_join(modules, asked ? asked : spec);
    auto_free char *path = path_join(tree->root, found ? found : source);
    path_clean(from_root);
    path_clean(from_modules);
    path_clean(path);
    return str_equal(from_root, path) || str_equal(from_modules, path);
}

/* A key is NAME, NAME@VERSIONS, a source, or NAME@SOURCE. In doubt, a refusal holds. */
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

/* An object whose keys name packages, and whose values are true or false. */
static bool mark_verdicts(struct tree *tree, const char *file, const char *field, json_t *verdicts,
                          struct error *err)
{
    if (verdicts && !json_is_null(verdicts) && !json_is_object(verdicts))
        return error_input(err, "%s/%s: \"%s\" must be an object", tree->root, file, field);
    const char *key;
    json_t *verdict;
    json_object_foreach (verdicts, key, verdict) {
        if (!json_is_boolean(verdict))
            return error_input(err, "%s/%s: \"%s\" in \"%s\" must be true or false", tree->root, file, key,
                               field);
        tree_foreach (package, tree)
            if (json_is_false(verdict) && tree_is_dependency(package) &&
                (package->has_scripts || package->needs_prepare) &&
                key_matches(tree, key, &package->identity))
                package->refused = true;
    }
    return true;
}

bool refusals_mark(const struct project *project, struct tree *tree, struct error *err)
{
    return mark_verdicts(tree, "package.json", "allowScripts",
                         json_object_get(project->manifest, "allowScripts"), err);
}
