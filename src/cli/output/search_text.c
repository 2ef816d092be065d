#include "cli/output/search_text.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/strset.h"
#include "cli/output/activity_text.h"
#include "cli/output/fields.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_GROUPS = 20,
    MOST_ITEMS = 6,
    MOST_MESSAGE_BYTES = 200,
    TIME_TO_SECONDS = sizeof "2026-01-31T12:00:00" - 1,
};

static const struct {
    const char *in_summary, *of_package;
} scripts_words[FOUND_SCRIPTS_COUNT] = {
    [FOUND_RAN] = {"ran", NULL},
    [FOUND_STARTED] = {"started, with no recorded result,", NULL},
    [FOUND_REPLAYED] = {"replayed from the cache", NULL},
    [FOUND_UP_TO_DATE] = {"had already run", "was up to date: its scripts had run before this install"},
    [FOUND_SKIPPED] = {"skipped", "had its scripts skipped in this install"},
    [FOUND_NOT_RUN] = {"not run", "has scripts, which did not run in this install"},
    [FOUND_UNKNOWN] = {"unknown", "has scripts, and it is unknown whether they ran"},
    [FOUND_NO_SCRIPTS] = {"none", "has no install scripts"},
};

/* Installs of one project, with one outcome, in which the package did the same. */
struct group {
    const struct searched_run *first, *last;
    size_t count;
    enum found_scripts scripts;
};

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The caller frees these four. */
static char *time_of(const char *time)
{
    return time ? str_format("%.*sZ", TIME_TO_SECONDS, time) : str_copy("an unknown time");
}

static char *project_of(const struct found_run *run)
{
    const char *repository = json_text(run->ci, "repository"), *path = run->activity.project;
    if (!path)
        return str_format("stockade %s", run->activity.command ?: "?");
    return repository ? str_format("%s (%s)", repository, path) : str_copy(path);
}

static char *release_of(const struct found_package *package)
{
    const json_t *identity = package->identity;
    const char *alias = json_text(identity, "alias");
    const json_t *claims = json_object_get(identity, "claims");
    auto_free char *claim = claims ? str_format(", %s@%s by its package.json", json_text(claims, "name"),
                                                json_text(claims, "version") ?: "?")
                                   : NULL;
    return str_format("%s@%s (%s%s%s%s)", json_text(identity, "name"), json_text(identity, "version") ?: "?",
                      json_text(identity, "origin") ?: "origin not recorded", alias ? ", as " : "",
                      alias ?: "", claim ?: "");
}

static char *outcome_of(const struct found_run *run)
{
    const char *message = run->activity.message ?: "";
    const size_t length = strcspn(message, "\n");
    const bool cut = length > MOST_MESSAGE_BYTES;
    return str_format("%s%s%.*s%s", run->outcome, length ? ": " : "", cut ? MOST_MESSAGE_BYTES : (int)length,
                      message, cut ? "..." : "");
}

static enum found_scripts scripts_of(const struct found_run *run)
{
    enum found_scripts scripts = FOUND_NO_SCRIPTS;
    for (size_t i = 0; i < run->package_count; i++)
        if (run->packages[i].scripts < scripts)
            scripts = run->packages[i].scripts;
    return scripts;
}

/* `to_compare` leaves out the figures that differ from one run to the next. */
static void add_call(struct buffer *text, const char *release, const struct activity_call *call,
                     bool to_compare)
{
    struct activity_call shown = *call;
    auto_free struct activity_peer *peers = mem_alloc(call->peer_count + 1, sizeof *peers);
    if (to_compare) {
        for (size_t i = 0; i < call->peer_count; i++)
            peers[i] = (struct activity_peer){call->peers[i].host, call->peers[i].port,
                                              .connections = call->peers[i].connections,
                                              .failures = call->peers[i].failures};
        shown.peers = peers;
        shown.own_changes = call->own_changes > 0;
        shown.replayed_run = NULL;
    }
    auto_free char *outcome = activity_text_outcome(&shown);
    fields_add_line(text, 2, "%s %s", release, outcome);
    activity_text_add_details(text, &shown, 4);
}

static void add_packages(struct buffer *text, const struct found_run *run, bool to_compare)
{
    for (const struct found_package *package = run->packages; package < run->packages + run->package_count;
         package++) {
        auto_free char *release = release_of(package);
        const size_t before = text->length;
        activity_foreach (call, &run->activity)
            if (package->scripts != FOUND_UNKNOWN && found_package_has_call(package, call))
                add_call(text, release, call, to_compare);
        if (text->length == before)
            fields_add_line(text, 2, "%s %s%s%s", release, scripts_words[package->scripts].of_package,
                            package->reason ? ": " : "", package->reason ?: "");
    }
}

static void add_run(struct buffer *text, const char *name, const struct searched_run *run)
{
    static const char *const signatures[] = {[SEARCH_INVALID] = "DOES NOT VERIFY",
                                             [SEARCH_UNCHECKED] = "signatures not checked",
                                             [SEARCH_VERIFIED] = "verified"};
    static const char *const ci_words[][2] = {{"run", "CI run"}, {"attempt", "attempt"}, {"job", "job"}};
    const struct found_run *found = &run->found;
    auto_free char *time = time_of(found->activity.started);
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "%s, run %s", time, found->id);
    if (json_is_string(found->commit))
        buffer_addf(&line, ", commit %.12s", json_string_value(found->commit));
    for (size_t i = 0; i < COUNT_OF(ci_words); i++)
        if (json_text(found->ci, ci_words[i][0]))
            buffer_addf(&line, ", %s %s", ci_words[i][1], json_text(found->ci, ci_words[i][0]));
    fields_add(text, 2, name, "%s", line.data);
    if (run->trust != SEARCH_OWN)
        fields_add(text, 2, "", "in %s (%s)", run->bundles.items[0], signatures[run->trust]);
}

static void add_group(struct buffer *text, const struct group *group)
{
    const struct found_run *last = &group->last->found;
    auto_free char *project = project_of(last), *outcome = outcome_of(last);
    buffer_adds(text, "\n");
    fields_add_line(text, 0, "%s: %zu install%s, %s", project, group->count, plural(group->count), outcome);
    if (group->count > 1)
        add_run(text, "first", group->first);
    add_run(text, group->count > 1 ? "last" : "at", group->last);
    add_packages(text, last, false);
}

/* Those in which its scripts ran come first, and then the latest. */
static int by_weight(const void *a, const void *b)
{
    const struct group *one = a, *other = b;
    return (int)one->scripts - (int)other->scripts ?: (one->last < other->last) - (one->last > other->last);
}

static void add_groups(struct buffer *text, const struct run_search *search)
{
    auto_strset struct strset keys = {0};
    auto_free struct group *groups = mem_alloc(search->run_count, sizeof *groups);
    for (const struct searched_run *run = search->runs; run < search->runs + search->run_count; run++) {
        if (!run->found.package_count)
            continue;
        auto_free char *project = project_of(&run->found), *outcome = outcome_of(&run->found);
        auto_buffer struct buffer key = {0};
        buffer_addf(&key, "%d %s\n%s\n", run->trust, project, outcome);
        add_packages(&key, &run->found, true);
        if (strset_add(&keys, key.data))
            groups[keys.list.count - 1] = (struct group){.first = run, .scripts = scripts_of(&run->found)};
        struct group *group = &groups[strset_find(&keys, key.data)];
        group->last = run;
        group->count++;
    }
    qsort(groups, keys.list.count, sizeof *groups, by_weight);
    size_t left_out = 0;
    for (size_t i = 0; i < keys.list.count; i++) {
        if (i < MOST_GROUPS)
            add_group(text, &groups[i]);
        else
            left_out += groups[i].count;
    }
    if (left_out)
        buffer_addf(text, "\nAnd %zu more install%s. --json has every one.\n", left_out, plural(left_out));
}

static void add_list(struct buffer *text, const char *name, const struct strset *items)
{
    auto_free char *some = fields_some(&items->list, MOST_ITEMS);
    if (items->list.count)
        fields_add(text, 2, name, "%s", some);
}

static void gather(const struct found_run *run, struct strset *releases, struct strset *hosts)
{
    for (size_t i = 0; i < run->package_count; i++) {
        auto_free char *release = release_of(&run->packages[i]);
        strset_add(releases, release);
        activity_foreach (call, &run->activity)
            for (size_t peer = 0; peer < call->peer_count && found_package_has_call(&run->packages[i], call);
                 peer++)
                strset_add(hosts, call->peers[peer].host);
    }
}

static void add_summary(struct buffer *text, const struct run_search *search)
{
    auto_strset struct strset projects = {0}, releases = {0}, hosts = {0};
    size_t counts[FOUND_SCRIPTS_COUNT] = {0}, refused = 0;
    const char *first = NULL, *last = NULL;
    for (size_t i = 0; i < search->run_count; i++) {
        const struct found_run *run = &search->runs[i].found;
        if (!run->package_count)
            continue;
        auto_free char *project = project_of(run);
        strset_add(&projects, project);
        gather(run, &releases, &hosts);
        counts[scripts_of(run)]++;
        refused += str_equal(run->outcome, "refused");
        last = run->activity.started;
        first = first ?: last;
    }
    auto_strv struct strv clauses = {0};
    for (enum found_scripts scripts = 0; scripts < FOUND_SCRIPTS_COUNT; scripts++)
        if (counts[scripts])
            strv_addf(&clauses, "%s in %zu", scripts_words[scripts].in_summary, counts[scripts]);
    auto_free char *from = time_of(first), *to = time_of(last), *scripts = strv_join(&clauses, "; ");
    const bool once = str_equal(from, to);
    fields_add(text, 2, "when", "%s%s%s", from, once ? "" : " to ", once ? "" : to);
    add_list(text, "where", &projects);
    add_list(text, "what", &releases);
    fields_add(text, 2, "scripts", "%s", scripts);
    add_list(text, "hosts", &hosts);
    if (refused)
        fields_add(text, 2, "refused", "%zu of these installs", refused);
}

static void add_limits(struct buffer *text, const struct run_search *search,
                       const struct run_search_totals *totals)
{
    if (totals->only_scripts)
        buffer_addf(text,
                    "%zu install%s from an older Stockade can tell only of the packages whose scripts were "
                    "due.\n",
                    totals->only_scripts, plural(totals->only_scripts));
    if (totals->unknown)
        buffer_addf(text, "It is unknown what %zu install%s held. --json names %s.\n", totals->unknown,
                    plural(totals->unknown), totals->unknown == 1 ? "it" : "them");
    if (search->problem_count)
        buffer_addf(text, "The search is incomplete: it met %zu problem%s.\n", search->problem_count,
                    plural(search->problem_count));
    if (search->verified_bundles)
        buffer_addf(text, "Searched %zu bundle%s, of which %zu verified.\n", search->bundles,
                    plural(search->bundles), search->verified_bundles);
    else if (search->bundles)
        buffer_addf(text, "Searched %zu bundle%s, and verified none. --key FILE names a key to trust.\n",
                    search->bundles, plural(search->bundles));
}

char *search_text(const struct run_search *search)
{
    const struct package_range *named = search->named;
    const struct run_search_totals totals = run_search_totals(search);
    auto_free char *asked = str_format("%s%s%s", named->name, named->range ? "@" : "", named->range ?: ""),
                   *since = time_of(totals.since);
    struct buffer text = {0};
    const bool complete = !totals.only_scripts && !totals.unknown && !search->problem_count;
    if (!totals.installs)
        fields_add_line(&text, 0, "No install is on record, so it is unknown whether one held %s.", asked);
    else if (totals.held)
        fields_add_line(&text, 0, "%s was in %zu of the %zu install%s on record since %s.", asked,
                        totals.held, totals.installs, plural(totals.installs), since);
    else
        fields_add_line(&text, 0, "%s was not %sin the %zu install%s on record since %s%s", asked,
                        complete ? "" : "found ", totals.installs, plural(totals.installs), since,
                        complete ? "." : ", but that does not rule it out.");
    if (totals.held)
        add_summary(&text, search);
    add_limits(&text, search, &totals);
    if (totals.held)
        add_groups(&text, search);
    return buffer_take(&text);
}
