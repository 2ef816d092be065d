#include "scripts/remedy/wants.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "jail/host.h"
#include "os/disk_path.h"
#include "policy/hints.h"
#include "policy/outside.h"
#include "policy/policy.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"
#include "scripts/profile/neighbours.h"
#include "scripts/project/project_anchors.h"
#include "scripts/remedy/download.h"
#include "scripts/script_env.h"

#include <string.h>

enum {
    MOST_NAME_LENGTH = 400,
    MOST_IN_DIRECTORY = 8, /* denied paths that are granted one by one */
};

bool wants_is_deceptive(const char *name)
{
    /* A line quotes its words, so a single space is safe there, unless it makes one look like a command. */
    static const char *const marks[] = {"  ", ": ", " --", "stockade ", "\\", "##"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    auto_strv struct strv words = {0};
    strv_split(&words, name, ' ');
    strv_foreach (word, &words) {
        auto_free char *shown = text_escape(word, strlen(word), TEXT_WORD);
        if (!str_equal(shown, word))
            return true;
    }
    return strlen(name) > MOST_NAME_LENGTH;
}

static bool is_in_cache(const struct strv *caches, const char *target)
{
    strv_foreach (cache, caches) {
        struct error unresolvable;
        auto_free char *real = path_resolve(cache, &unresolvable);
        if (real && path_below(target, real))
            return true;
    }
    return false;
}

/* The path as a grant would hold it, or NULL if `allow` would refuse it. The caller frees. */
static char *granted_path(const struct wants *wants, const char *typed)
{
    struct error refused;
    return anchor_from_user(&wants->found.anchors, typed, &refused);
}

static const char *why_useless(const struct wants *wants, const char *flag, const char *value)
{
    static const char held[] = "it has that grant, and was denied all the same";
    const struct permit *permit = wants->trouble.permit;
    if (str_equal(flag, "--host"))
        return strv_has(&permit->user_hosts, value) ? held : NULL;
    auto_free char *path = granted_path(wants, value);
    if (!path)
        return "no grant can name that path";
    const bool write = str_equal(flag, "--write");
    if (write && (anchor_covers("$modules/.bin", path) || anchor_covers("$project/node_modules/.bin", path)))
        return "only the package manager links bins";
    return strv_has(write ? &permit->write_paths : &permit->read_paths, path) ||
                   (anchor_whole_scope(path) & (permit->write | (write ? 0 : permit->read)))
               ? held
               : NULL;
}

static const char *add_words(const struct wants *wants, const char *access, const char *target,
                             struct strv *words)
{
    auto_strv struct strv more = {0};
    const char *why_not = NULL;
    if (!remedy_flag(&wants->found.anchors, access, target, &more, &why_not))
        return why_not;
    for (size_t i = 0; i + 1 < more.count; i += 2) {
        if (wants_is_deceptive(more.items[i + 1]))
            return "that name is not safe to paste";
        if ((why_not = why_useless(wants, more.items[i], more.items[i + 1])))
            return why_not;
    }
    for (size_t i = 0; i + 1 < more.count; i += 2)
        remedy_add_flag(words, more.items[i], more.items[i + 1]);
    return NULL;
}

/* A name that it went on to reach at an unusual port is mended by the grant of that port. */
static bool add_ports(const struct wants *wants, const char *name, struct strv *words)
{
    const struct jail_events *denials = wants->trouble.denials;
    const size_t before = words->count;
    for (const struct jail_event *each = denials->items; each < denials->items + denials->count; each++)
        if (each->action == JAIL_ACTION_CONNECT && strncasecmp(each->target, name, strlen(name)) == 0 &&
            each->target[strlen(name)] == ':')
            add_words(wants, "connect", each->target, words);
    return words->count > before;
}

/* What it may write, and yet not move or remove, because of what lies below. No narrower grant changes that.
 */
static bool is_pinned(const struct wants *wants, const char *target)
{
    const struct anchors *anchors = &wants->found.anchors;
    const struct permit *permit = wants->trouble.permit;
    auto_free char *absolute = str_copy(target);
    path_clean(absolute);
    auto_free char *path = anchor_from_absolute(anchors, absolute) ?: str_copy(absolute);
    bool granted = permit->write & (anchor_scope(path) | SCOPE_DISK);
    strv_foreach (outer, &permit->write_paths)
        granted = granted || anchor_covers(outer, path);
    if (!granted || anchor_is_reserved(anchors, absolute))
        return false;
    auto_strv struct strv withheld = {0};
    if (path[0] == '/' && !outside_is_sensitive(anchors, absolute, SENSITIVE_SECRET) &&
        !outside_is_sensitive(anchors, absolute, SENSITIVE_CODE)) {
        outside_list_withheld(anchors, absolute, SENSITIVE_SECRET, &withheld);
        outside_list_withheld(anchors, absolute, SENSITIVE_CODE, &withheld);
    }
    return withheld.count || anchor_holds_reserved(anchors, absolute);
}

/*
 * Where the project's profile withholds a write by the directory, that directory: one that a policy was to be
 * put in, or another project. Else NULL. The caller frees.
 */
static char *withheld_directory(const struct anchors *anchors, const char *target)
{
    auto_free char *dir = str_copy(target);
    path_clean(dir);
    const bool is_inside = path_below(dir, anchors->project);
    if (is_inside && !str_equal(path_name(dir), POLICY_FILE))
        return NULL;
    auto_free char *anchored = anchor_from_absolute(anchors, dir);
    if (!is_inside && anchored &&
        (sensitive_find(anchored, SENSITIVE_SECRET) || sensitive_find(anchored, SENSITIVE_CODE)))
        return NULL;
    for (char *slash; (slash = strrchr(dir, '/')) && slash > dir;) {
        *slash = '\0';
        if (path_below(anchors->project, dir) || path_below(anchors->user_dirs->home, dir))
            break;
        if (is_inside || neighbours_is_project(dir))
            return str_format("%s/", dir);
    }
    return NULL;
}

/*
 * Without substitutes a file is replaced by way of a temporary name only in a directory that is granted. So
 * for such a name, that directory. Else NULL. The caller frees.
 */
static char *directory_of_temporary(const struct trouble *trouble, const char *target)
{
    if (trouble->outcome->abilities & JAIL_CAN_SUBSTITUTE || str_ends(target, "/") ||
        !hints_match(HINT_TEMPORARY, path_name(target)) || path_exists(target))
        return NULL;
    return str_copy_n(target, (size_t)(path_name(target) - target));
}

static const char *add_variable(const char *name, struct strv *words)
{
    strv_add(words, "--env");
    strv_add(words, name);
    return NULL;
}

const char *wants_for_denial(const struct wants *wants, const struct jail_event *denial, struct strv *words)
{
    if (download_is_replaced(&wants->trouble.missed->download, denial))
        return add_variable(wants->trouble.missed->download.mirror, words);
    if (denial->action == JAIL_ACTION_WRITE && wants->trouble.caches &&
        is_in_cache(wants->trouble.caches, denial->target))
        return "what a cache holds is never changed, since other projects use it. Delete that from the cache "
               "yourself";
    if (denial->action == JAIL_ACTION_WRITE && is_pinned(wants, denial->target))
        return "it holds files that the grant leaves out, so no script may move or remove it";
    const char *socket = denial->action == JAIL_ACTION_CONNECT ? str_after(denial->target, "unix://") : NULL;
    if (socket && socket[0] == '/' && !wants->trouble.package)
        return add_words(wants, "write", socket, words);
    if (denial->action == JAIL_ACTION_RESOLVE && add_ports(wants, denial->target, words))
        return NULL;
    auto_free char *dir = denial->action == JAIL_ACTION_WRITE && !wants->trouble.package
                              ? withheld_directory(&wants->found.anchors, denial->target)
                              : NULL;
    if (!dir && denial->action == JAIL_ACTION_WRITE)
        dir = directory_of_temporary(&wants->trouble, denial->target);
    return add_words(wants, jail_action_name(denial->action), dir ?: denial->target, words);
}

const char *wants_for_missed(const struct wants *wants, const struct missed_item *item, struct strv *words)
{
    if (item->kind == MISSED_VARIABLE || item->kind == MISSED_MIRROR)
        return add_variable(item->name, words);
    if (item->kind == MISSED_PROGRAM)
        return item->detail ? "a script's PATH leaves that directory out" : "it is not in your PATH either";
    if (item->kind == MISSED_HOST || item->kind == MISSED_REGISTRY)
        return add_words(wants, "connect", item->name, words);
    auto_free char *path = str_format("%s%s", item->name,
                                      item->kind == MISSED_HOOKS || path_is_directory(item->name) ? "/" : "");
    return add_words(wants, item->kind == MISSED_HOOKS ? "write" : "read", item->path ?: path, words);
}

static enum risk risk_of(const struct wants *wants, const char *flag, const char *value)
{
    /* The project's profile withholds a variable or an address for no other reason. */
    if (!wants->trouble.package && (str_equal(flag, "--host") || str_equal(flag, "--env")))
        return RISK_CREDENTIAL;
    if (str_equal(flag, "--host"))
        return risk_of_host(value);
    if (str_equal(flag, "--env"))
        return risk_of_variable(value, getenv(value) ?: script_env_granted_setting(wants->trouble.context, value) ?: "");
    auto_free char *path = granted_path(wants, value);
    return risk_of_path(wants->trouble.context, &wants->found.anchors, path, str_equal(flag, "--write"));
}

/* False if there would be more than `most`. */
static bool add_wants(struct wants *wants, const struct strv *words, size_t most)
{
    static const char *const flags[] = {"--host", "--read", "--write", "--env"};
    for (size_t i = 0; i + 1 < words->count; i += 2) {
        const char *flag = flags[0], *value = words->items[i + 1];
        for (size_t kind = 0; kind < COUNT_OF(flags); kind++)
            flag = str_equal(flags[kind], words->items[i]) ? flags[kind] : flag;
        bool known = false;
        for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
            known |= want->flag == flag && str_equal(want->value, value);
        if (!known && wants->count >= most)
            return false;
        if (!known)
            *MEM_APPEND(wants->items, wants->count) =
                (struct want){flag, str_copy(value), risk_of(wants, flag, value)};
    }
    return true;
}

/* The directory of the project in which it was denied many paths, if there is nothing to protect. Or NULL. */
static char *crowded_directory(const struct wants *wants, const struct jail_event *denial)
{
    const struct jail_events *denials = wants->trouble.denials;
    auto_free char *dir = path_parent(denial->target);
    const char *inside = path_below(dir, wants->found.anchors.project);
    if (denials->count <= MOST_IN_DIRECTORY || !inside || !*inside || str_starts(inside, ".") ||
        strstr(inside, "node_modules"))
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < denials->count; i++)
        count += denials->items[i].action == denial->action && path_below(denials->items[i].target, dir);
    return count > MOST_IN_DIRECTORY ? str_format("%s/", dir) : NULL;
}

/* `allow` goes by the name, which a package from elsewhere may share. */
static char *word_for(const struct trouble *trouble)
{
    const struct tree_package *package = trouble->package;
    if (!package)
        return str_copy(".");
    const char *name = identity_trusted_name(&package->identity);
    if (!trouble->outcome->step || package->identity.kind == SOURCE_REGISTRY)
        return str_copy(name);
    auto_free char *origin = identity_origin(&package->identity);
    const char *place = package->links.count ? package->links.items[0] : package->location;
    tree_foreach (other, trouble->context->tree) {
        const bool namesake =
            tree_is_dependency(other) && str_equal(identity_trusted_name(&other->identity), name);
        auto_free char *other_origin = namesake ? identity_origin(&other->identity) : NULL;
        if (namesake && !str_equal(origin, other_origin) && strstr(place, "node_modules/"))
            return str_copy(place);
    }
    return str_copy(name);
}

void wants_find(struct wants *wants, struct trouble trouble)
{
    const struct jail_events *denials = trouble.denials;
    *wants = (struct wants){.trouble = trouble, .word = word_for(&trouble)};
    if (!trouble.package)
        project_anchors_find(&wants->found, trouble.context->project, trouble.context->user_dirs);
    else if (trouble.outcome->result.denials.count || trouble.missed->count)
        script_anchors_find(&wants->found, trouble.context, trouble.package);
    for (const struct jail_event *denial = denials->items;
         denial < denials->items + denials->count && !wants->too_many; denial++) {
        if (denial->action == JAIL_ACTION_READ && missed_has(trouble.missed, MISSED_ROUTINE, denial->target))
            continue;
        auto_free char *dir = crowded_directory(wants, denial);
        auto_strv struct strv words = {0};
        wants_for_denial(wants, dir ? &(struct jail_event){denial->action, dir} : denial, &words);
        wants->too_many = !add_wants(wants, &words, WANTS_MOST);
    }
    const struct missed_item *end = trouble.missed->items + trouble.missed->count;
    /* What it borrowed matters only once there is something else to grant. */
    for (int borrowed = 0; borrowed <= (wants->count > 0); borrowed++) {
        for (const struct missed_item *item = trouble.missed->items; item < end; item++) {
            auto_strv struct strv words = {0};
            if (item->kind != MISSED_ROUTINE && (item->kind == MISSED_BORROWED) == borrowed)
                wants_for_missed(wants, item, &words);
            add_wants(wants, &words, 2 * (size_t)WANTS_MOST);
        }
    }
}

void wants_list(const struct wants *wants, enum risk limit, struct strv *words)
{
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        if (want->risk < limit) {
            strv_add(words, want->flag);
            strv_add(words, want->value);
        }
    }
}

/* Who the lines are for. It owns nothing. */
static struct identity addressee(const struct wants *wants)
{
    const struct tree_package *package = wants->trouble.package;
    return package && package->identity.release[0]
               ? package->identity
               : (struct identity){.name = wants->word, .kind = SOURCE_REGISTRY};
}

char *wants_allow_line(const struct wants *wants, const struct strv *words)
{
    const struct identity identity = addressee(wants);
    return remedy_command(&identity, words);
}

char *wants_line(const struct wants *wants, const char *command)
{
    const struct identity identity = addressee(wants);
    return remedy_bare_command(command, &identity);
}

void wants_free(struct wants *wants)
{
    for (size_t i = 0; i < wants->count; i++)
        free(wants->items[i].value);
    free(wants->items);
    free(wants->word);
    script_anchors_free(&wants->found);
    *wants = (struct wants){0};
}
