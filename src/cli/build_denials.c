#include "cli/build_denials.h"

#include "base/path.h"
#include "base/str.h"
#include "cli/say.h"
#include "jail/limits.h"
#include "policy/remedy.h"

enum {
    MOST_GROUPS = 20,
    MOST_IN_GROUP = 3,
};

void build_denials_read(struct build_denials *denials, const struct job *job)
{
    const struct jail_events *events = &job->outcome.result.denials;
    *denials = (struct build_denials){.list = jail_events_to_json(events),
                                      .overflowed = events->overflowed,
                                      .root = str_copy(job->terms->site->project->root)};
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, job->terms->site, job->package);
    for (size_t i = 0; i < events->count; i++) {
        const char *why_not = "no grant can allow that";
        auto_free char *line =
            remedy_line(&found.anchors, &job->package->identity, jail_action_name(events->items[i].action),
                        events->items[i].target, &why_not);
        json_object_set_new(json_array_get(denials->list, i), line ? "allow" : "unallowable",
                            json_from_bytes(line ? line : why_not));
    }
}

/* Gives an object from each remedy to the array of its denials, in the order of first sight. */
static json_t *group(const json_t *list)
{
    json_t *groups = json_object();
    size_t index;
    json_t *denial;
    json_array_foreach (list, index, denial) {
        const char *remedy = json_text(denial, json_text(denial, "allow") ? "allow" : "unallowable");
        if (!json_object_get(groups, remedy))
            json_object_set_new(groups, remedy, json_array());
        json_array_append(json_object_get(groups, remedy), denial);
    }
    return groups;
}

static void say_denial(const json_t *denial, const char *label, const char *root)
{
    const char *access = json_text(denial, "access");
    const char *target = json_text(denial, "target");
    const char *inside = target[0] == '/' ? path_below(target, root) : NULL;
    const char *word = str_equal(access, "read") || str_equal(access, "resolve") ? "of" : "to";
    say(SAY_WARNING, "  %s was denied %s %s %s", label, access, word,
        !inside   ? target
        : *inside ? inside
                  : "./");
}

void build_denials_say(const struct build_denials *denials, const char *label)
{
    auto_json json_t *groups = group(denials->list);
    size_t groups_shown = 0, hidden = 0;
    const char *remedy;
    json_t *members;
    json_object_foreach (groups, remedy, members) {
        const size_t count = json_array_size(members);
        if (groups_shown++ >= MOST_GROUPS) {
            hidden += count;
            continue;
        }
        const bool allowable = json_text(json_array_get(members, 0), "allow");
        const size_t shown = allowable && count > MOST_IN_GROUP ? MOST_IN_GROUP
                             : count > MOST_GROUPS              ? MOST_GROUPS
                                                                : count;
        for (size_t i = 0; i < shown; i++)
            say_denial(json_array_get(members, i), label, denials->root);
        if (shown < count)
            say(SAY_WARNING, "    and %zu more like these", count - shown);
        if (allowable)
            say(SAY_PLAIN, "    To allow it: %s", remedy);
        else
            say(SAY_FAINT, "    This cannot be allowed: %s.", remedy);
    }
    if (hidden)
        say(SAY_WARNING, "  and %zu more denials, which --json and the run's record list", hidden);
    if (denials->overflowed)
        say(SAY_WARNING, "  Only the first %d denials were kept.", JAIL_MOST_EVENTS);
}

void build_denials_free(struct build_denials *denials)
{
    json_decref(denials->list);
    free(denials->root);
    *denials = (struct build_denials){0};
}
