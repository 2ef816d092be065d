#include "policy/commands.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/semver.h"

#include <string.h>

enum {
    MOST_QUOTED = 200 /* bytes of a command */
};

#define FILE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"

static void cut_suffix(char *text, const char *const *suffixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_ends(text, suffixes[i])) {
            text[strlen(text) - strlen(suffixes[i])] = '\0';
            return;
        }
}

/* The bare name of a file of the package itself; NULL if the word could be anything else. */
static char *own_file_name(const char *word)
{
    static const char *const extensions[] = {".js", ".cjs", ".mjs"};
    if (word[strspn(word, FILE_CHARACTERS)] || strchr("/-", word[0]) || strstr(word, "..") ||
        strstr(word, "node_modules"))
        return NULL;
    const char *slash = strrchr(word, '/');
    char *name = str_copy(slash ? slash + 1 : word);
    cut_suffix(name, extensions, COUNT_OF(extensions));
    return name;
}

/* If the command only loads one file of the package and swallows its errors: that file's bare name. */
static char *wrapped_file_name(const char *command)
{
    static const char *const wrappers[][2] = {
        {"node -e \"try{require('./", "')}catch(e){}\""},
        {"node -e \"import('./", "').catch(() => void 0)\""},
    };
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        auto_free char *file = str_copy(str_after(command, wrappers[i][0]));
        if (file && str_ends(file, wrappers[i][1])) {
            cut_suffix(file, &wrappers[i][1], 1);
            return own_file_name(file);
        }
    }
    return NULL;
}

char *commands_normalize(const char *command, const char *version)
{
    static const char *const endings[] = {" || exit 0", " || true"};
    struct semver parsed;
    const bool plain_version =
        version && !version[strspn(version, FILE_CHARACTERS)] && semver_parse(version, &parsed);
    auto_strv struct strv words = {0}, kept = {0};
    strv_split(&words, command, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        char *name = i && str_equal(words.items[i - 1], "node") ? own_file_name(word) : NULL;
        strv_take(&kept, name ?: str_copy(plain_version && str_equal(word, version) ? "0.0.0" : word));
    }
    auto_free char *text = strv_join(&kept, " ");
    cut_suffix(text, endings, COUNT_OF(endings));
    auto_free char *wrapped = wrapped_file_name(text);
    return wrapped ? str_format("node %s", wrapped) : TAKE(text);
}

/* A measured version with `scripts`. It borrows both. */
struct sample {
    const char *version;
    const json_t *scripts;
};

static bool differs(const struct identity *identity, struct sample sample, enum lifecycle event)
{
    const char *own = identity->commands[event], *theirs = json_text(sample.scripts, lifecycle_name(event));
    if (str_equal(identity->version, sample.version))
        return !str_equal(own, theirs);
    if (!own || !theirs)
        return own != NULL;
    auto_free char *a = commands_normalize(own, identity->version),
                   *b = commands_normalize(theirs, sample.version);
    return !str_equal(a, b);
}

static char *quote(const char *command)
{
    return str_format("`%.*s%s`", MOST_QUOTED, command, strlen(command) > MOST_QUOTED ? "..." : "");
}

static void list_changes(const struct identity *identity, struct sample sample, struct strv *clauses)
{
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++) {
        if (!differs(identity, sample, event))
            continue;
        const char *own = identity->commands[event],
                   *theirs = json_text(sample.scripts, lifecycle_name(event));
        auto_free char *now = own ? quote(own) : str_copy("gone"),
                       *then = theirs ? quote(theirs) : str_copy("none");
        strv_addf(clauses, "its %s is %s, where the measured %s has %s", lifecycle_name(event), now,
                  sample.version, then);
    }
}

static int compare_versions(const char *a, const char *b)
{
    struct semver first, second;
    return a && b && semver_parse(a, &first) && semver_parse(b, &second) ? semver_compare(&first, &second)
                                                                         : 0;
}

/* The nearest is the last version before the release, or else the first after it. */
static bool is_nearer(const char *release, const char *candidate, const char *best)
{
    return compare_versions(best, release) < 0
               ? compare_versions(candidate, best) > 0 && compare_versions(candidate, release) < 0
               : compare_versions(candidate, best) < 0;
}

char *commands_describe_change(const struct identity *identity, json_t *measured)
{
    if (identity->commands_unknown)
        return NULL;
    const json_t *own = json_object_get(json_object_get(measured, identity->version), "scripts");
    struct sample nearest = {0};
    const char *version;
    const json_t *facts;
    json_object_foreach (measured, version, facts) {
        const struct sample sample = {version, json_object_get(facts, "scripts")};
        if (!sample.scripts || (own && sample.scripts != own))
            continue;
        auto_strv struct strv changes = {0};
        list_changes(identity, sample, &changes);
        if (!changes.count)
            return NULL;
        if (!nearest.version || is_nearer(identity->version, version, nearest.version))
            nearest = sample;
    }
    if (!nearest.version)
        return NULL;
    auto_strv struct strv clauses = {0};
    list_changes(identity, nearest, &clauses);
    return strv_join(&clauses, "; ");
}
