#include "managers/approvals/lavamoat.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/semver.h"

#include <string.h>

#define LIST "lavamoat.allowScripts in package.json"

enum {
    PINNED = 1,     /* the dialect in which an approval names a version: "a>b#1.0.0" */
    PINS_SINCE = 5, /* the tool's major version */
};

static int compare_edges(const void *a, const void *b)
{
    const struct tree_edge *left = a, *right = b;
    const size_t left_length = strlen(left->name), right_length = strlen(right->name);
    return left_length != right_length ? (left_length < right_length ? -1 : 1)
                                       : strcmp(left->name, right->name);
}

/* A package that has been reached, and by which name from which earlier step. */
struct step {
    const struct tree_package *package;
    const char *name;
    size_t from;
};

static char *join_steps(const struct step *steps, size_t last)
{
    char *chain = str_copy(steps[last].name);
    for (size_t at = steps[last].from; at; at = steps[at].from) {
        auto_free char *rest = chain;
        chain = str_format("%s>%s", steps[at].name, rest);
    }
    return chain;
}

/* The names on the shortest way from the root. Of two ways, the one with the shorter name, then the lower. */
static char *chain_to(const struct tree *tree, const struct tree_package *package)
{
    auto_free struct step *steps = mem_alloc(tree->count + 1, sizeof *steps);
    auto_free bool *seen = mem_alloc(tree->count + 1, sizeof *seen);
    steps[0].package = tree->packages;
    seen[0] = true;
    for (size_t at = 0, count = tree->count > 0; at < count; at++) {
        const struct tree_package *from = steps[at].package;
        auto_free struct tree_edge *edges = mem_alloc(from->edge_count + 1, sizeof *edges);
        for (size_t i = 0; i < from->edge_count; i++)
            edges[i] = from->edges[i];
        qsort(edges, from->edge_count, sizeof *edges, compare_edges);
        for (const struct tree_edge *edge = edges; edge < edges + from->edge_count; edge++) {
            if (!edge->to || seen[edge->to - tree->packages] || (at && edge->kind == TREE_EDGE_DEV))
                continue;
            seen[edge->to - tree->packages] = true;
            steps[count++] = (struct step){edge->to, edge->name, at};
            if (edge->to == package)
                return join_steps(steps, count - 1);
        }
    }
    /* What is not installed is taken for a direct dependency. */
    return package->identity.commands_unknown ? str_copy(package->alias) : NULL;
}

static char *key_of(const struct approval_query *query)
{
    auto_free char *chain = chain_to(query->tree, query->package);
    if (!chain || query->approvals->dialect != PINNED)
        return TAKE(chain);
    return str_format("%s#%s", chain, query->package->identity.version ?: "unknown");
}

/* A refusal needs no version. */
static bool matches(const struct approval_query *query, const struct approval_entry *entry)
{
    const char *rest = query->key ? str_after(query->key, entry->key) : NULL;
    return rest && (!rest[0] || (rest[0] == '#' && entry->verdict == VERDICT_REFUSED));
}

static bool skips_versions(const struct project *project)
{
    const char *event;
    const json_t *command;
    json_object_foreach (json_object_get(project->manifest, "scripts"), event, command)
        if (strstr(json_string_value(command) ?: "", "--skip-versions"))
            return true;
    return false;
}

/* By the release of the project's own dependency that has the command; without one, by the keys. */
static bool pins_versions(const struct tree *tree, const struct approvals *approvals)
{
    for (size_t i = 0; tree && i < tree->count; i++) {
        const struct tree_package *package = &tree->packages[i];
        struct semver version;
        for (size_t bin = 0; package->direct && bin < package->bin_count; bin++)
            if (str_equal(package->bins[bin].name, "allow-scripts") &&
                semver_parse(package->identity.version ?: "", &version))
                return version.major >= PINS_SINCE;
    }
    for (size_t i = 0; i < approvals->count; i++)
        if (strchr(approvals->entries[i].key, '#'))
            return true;
    return false;
}

bool lavamoat_read_approvals(const struct project *project, const struct tree *tree,
                             struct approvals *approvals, struct error *err)
{
    auto_json json_t *list =
        json_copy(json_object_get(json_object_get(project->manifest, "lavamoat"), "allowScripts"));
    json_object_del(list, "$root$");
    if (!approvals_add(approvals, LIST, list, APPROVAL_VERDICTS, err))
        return false;
    if (!approvals->lists.count)
        return true;
    approvals_set_home(approvals, LIST, APPROVAL_VERDICTS);
    approvals->exclusive = approvals->approval_wins = approvals->strict_halts = true;
    approvals->strict = "LavaMoat";
    approvals->strict_on = 1U << VERDICT_NONE;
    approvals->dialect = !skips_versions(project) && pins_versions(tree, approvals) ? PINNED : 0;
    approvals->key_of = key_of;
    approvals->matches = matches;
    approvals->keyless = "the root's dependencies do not lead to it";
    return true;
}
