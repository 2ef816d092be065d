/* A search's result as JSON. */
#include "call/search/run_search.h"

static json_t *package_to_json(const struct found_run *run, const struct found_package *package)
{
    json_t *value = json_copy(package->identity), *calls = json_array();
    activity_foreach (call, &run->activity)
        if (found_package_has_call(package, call))
            json_array_append_new(calls, activity_call_to_json(call));
    json_object_del(value, "hasScripts");
    json_object_set_new(value, "scripts", json_string(found_scripts_name(package->scripts)));
    json_object_set_new(value, "reason", json_from_bytes(package->reason));
    json_object_set_new(value, "calls", calls);
    return value;
}

static json_t *run_to_json(const struct searched_run *run)
{
    static const char *const signatures[] = {[SEARCH_INVALID] = "invalid",
                                             [SEARCH_UNCHECKED] = "unchecked",
                                             [SEARCH_OWN] = "unchecked",
                                             [SEARCH_VERIFIED] = "verified"};
    const struct found_run *found = &run->found;
    const struct activity *activity = &found->activity;
    json_t *packages = json_array();
    for (size_t i = 0; i < found->package_count; i++)
        json_array_append_new(packages, package_to_json(found, &found->packages[i]));
    return json_pack("{so ss? ss? ss? sO? sO? ss so? ss? sb so ss so}", "id", json_from_bytes(found->id),
                     "started", activity->started, "command", activity->command, "project", activity->project,
                     "commit", found->commit, "ci", found->ci, "outcome", found->outcome, "exit",
                     found->exit < 0 ? NULL : json_integer(found->exit), "message", activity->message, "own",
                     run->own, "bundles", json_from_strv(&run->bundles), "signatures", signatures[run->trust],
                     "packages", packages);
}

static json_t *problems_to_json(const struct run_search *search)
{
    json_t *problems = json_array();
    for (size_t i = 0; i < search->problem_count; i++) {
        const struct search_problem *problem = &search->problems[i];
        json_array_append_new(problems, json_pack("{so so so}", "run", json_from_bytes(problem->run),
                                                  "bundle", json_from_bytes(problem->bundle), "problem",
                                                  json_from_bytes(problem->text)));
    }
    return problems;
}

json_t *run_search_to_json(const struct run_search *search)
{
    const struct run_search_totals totals = run_search_totals(search);
    json_t *runs = json_array(), *only_scripts = json_array(), *unknown = json_array();
    for (size_t i = 0; i < search->run_count; i++) {
        const struct found_run *found = &search->runs[i].found;
        if (found->package_count)
            json_array_append_new(runs, run_to_json(&search->runs[i]));
        if (found->coverage == FOUND_ONLY_SCRIPTS || found->coverage == FOUND_UNKNOWN_TREE)
            json_array_append_new(found->coverage == FOUND_ONLY_SCRIPTS ? only_scripts : unknown,
                                  json_from_bytes(found->id));
    }
    return json_pack("{so so sb s{sI ss? sI sI} so so so so}", "name", json_from_bytes(search->named->name),
                     "range", json_from_bytes(search->named->range), "complete",
                     !totals.only_scripts && !totals.unknown && !search->problem_count, "searched",
                     "installs", (json_int_t)totals.installs, "since", totals.since, "bundles",
                     (json_int_t)search->bundles, "verifiedBundles", (json_int_t)search->verified_bundles,
                     "onlyScripts", only_scripts, "unknown", unknown, "problems", problems_to_json(search),
                     "runs", runs);
}
