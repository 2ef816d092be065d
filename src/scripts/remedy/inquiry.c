#include "scripts/remedy/inquiry.h"

#include "base/path.h"
#include "base/str.h"
#include "call/private_home.h"
#include "egress/endpoint.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "os/system_dirs.h"
#include "os/walk.h"
#include "policy/grant.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "scripts/remedy/download.h"
#include "scripts/remedy/hooks.h"
#include "scripts/remedy/mentions.h"
#include "scripts/remedy/programs.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_SETTINGS_BYTES = 1 << 20
};

struct inquiry {
    struct missed *missed;
    const struct script_context *context;
    const struct call *call;
    const struct jail_result *result;
    const struct jail_events *denials;
    struct strv hosts;  /* that it reached, was denied or would go to next; with no port */
    struct buffer code; /* see mentions.h */
    bool needs_scope;   /* it asked for a package of a scope that has a registry of its own */
};

static void inquiry_free(struct inquiry *inquiry)
{
    strv_free(&inquiry->hosts);
    buffer_free(&inquiry->code);
}

static bool note_host(struct inquiry *inquiry, const char *target, struct endpoint *endpoint)
{
    if (!endpoint_parse(target, strlen(target), endpoint))
        return false;
    strv_add_once(&inquiry->hosts, endpoint->host);
    return true;
}

static bool is_granted(const struct inquiry *inquiry, const char *host)
{
    const struct jail_network *network = &inquiry->call->plan.network;
    return strv_has(&network->user_hosts, host) || strv_has(&network->public_hosts, host);
}

static void add_targets(struct inquiry *inquiry, const char *host)
{
    auto_strv struct strv targets = {0};
    hints_about(HINT_LEADS, host, &targets);
    strv_foreach (target, &targets)
        if (!is_granted(inquiry, target) && !inquiry->call->plan.network.any_public_host)
            missed_add(inquiry->missed, MISSED_HOST, target, host);
}

static void add_registry(struct inquiry *inquiry, const char *url)
{
    auto_free char *host = url ? host_of_url(url) : NULL;
    struct endpoint endpoint;
    if (!host || !note_host(inquiry, host, &endpoint) || hints_match(HINT_REGISTRY, endpoint.host))
        return;
    if (!is_granted(inquiry, host))
        missed_add(inquiry->missed, MISSED_REGISTRY, host, NULL);
    add_targets(inquiry, endpoint.host);
}

static void find_hosts(struct inquiry *inquiry)
{
    const struct jail_result *result = inquiry->result;
    const struct npmrc *npmrc = &inquiry->context->npmrc;
    const struct missed_download *download = &inquiry->missed->download;
    struct endpoint mirror;
    if (download->replaced && note_host(inquiry, download->place, &mirror))
        add_targets(inquiry, mirror.host);
    for (const struct jail_event *event = inquiry->denials->items;
         event < inquiry->denials->items + inquiry->denials->count; event++) {
        struct endpoint endpoint;
        if (event->target[0] == '/' || download_is_replaced(download, event) ||
            !note_host(inquiry, event->target, &endpoint))
            continue;
        add_targets(inquiry, endpoint.host);
        /* A script is told of the user's registry once it has a host. */
        if (hints_match(HINT_REGISTRY, endpoint.host) &&
            !strv_getenv(&inquiry->call->env, "npm_config_registry"))
            add_registry(inquiry, strv_getenv(&npmrc->settings, "npm_config_registry"));
    }
    for (size_t i = 0; i < result->connections.count; i++)
        strv_add_once(&inquiry->hosts, result->connections.items[i].target.host);
}

/* A manager prints the address that it could not fetch, in which a scope ends in an escaped slash. */
static void find_scopes(struct inquiry *inquiry)
{
    strv_foreach (entry, &inquiry->context->npmrc.scopes) {
        const int length = (int)strcspn(entry, "=");
        auto_free char *asked = str_format("/%.*s%%2f", length, entry);
        if (strcasestr(buffer_text(&inquiry->result->output), asked)) {
            add_registry(inquiry, entry + length + 1);
            inquiry->needs_scope = true;
        }
    }
}

static bool has_any(const char *text, const struct strv *words)
{
    strv_foreach (word, words)
        if (strstr(text, word))
            return true;
    return false;
}

static bool has_line(const struct strv *lines, const char *pattern, const char *host)
{
    const char *slot = strstr(pattern, "HOST");
    auto_free char *wanted =
        str_format("%.*s%s%s", (int)(slot - pattern), pattern, host, slot + strlen("HOST"));
    strv_foreach (line, lines)
        if (fnmatch(wanted, line + strspn(line, " \t\"\xef\xbb\xbf"), 0) == 0)
            return true;
    return false;
}

static bool has_login(const struct inquiry *inquiry, const char *name, const char *text)
{
    auto_strv struct strv patterns = {0}, lines = {0}, refusals = {0};
    hints_about(HINT_LOGIN, name, &patterns);
    hints_list(HINT_REFUSAL, &refusals);
    strv_split(&lines, text, '\n');
    const bool refused = has_any(buffer_text(&inquiry->result->output), &refusals);
    strv_foreach (pattern, &patterns)
        strv_foreach (host, &inquiry->hosts)
            if ((refused || !hints_match(HINT_OPEN, host)) && has_line(&lines, pattern, host))
                return true;
    return false;
}

/* A file of settings may take a login from a variable, as ${NAME}. */
static void add_placeholders(struct buffer *code, const char *text)
{
    for (const char *at = text; (at = strstr(at, "${")); at++)
        buffer_addf(code, "\n%.*s\n", (int)strcspn(at, "}\n"), at);
}

/* `name` is its path from the home, and `path` is where the user keeps it. Returns whether it matters. */
static bool add_file(struct inquiry *inquiry, const char *name, const char *path)
{
    auto_strv struct strv cues = {0};
    auto_buffer struct buffer text = {0};
    struct error unread; /* it then shows nothing */
    const bool routine = hints_about(HINT_ROUTINE, name, &cues);
    if (routine)
        file_read(AT_FDCWD, path, MOST_SETTINGS_BYTES, &text, &unread);
    strv_add(&cues, name);
    const bool matters = !routine || has_any(buffer_text(&inquiry->code), &cues) ||
                         has_login(inquiry, name, buffer_text(&text)) ||
                         (inquiry->needs_scope && strstr(buffer_text(&text), ":registry"));
    missed_add(inquiry->missed, matters ? MISSED_FILE : MISSED_ROUTINE, path, NULL);
    if (matters)
        add_placeholders(&inquiry->code, buffer_text(&text));
    return matters;
}

/* What it went on to write has a remedy already. */
static bool is_output(const struct inquiry *inquiry, const char *path)
{
    const struct jail_events *denials = inquiry->denials;
    for (size_t i = 0; i < denials->count; i++) {
        auto_free char *target = str_copy(denials->items[i].target);
        path_clean(target);
        if (denials->items[i].action == JAIL_ACTION_WRITE &&
            (path_below(path, target) || path_below(target, path)))
            return true;
    }
    return false;
}

static void find_files(struct inquiry *inquiry)
{
    const struct script_context *context = inquiry->context;
    strv_foreach (name, &inquiry->result->clues.of[JAIL_CLUE_HOME].list) {
        auto_free char *usual = path_join(context->user_dirs->home, name);
        const char *path = str_equal(name, ".npmrc") ? context->npmrc.user_file ?: usual : usual;
        if (hints_match(HINT_UNNAMED, name) || private_home_is_scratch(inquiry->call, name) ||
            !path_exists(path) || path_below(context->project->root, path) || is_output(inquiry, path))
            continue;
        if (add_file(inquiry, name, path) && !str_equal(path, usual))
            missed_add(inquiry->missed, MISSED_VARIABLE,
                       getenv("NPM_CONFIG_USERCONFIG") ? "NPM_CONFIG_USERCONFIG" : "npm_config_userconfig",
                       NULL);
    }
}

/* For a script that has ended well. The denial stands, but nothing is gained by granting the file. */
static void find_probes(struct inquiry *inquiry)
{
    strv_foreach (program, &inquiry->result->clues.of[JAIL_CLUE_PROGRAM].list) {
        auto_strv struct strv names = {0};
        hints_about(HINT_PROBE, program, &names);
        strv_foreach (name, &names) {
            auto_free char *path = path_join(inquiry->context->project->root, name);
            if (jail_events_has(inquiry->denials, &(struct jail_event){JAIL_ACTION_READ, path}))
                missed_add(inquiry->missed, MISSED_ROUTINE, path, NULL);
        }
    }
}

/* A denied file of settings, such as the project's .npmrc, leads to variables as a missed one does. */
static void read_denied_settings(struct inquiry *inquiry)
{
    const struct jail_events *denials = inquiry->denials;
    for (const struct jail_event *each = denials->items; each < denials->items + denials->count; each++) {
        auto_strv struct strv cues = {0};
        auto_buffer struct buffer text = {0};
        struct error unread; /* it then shows nothing */
        if (each->action == JAIL_ACTION_READ && hints_about(HINT_ROUTINE, path_name(each->target), &cues) &&
            file_read(AT_FDCWD, each->target, MOST_SETTINGS_BYTES, &text, &unread))
            add_placeholders(&inquiry->code, buffer_text(&text));
    }
}

/* A tool's settings may define a variable, which the script's copy of them lacks. */
static void find_filtered_settings(struct inquiry *inquiry)
{
    const struct toolchain *toolchain = &inquiry->context->toolchain;
    for (size_t i = 0; i < toolchain->substitute_count; i++) {
        auto_buffer struct buffer text = {0};
        auto_strv struct strv lines = {0};
        struct error unread; /* it then shows nothing */
        file_read(AT_FDCWD, toolchain->substitutes[i].path, MOST_SETTINGS_BYTES, &text, &unread);
        strv_split(&lines, buffer_text(&text), '\n');
        strv_foreach (line, &lines) {
            auto_free char *key = str_copy_n(line, strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
            if (*key && line[strlen(key) + strspn(line + strlen(key), " \t")] == '=' &&
                !mentions_variable(toolchain->substitutes[i].text, key) &&
                mentions_variable(buffer_text(&inquiry->code), key))
                missed_add(inquiry->missed, MISSED_FILE, toolchain->substitutes[i].path, NULL);
        }
    }
}

/* With the variable alone, the script would next be denied the place that it names. */
static void add_variable(struct inquiry *inquiry, const char *name, const char *value)
{
    /* A tool keeps its cache in the private HOME instead, and a denial is the likelier cause. */
    if (hints_match(HINT_CACHE, name) && value[0] == '/' && inquiry->denials->count)
        return;
    missed_add(inquiry->missed, MISSED_VARIABLE, name, NULL);
    auto_free char *real = value[0] == '/' ? realpath(value, NULL) : NULL;
    const struct script_context *context = inquiry->context;
    if (real && !system_dirs_cover(real) && !path_below(context->user_dirs->home, real) &&
        !path_below(context->project->root, real) && !walk_is_excluded(&context->toolchain.readable, real))
        missed_add(inquiry->missed, MISSED_PLACE, real, name);
}

static void find_variables(struct inquiry *inquiry)
{
    auto_strv struct strv set = {0};
    process_environment(&set);
    strv_add_all(&set, &inquiry->context->exported);
    strv_sort_unique(&set);
    const struct call *call = inquiry->call;
    strv_foreach (entry, &set) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        struct error unnameable;
        if (strlen(entry) > strlen(name) + 1 && !strv_getenv(&call->env, name) &&
            !strv_getenv(&call->link_variables, name) && !strv_getenv(&call->home.variables, name) &&
            !hints_match(HINT_AMBIENT, name) && grant_check_env(name, GRANT_BY_USER, &unnameable) &&
            mentions_variable(buffer_text(&inquiry->code), name))
            add_variable(inquiry, name, entry + strlen(name) + 1);
    }
}

/* "npm run NAME" or "yarn NAME", started in the project's root. */
static char *find_project_script(const struct tree *tree, const struct jail_clues *clues)
{
    const struct tree_package *root = tree_find(tree, "");
    const json_t *scripts = root ? json_object_get(root->manifest, "scripts") : NULL;
    strv_foreach (command, &clues->of[JAIL_CLUE_COMMAND].list) {
        auto_strv struct strv words = {0};
        strv_split(&words, command, ' ');
        bool in_runner = false;
        strv_foreach (word, &words) {
            if (in_runner && json_text(scripts, word))
                return str_copy(word);
            in_runner = hints_match(HINT_RUNNER, path_name(word)) ||
                        (in_runner && (word[0] == '-' || str_starts(word, "run")));
        }
    }
    return NULL;
}

void inquiry_hold(struct missed *missed, const struct script_context *context,
                  const struct tree_package *package, const struct call *call, const struct outcome *outcome,
                  const struct jail_events *denials)
{
    const struct jail_result *result = &outcome->result;
    const bool failed = outcome->status == OUTCOME_FAILED;
    AUTO(inquiry_free)
    struct inquiry inquiry = {
        .missed = missed, .context = context, .call = call, .result = result, .denials = denials};
    programs_find_missed(missed, context, package, call, result, failed);
    if (result->denials.partial)
        hooks_find_missed(missed, context, package, call);
    if (!failed && !denials->count)
        return;
    missed->project_script = find_project_script(context->tree, &result->clues);
    download_find(missed, &(struct download_scene){context, package, call, outcome, denials});
    find_hosts(&inquiry);
    if (!failed) {
        find_probes(&inquiry);
        return;
    }
    mentions_gather(&inquiry.code, context->tree, package, result);
    find_scopes(&inquiry);
    find_files(&inquiry);
    read_denied_settings(&inquiry);
    find_filtered_settings(&inquiry);
    find_variables(&inquiry);
}
