#include "cli/output/block_report.h"

#include "base/str.h"
#include "base/text.h"
#include "managers/block/traits.h"

enum {
    MOST_CHAINS_SHOWN = 3
};

char *block_report_label(const struct block_hit *hit)
{
    return str_format("%s%s%s", hit->name, hit->version ? "@" : "", hit->version ?: "");
}

/* The first by which a workspace depends on it directly, or NULL. */
static const struct block_chain *direct_chain(const struct block_hit *hit)
{
    for (size_t i = 0; i < hit->chains.count; i++)
        if (hit->chains.items[i].steps.count == 1)
            return &hit->chains.items[i];
    return NULL;
}

static void add_other_version(const struct block_hit *hit, const struct block_chain *chain, const char *add,
                              struct strv *lines)
{
    const bool aliased = !str_equal(chain->dependency, hit->name);
    auto_free char *spec = str_format("%s%s%s", chain->dependency, aliased ? "@npm:" : "",
                                      aliased ? hit->name : ""),
                   *word = text_shell_word(spec);
    strv_addf(lines, "To take another version%s%s: %s %s@VERSION", chain->workspace[0] ? ", in " : "",
              chain->workspace, add, word);
}

/* The dependencies that bring it in, of the first workspace that has any; or NULL. The caller frees. */
static char *bringers_of(const struct block_hit *hit)
{
    auto_strv struct strv words = {0};
    for (size_t i = 0; i < hit->chains.count; i++)
        if (str_equal(hit->chains.items[i].workspace, hit->chains.items[0].workspace))
            strv_take(&words, text_shell_word(hit->chains.items[i].dependency));
    return words.count ? strv_join(&words, " ") : NULL;
}

static void add_project_remedies(const struct block_hit *hit, const struct project *project,
                                 struct strv *lines)
{
    const struct block_traits *traits = block_traits_of(project->manager);
    const char *workspace = hit->chains.count ? hit->chains.items[0].workspace : "";
    auto_free char *bringers = bringers_of(hit), *name = text_shell_word(hit->name),
                   *where = str_format("%s%s", workspace[0] ? ", in " : "", workspace);
    const bool has_others = hit->rule.entry->range;
    const struct block_chain *direct = direct_chain(hit);
    const char *updated = has_others && !hit->bundled && !traits->updates_direct_only ? name : bringers;
    if (direct && has_others)
        add_other_version(hit, direct, traits->add, lines);
    else if (!direct && updated)
        strv_addf(lines, "To update%s: %s %s", where, traits->update, updated);
    if (bringers)
        strv_addf(lines, "To do without%s: %s %s", where, traits->remove, bringers);
    if (hit->bundled || (direct && hit->chains.count == 1))
        return;
    auto_free char *override = block_traits_override(project, hit->name);
    strv_addf(lines, "To override it%s, %s", has_others ? "" : " (VERSION is npm:OTHER@RANGE)", override);
}

static void add_remedies(const struct block_hit *hit, const struct project *project, bool global,
                         struct strv *lines)
{
    auto_free char *bringers = bringers_of(hit);
    if (!project->outside) {
        add_project_remedies(hit, project, lines);
        return;
    }
    strv_addf(lines, "Ask for another version of %s, or do without it.", bringers ?: "the package");
    if (global && bringers)
        strv_addf(lines, "If it was installed before: %s %s",
                  block_traits_of(project->manager)->remove_global, bringers);
}

void block_report_lines(const struct block_hit *hit, const struct project *project, bool global,
                        struct strv *lines)
{
    const struct block_chains *chains = &hit->chains;
    for (size_t i = 0; i < chains->count && i < MOST_CHAINS_SHOWN; i++) {
        const struct block_chain *chain = &chains->items[i];
        auto_free char *steps = strv_join(&chain->steps, " > "),
                       *manifest = tree_location_in(chain->workspace, "package.json > ");
        strv_addf(lines, "It comes in by: %s%s%s", project->outside ? "" : manifest, steps,
                  hit->bundled ? " (bundled)" : "");
    }
    if (chains->count > MOST_CHAINS_SHOWN)
        strv_addf(lines, "And by %zu more, which --json lists.", chains->count - MOST_CHAINS_SHOWN);
    if (!chains->count)
        strv_add(lines, "What brings it in is unknown.");
    add_remedies(hit, project, global, lines);
}

json_t *block_report_json(const struct block_hit *hit, const struct project *project, bool global)
{
    auto_free char *key = policy_entry_key(hit->rule.entry);
    auto_strv struct strv remedies = {0};
    add_remedies(hit, project, global, &remedies);
    json_t *chains = json_array();
    for (size_t i = 0; i < hit->chains.count; i++) {
        const struct block_chain *chain = &hit->chains.items[i];
        json_array_append_new(chains, json_pack("{so so}", "workspace",
                                                json_from_bytes(chain->workspace[0] ? chain->workspace : "."),
                                                "packages", json_from_strv(&chain->steps)));
    }
    return json_pack("{so so so so so sb sb sb so so}", "name", json_from_bytes(hit->name), "version",
                     json_from_bytes(hit->version), "block", json_from_bytes(key), "file",
                     json_from_bytes(hit->rule.policy->file), "note", json_from_bytes(hit->rule.entry->notes),
                     "locked", hit->locked, "installed", hit->installed, "bundled", hit->bundled, "chains",
                     chains, "remedies", json_from_strv(&remedies));
}
