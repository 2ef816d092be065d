#include "scripts/remedy/expectation.h"

#include "base/path.h"
#include "base/str.h"
#include "call/secrets.h"
#include "managers/choose.h"
#include "os/file.h"
#include "policy/host.h"
#include "policy/portable_path.h"
#include "scripts/credentials/rc_filter.h"
#include "scripts/project/project_anchors.h"
#include "scripts/remedy/harm.h"
#include "scripts/remedy/wants.h"

#include <string.h>

enum {
    MOST_NPMRC_BYTES = 64 << 10
};

void expectation_open(struct expectation *expectation, const struct script_context *context,
                      const struct tree_package *package, const struct expected *expected)
{
    *expectation = (struct expectation){.context = context, .package = package, .expected = expected};
}

void expectation_free(struct expectation *expectation)
{
    expected_free(&expectation->used);
    jail_events_free(&expectation->accepted);
    jail_events_free(&expectation->refused);
    script_anchors_free(&expectation->found);
}

static const struct anchors *anchors_of(struct expectation *expectation)
{
    const struct script_context *context = expectation->context;
    if (!expectation->found.modules && expectation->package)
        script_anchors_find(&expectation->found, context, expectation->package);
    else if (!expectation->found.modules)
        project_anchors_find(&expectation->found, context->project, context->user_dirs);
    return &expectation->found.anchors;
}

static enum expected_kind kind_of(const struct jail_event *denial)
{
    return denial->action == JAIL_ACTION_READ    ? EXPECTED_READ
           : denial->action == JAIL_ACTION_WRITE ? EXPECTED_WRITE
                                                 : EXPECTED_HOSTS;
}

/* A lockfile; a package's directory or its package.json; a node_modules; a directory on the way to a
 * workspace. */
static bool lists_packages(const struct script_context *context, const char *absolute)
{
    const char *inside = path_below(absolute, context->project->root);
    if (!inside)
        return false;
    const char *name = path_name(absolute);
    auto_free char *parent = path_parent(absolute);
    const char *owner =
        *inside && str_equal(name, "package.json") ? path_below(parent, context->project->root) : inside;
    bool found =
        manager_is_lockfile(inside) || tree_find(context->tree, owner) || str_equal(name, "node_modules");
    strv_foreach (workspace, &context->workspaces)
        found = found || path_below(workspace, absolute);
    return found;
}

static void list_path_forms(struct expectation *expectation, const struct jail_event *denial,
                            struct strv *forms)
{
    auto_free char *absolute = str_copy(denial->target);
    path_clean(absolute);
    const struct script_context *context = expectation->context;
    const bool listing = denial->action == JAIL_ACTION_READ && lists_packages(context, absolute);
    /* Many programs list the root for reasons of their own. */
    if (listing && !str_equal(absolute, context->project->root))
        strv_add(forms, EXPECTED_PACKAGES);
    portable_path_list(anchors_of(expectation),
                       expectation->package ? expectation->package->identity.version : NULL, absolute, forms);
    if (listing)
        strv_add_once(forms, EXPECTED_PACKAGES);
}

/* As in a grant, a name alone stands for its look-up and for the ports 443 and 80. */
static void list_host_forms(const char *target, struct strv *forms)
{
    struct error no_host; /* it then has no form */
    const char *scheme = strstr(target, "://");
    auto_free char *host = scheme ? str_copy(target) : host_canonical(target, &no_host);
    if (host && !scheme && (str_ends(host, ":443") || str_ends(host, ":80")))
        strv_take(forms, str_copy_n(host, (size_t)(strrchr(host, ':') - host)));
    if (host)
        strv_add(forms, host);
}

/* The first is the one to write. A name that could pass for a placeholder, or for our words, has none. */
static void list_forms(struct expectation *expectation, const struct jail_event *denial, struct strv *forms)
{
    if (wants_is_deceptive(denial->target) || strpbrk(denial->target, "<>`"))
        return;
    if (kind_of(denial) == EXPECTED_HOSTS)
        list_host_forms(denial->target, forms);
    else if (denial->target[0] == '/')
        list_path_forms(expectation, denial, forms);
}

static const char *why_never(struct expectation *expectation, const struct jail_event *denial,
                             const struct strv *forms)
{
    if (strstr(denial->target, SECRETS_MASK) || secrets_are_in(denial->target))
        return "its name holds a secret";
    /* The profile has the network, the project, the home and the temporary directories. */
    if (!expectation->package && (!forms->count || forms->items[0][0] != '/'))
        return "the project's own code is denied that only as a secret, or as a way out of the jail";
    if (kind_of(denial) == EXPECTED_HOSTS)
        return harm_of_host(denial->target);
    return harm_of_path(expectation->context, anchors_of(expectation), denial,
                        strv_has(forms, EXPECTED_PACKAGES));
}

bool expectation_reads_plain_npmrc(const struct script_context *context, const struct jail_event *denial)
{
    if (denial->action != JAIL_ACTION_READ ||
        !str_equal(path_below(denial->target, context->project->root), ".npmrc"))
        return false;
    struct stat status;
    struct error unread; /* it may then hold anything */
    auto_buffer struct buffer text = {0};
    auto_filtered struct filtered filtered = {0};
    if (lstat(denial->target, &status) < 0 || !S_ISREG(status.st_mode) ||
        !file_read(AT_FDCWD, denial->target, MOST_NPMRC_BYTES, &text, &unread) ||
        strlen(buffer_text(&text)) < text.length)
        return false;
    rc_filter_ini(buffer_text(&text), &filtered);
    return !filtered.withholds;
}

bool expectation_covers(struct expectation *expectation, const struct jail_event *denial)
{
    if (!expectation->expected || !expectation->expected->of[kind_of(denial)].count)
        return false;
    if (jail_events_has(&expectation->accepted, denial) || jail_events_has(&expectation->refused, denial))
        return jail_events_has(&expectation->accepted, denial);
    auto_strv struct strv forms = {0};
    /* npm reads it before it lists anything. */
    const bool plain_npmrc =
        expectation->package && expectation_reads_plain_npmrc(expectation->context, denial);
    if (plain_npmrc)
        strv_add(&forms, EXPECTED_PACKAGES);
    else
        list_forms(expectation, denial, &forms);
    const char *item = expected_find(expectation->expected, kind_of(denial), &forms);
    const bool covered = item && (plain_npmrc || !why_never(expectation, denial, &forms));
    if (covered)
        strv_add_once(&expectation->used.of[kind_of(denial)], item);
    jail_events_add(covered ? &expectation->accepted : &expectation->refused, denial->action, denial->target);
    return covered;
}

bool expectation_covers_all(struct expectation *expectation, const struct jail_events *denials)
{
    bool all = !denials->overflowed && !denials->partial;
    for (size_t i = 0; all && i < denials->count; i++)
        all = expectation_covers(expectation, &denials->items[i]);
    return all;
}

void expectation_sift(struct expectation *expectation, const struct jail_events *denials,
                      struct jail_events *unexpected)
{
    for (size_t i = 0; i < denials->count; i++)
        if (!expectation_covers(expectation, &denials->items[i]))
            jail_events_add(unexpected, denials->items[i].action, denials->items[i].target);
    unexpected->overflowed = denials->overflowed;
    unexpected->partial = denials->partial;
}

const char *expectation_propose(struct expectation *expectation, const struct jail_event *denial,
                                struct expected *items)
{
    if (expectation->package && expectation_reads_plain_npmrc(expectation->context, denial)) {
        strv_add_once(&items->of[EXPECTED_READ], EXPECTED_PACKAGES);
        return NULL;
    }
    auto_strv struct strv forms = {0};
    list_forms(expectation, denial, &forms);
    const char *harm = why_never(expectation, denial, &forms);
    if (harm)
        return harm;
    if (!forms.count || expected_why_invalid(kind_of(denial), forms.items[0]))
        return "its name would not read plainly in a policy";
    strv_add_once(&items->of[kind_of(denial)], forms.items[0]);
    return NULL;
}

bool expectation_is_worth_offering(struct expectation *expectation, const struct jail_events *denials)
{
    if (denials->overflowed)
        return false;
    auto_expected struct expected items = {0};
    size_t judged = 0;
    for (const struct jail_event *each = denials->items; each < denials->items + denials->count; each++) {
        auto_strv struct strv forms = {0};
        list_forms(expectation, each, &forms);
        if (forms.count && strv_has(&items.of[kind_of(each)], forms.items[0]))
            continue;
        if (++judged > EXPECTATION_MOST_PROPOSED || expectation_propose(expectation, each, &items))
            return false;
    }
    return expected_count(&items);
}
