#include "cli/output/permit_text.h"

#include "base/str.h"
#include "cli/output/say.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"

#include <string.h>

enum {
    VERB_WIDTH = 9
};

static void add_scopes(struct strv *lines, const char *verb, unsigned scopes)
{
    static const char *const words[] = {
        [SCOPE_DEPS] = "its own dependencies",
        [SCOPE_PROJECT] = "the project, less its sensitive paths",
        [SCOPE_HOME] = "the home, less its sensitive paths",
        [SCOPE_DISK] = "the whole disk, less the sensitive paths",
    };
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (scopes & scope->bit)
            strv_addf(lines, "%-8s %s", verb, words[scope->bit]);
}

static void add_paths(struct strv *lines, bool write, const struct strv *paths)
{
    strv_foreach (path, paths) {
        auto_free char *shown = remedy_typed_path(path);
        const char *remark = write && sensitive_find(path, SENSITIVE_CODE)
                                 ? " (leads to code that runs unconfined)"
                             : sensitive_find(path, SENSITIVE_SECRET) ? " (may hold secrets)"
                             : str_starts(path, "$workspace/.env")    ? " (masked)"
                                                                      : "";
        strv_addf(lines, "%-8s %s%s", write ? "write" : "read", shown, remark);
    }
}

/* Each line is a verb, padded to VERB_WIDTH, and its object. */
static void add_lines(struct strv *lines, const struct permit *permit)
{
    add_scopes(lines, "read", permit->read);
    add_paths(lines, false, &permit->read_paths);
    add_paths(lines, false, &permit->baseline_read);
    add_scopes(lines, "write", permit->write);
    add_paths(lines, true, &permit->write_paths);
    add_paths(lines, true, &permit->baseline_write);
    strv_foreach (cache, &permit->home_caches)
        strv_addf(lines, "%-8s ~/%s", "write", cache);
    if (permit->any_public_host)
        strv_addf(lines, "%-8s any public host", "connect");
    strv_foreach (host, &permit->public_hosts)
        if (!strv_has(&permit->user_hosts, host))
            strv_addf(lines, "%-8s %s", "connect", host);
    strv_foreach (host, &permit->user_hosts)
        strv_addf(lines, "%-8s %s (even at a private address)", "connect", host);
    strv_foreach (name, &permit->env)
        strv_addf(lines, "%-8s $%s%s", "see", name,
                  sensitive_env(name)              ? " (looks like a credential)"
                  : sensitive_env_loads_code(name) ? " (makes programs load code)"
                                                   : "");
    strv_foreach (name, &permit->bins)
        strv_addf(lines, "%-8s %s (its bin, in place of any program of that name)", "command", name);
}

char *permit_text(const struct permit *permit)
{
    struct permit granted = *permit;
    granted.baseline_read = granted.baseline_write = (struct strv){0};
    auto_strv struct strv lines = {0};
    add_lines(&lines, &granted);
    auto_buffer struct buffer text = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (i && strncmp(line, lines.items[i - 1], VERB_WIDTH) == 0)
            buffer_adds(&text, ", ");
        else
            buffer_addf(&text, "%s%.*s ", i ? "; " : "", (int)strcspn(line, " "), line);
        buffer_adds(&text, line + VERB_WIDTH);
    }
    return lines.count ? buffer_take(&text) : NULL;
}

void terms_say(const struct permit *permit)
{
    auto_strv struct strv lines = {0};
    add_lines(&lines, permit);
    if (!lines.count)
        strv_add(&lines, "only the base profile: it writes in its own directory, and has no network");
    strv_foreach (line, &lines)
        say(SAY_PLAIN, "  %s", line);
}
