#include "review/compare.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "policy/restriction.h"
#include "review/grants.h"
#include "review/releases.h"

/* Of a release of the working tree's. */
struct standing {
    bool runs; /* nothing in the repository keeps its scripts from running */
    bool ran;  /* the same for the release that it follows */
};

static struct restriction find_block(const struct comparison *comparison, const struct side *side,
                                     const struct release *release)
{
    const struct restriction outer = restriction_find_block(comparison->outer, &release->identity);
    return outer.policy ? outer : restriction_find_block(&side->policy, &release->identity);
}

static bool is_denied(const struct side *side, const struct release *release)
{
    return restriction_find_block(&side->policy, &release->identity).policy ||
           restriction_find_denial(&side->policy, &release->identity, POLICY_DENY_SCRIPTS).policy;
}

/* Gives whether it is blocked. */
static bool compare_block(const struct comparison *comparison, struct release *release)
{
    const struct restriction block = find_block(comparison, comparison->work, release);
    if (!block.policy)
        return false;
    auto_free char *key = policy_entry_key(block.entry), *label = identity_label(&release->identity);
    if (release->same && find_block(comparison, comparison->base, release->former).policy) {
        strv_addf(comparison->warnings, "On both sides, the lockfile has %s, which %s blocks.", label,
                  block.policy->name);
        return true;
    }
    struct change *change = changes_add(comparison->changes, CHANGE_BLOCKED, release_subject(release),
                                        "is blocked, so the install is refused");
    change_add_detail(change, "by", block.policy->name);
    change_add_detail(change, "as", key);
    release->gained = true;
    return true;
}

/* Whether the same content may run other scripts: a directory changes without its lockfile. */
static bool may_have_other_scripts(const struct release *release)
{
    return !release->same || release->repatched || (release_is_directory(release) && !release->outside) ||
           (release->former->package->promise == TREE_PROMISES_NONE &&
            release->package->promise != TREE_PROMISES_NONE);
}

static bool is_named_in(const struct policy *policy, const struct release *release)
{
    size_t count;
    return policy_find_all(policy, release->identity.name, &count) ||
           policy_find_all(policy, release->identity.alias, &count);
}

/* Most of a lockfile is as it was, and ends here. */
static bool needs_examining(const struct comparison *comparison, const struct release *release,
                            bool same_approvals)
{
    const struct release *former = release->former;
    return may_have_other_scripts(release) || !same_approvals ||
           comparison->catalog != comparison->base_catalog || release->package->has_scripts ||
           release->identity.direct != former->identity.direct ||
           is_named_in(&comparison->work->policy, release) || is_named_in(&comparison->base->policy, former);
}

/* A list can be slow to ask, so it waits for a release whose lockfile says that it has no scripts. */
static bool may_run(const struct side *side, const struct release *release, bool scripts_known)
{
    return !is_denied(side, release) &&
           ((!scripts_known && release->package->promise == TREE_PROMISES_NONE) ||
            !side_refuses(side, release));
}

static struct standing standing_of(const struct comparison *comparison, const struct release *release,
                                   bool scripts_known)
{
    return (struct standing){may_run(comparison->work, release, scripts_known),
                             release->former && may_run(comparison->base, release->former, scripts_known)};
}

/* Whether the catalog, and so the commands, decide what an unchanged release gains. */
static bool hangs_on_catalog(const struct comparison *comparison, const struct release *release)
{
    auto_grant_difference struct grant_difference with = {0};
    grants_compare(comparison, release, true, true, &with);
    auto_grant_difference struct grant_difference without = {0};
    grants_compare(comparison, release, false, true, &without);
    const bool fewer = with.gained.count < without.gained.count;
    terms_subtract(&with.gained, &without.gained);
    return fewer || with.gained.count;
}

/* Such a catalog may be part of the change, so its word on a release's scripts does not count. */
static bool is_catalog_in_repository(const struct comparison *comparison)
{
    const char *path = comparison->catalog->path;
    auto_free char *real = path ? realpath(path, NULL) : NULL;
    return path && (!real || path_below(real, comparison->work->project.git_top));
}

/* Looks up the scripts of a side's wanted releases, and puts the commands in their identities. */
static bool look_up(const struct comparison *comparison, struct side *side, struct error *err)
{
    const bool of_base = side == comparison->base;
    auto_free struct peek *peeks = mem_alloc(side->release_count, sizeof *peeks);
    size_t count = 0;
    for (size_t i = 0; i < side->release_count; i++)
        if (side->releases[i].wanted)
            peeks[count++] = (struct peek){.package = side->releases[i].package, .of_base = of_base};
    const struct peek_request request = {
        .work = {&comparison->work->project, &comparison->work->tree},
        .base = comparison->base->tree.count
                    ? (struct peek_side){&comparison->base->project, &comparison->base->tree}
                    : (struct peek_side){0},
        .commit = comparison->commit,
        .catalog = is_catalog_in_repository(comparison) ? NULL : comparison->catalog,
        .offline = comparison->offline,
        .thorough = !comparison->offline};
    const bool finished = !count || peek_scripts(&request, peeks, count, err);
    const struct peek *next = peeks;
    for (struct release *release = side->releases; release < side->releases + side->release_count;
         release++) {
        if (!release->wanted)
            continue;
        release->peek = *next++;
        release->identity.commands_unknown = release->peek.source == PEEK_UNKNOWN;
        release->identity.commands[LIFECYCLE_PREINSTALL] = release->peek.scripts[TREE_PREINSTALL];
        release->identity.commands[LIFECYCLE_INSTALL] = release->peek.scripts[TREE_INSTALL];
        release->identity.commands[LIFECYCLE_POSTINSTALL] = release->peek.scripts[TREE_POSTINSTALL];
    }
    return finished;
}

static json_t *commands_of(const struct release *release)
{
    json_t *commands = json_object();
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (release->peek.scripts[event])
            json_object_set_new(commands, tree_event_name(event),
                                json_from_bytes(release->peek.scripts[event]));
    return commands;
}

static bool is_unknown(const struct release *release)
{
    return release->wanted && release->peek.source == PEEK_UNKNOWN;
}

/* A linked directory needs no package.json. */
static bool is_unreadable_directory(const struct release *release)
{
    return release->same && release_is_directory(release) && is_unknown(release);
}

static void tell_unknown(const struct comparison *comparison, const struct release *release, bool ran)
{
    const bool announced = release->package->promise == TREE_PROMISES_SOME;
    const bool gains = announced && (!ran || release->former->package->promise == TREE_PROMISES_NONE);
    struct change *change =
        changes_add(comparison->changes, gains ? CHANGE_SCRIPT : CHANGE_UNKNOWN, release_subject(release),
                    gains && !release->former ? "is new, and has scripts whose commands are unknown"
                    : gains                   ? "gains a script, whose commands are unknown"
                    : announced               ? "has scripts, whose commands are unknown"
                                              : "may have scripts: that is unknown");
    change_add_detail(change, "because", release->peek.why ?: "nothing tells");
}

/* Gives the change if all of the release's scripts are new. */
static struct change *compare_scripts(const struct comparison *comparison, const struct release *release,
                                      bool ran)
{
    const struct release *former = release->former;
    if (ran && !may_have_other_scripts(release))
        return NULL;
    auto_json json_t *now = commands_of(release), *was = ran ? commands_of(former) : NULL;
    struct change *change = compare_commands(comparison->changes, release_subject(release), was, now);
    if (change && !former) {
        change->summary = "is new, and has scripts";
    } else if (change && !ran) {
        change->summary = is_denied(comparison->base, former)
                              ? "has scripts that were denied, and now run"
                              : "has scripts that were not approved, and now run";
    } else if (change && is_unknown(former) && former->package->promise != TREE_PROMISES_NONE) {
        change->kind = CHANGE_UNKNOWN;
        change->summary = "has scripts, and those that it had are unknown";
        change_add_detail(change, "because", former->peek.why ?: "nothing tells");
        return NULL;
    }
    return json_object_size(was) ? NULL : change;
}

static void compare_package(const struct comparison *comparison, const struct release *release)
{
    const bool unknown = is_unknown(release), has_scripts = peek_has_scripts(&release->peek);
    if (!unknown && !has_scripts && !is_named_in(&comparison->work->policy, release))
        return;
    const struct standing standing = standing_of(comparison, release, true);
    struct change *all_new =
        standing.runs && has_scripts ? compare_scripts(comparison, release, standing.ran) : NULL;
    auto_grant_difference struct grant_difference difference = {0};
    grants_compare(comparison, release, standing.runs && (has_scripts || unknown), standing.ran || !all_new,
                   &difference);
    if (all_new) {
        auto_grant_difference struct grant_difference whole = {0};
        grants_compare(comparison, release, true, false, &whole);
        terms_describe(&whole.gained, all_new);
        terms_free(&difference.gained);
    }
    if (standing.runs && unknown && !(is_unreadable_directory(release) && is_unknown(release->former)))
        tell_unknown(comparison, release, standing.ran);
    /* A package's bins are linked whether or not its scripts run. */
    struct terms *const lists[] = {&difference.gained, &difference.lapsed, &difference.renewed,
                                   &difference.named_hosts};
    for (size_t i = 0; !standing.runs && i < COUNT_OF(lists); i++)
        terms_keep_kind(lists[i], TERM_BIN);
    grants_tell(comparison->changes, release, &difference);
}

static void count_calm(const struct comparison *comparison)
{
    const struct side *base = comparison->base, *work = comparison->work;
    auto_free bool *followed = mem_alloc(base->release_count, sizeof *followed);
    for (const struct release *now = work->releases; now < work->releases + work->release_count; now++) {
        const struct release *former = now->former;
        if (former)
            followed[former - base->releases] = true;
        if (now->gained || (now->stays && (now->same || now->identity.kind != SOURCE_GIT)))
            continue;
        if (former)
            changes_add(comparison->changes, CHANGE_UPDATED, release_subject(now), "is updated");
        else
            changes_add(comparison->changes, CHANGE_ADDED, release_subject(now), "is added");
    }
    for (size_t i = 0; i < base->release_count; i++)
        if (!followed[i] && !base->releases[i].stays)
            changes_add(comparison->changes, CHANGE_REMOVED, release_subject(&base->releases[i]),
                        "is removed");
}

bool compare_packages(const struct comparison *comparison, struct error *err)
{
    struct side *work = comparison->work;
    struct release *const end = work->releases + work->release_count;
    const bool same_approvals = side_has_same_approvals(comparison->base, work);
    compare_patches(comparison);
    auto_free bool *examined = mem_alloc(work->release_count, sizeof *examined);
    for (struct release *release = work->releases; release < end; release++) {
        if (compare_block(comparison, release) || !needs_examining(comparison, release, same_approvals))
            continue;
        const struct standing standing = standing_of(comparison, release, release->same && !same_approvals);
        examined[release - work->releases] = true;
        release->wanted = standing.runs && (may_have_other_scripts(release) || !standing.ran ||
                                            hangs_on_catalog(comparison, release));
    }
    if (!look_up(comparison, work, err))
        return false;
    /* What a release ran before matters only if it runs something now. */
    for (struct release *release = work->releases; release < end; release++)
        if (release->former && (peek_has_scripts(&release->peek) || is_unreadable_directory(release)) &&
            may_run(comparison->base, release->former, true))
            release->former->wanted = true;
    if (!look_up(comparison, comparison->base, err))
        return false;
    for (struct release *release = work->releases; release < end; release++) {
        const size_t before = comparison->changes->count;
        if (examined[release - work->releases])
            compare_package(comparison, release);
        release->gained |=
            comparison->changes->count > before && change_is_gain(&comparison->changes->items[before]);
    }
    count_calm(comparison);
    return true;
}
