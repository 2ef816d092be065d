#include "scripts/credentials/variables.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/str.h"
#include "call/secrets.h"
#include "scripts/credentials/credential.h"
#include "scripts/credentials/credential_table.h"
#include "scripts/credentials/git_filter.h"

#include <string.h>
#include <sys/stat.h>

enum {
    /* Shorter values, and longer ones that are only a word, turn up in other variables by chance. */
    LEAST_DISTINCT = 8,
    LEAST_DISTINCT_WORD = 16,
};

struct sorting {
    const struct strv *env, *granted;
    const char *cwd;
    struct withheld_variables *withheld;
    struct strv kept;
};

void withheld_variables_free(struct withheld_variables *withheld)
{
    strv_free(&withheld->names);
    strv_free(&withheld->changed);
    strv_free(&withheld->values);
    strv_free(&withheld->paths);
}

static char *name_of(const char *entry)
{
    return str_copy_n(entry, strcspn(entry, "="));
}

static const char *value_of(const char *entry)
{
    const char *equals = strchr(entry, '=');
    return equals ? equals + 1 : "";
}

/* Gives the type of what the path names, or 0. A device is never hidden, nor a directory that all needs. */
static mode_t hide(struct sorting *sorting, const char *named, bool directory_too)
{
    auto_free char *joined = path_join(sorting->cwd, named), *path = realpath(joined, NULL);
    struct stat status;
    if (!path || stat(path, &status) < 0)
        return 0;
    auto_free char *home = realpath(strv_getenv(sorting->env, "HOME") ?: "/", NULL);
    const bool is_needed = path_below(sorting->cwd, path) || (home && path_below(home, path));
    if (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode) ||
        (S_ISDIR(status.st_mode) && directory_too && !is_needed))
        strv_add_once(&sorting->withheld->paths, path);
    return status.st_mode & S_IFMT;
}

/* The value is a path, a list of them, or an address such as unix:path=/run/bus,guid=1. */
static void hide_all_named(struct sorting *sorting, const char *value)
{
    if (*value && hide(sorting, value, true))
        return;
    for (const char *at = value; *at;) {
        auto_free char *part = str_copy_n(at, strcspn(at, ":,;="));
        if (*part == '/')
            hide(sorting, part, true);
        at += strlen(part) ?: 1;
    }
}

static void note_secret(struct sorting *sorting, const char *value)
{
    credential_list_passwords(value, &sorting->withheld->values);
    if (strlen(value) >= SECRETS_LEAST_LENGTH)
        strv_add(&sorting->withheld->values, value);
}

/* What the variable is to hold, or NULL to remove it. */
static char *judge(struct sorting *sorting, const char *name, const char *value)
{
    if (credential_table_lists(CREDENTIAL_POINTER, name)) {
        hide_all_named(sorting, value);
        return NULL;
    }
    if (credential_table_lists(CREDENTIAL_NEEDLESS, name))
        return NULL;
    const bool is_public = credential_table_lists(CREDENTIAL_PUBLIC, name);
    const bool by_value = is_public ? credential_is_private(value) : credential_by_value(name, value);
    const bool by_name =
        !is_public && (credential_by_name(name, value) ||
                       (*value && strchr(name, ':') && credential_table_lists(CREDENTIAL_LOGIN, name)));
    if (!by_name && !by_value)
        return str_copy(value);
    const mode_t type = by_name && strchr(value, '/') ? hide(sorting, value, false) : 0;
    if (type)
        return S_ISREG(type) || S_ISSOCK(type) ? NULL : str_copy(value);
    note_secret(sorting, value);
    return !by_name && credential_table_lists(CREDENTIAL_SOURCE, name) ? credential_clean_url(name, value)
                                                                       : NULL;
}

static void record(struct sorting *sorting, const char *name, const char *value, const char *shown)
{
    if (shown)
        strv_addf(&sorting->kept, "%s=%s", name, shown);
    if (!str_equal(shown, value))
        strv_add_once(shown ? &sorting->withheld->changed : &sorting->withheld->names, name);
}

/* Sets what git is to get of one of its settings. False if it gets nothing. */
static bool judge_git_setting(struct sorting *sorting, const char *key, const char *value, char **shown_key,
                              char **shown_value)
{
    const bool stays = git_filter_setting(key, value, shown_key, shown_value);
    if (!str_equal(*shown_key, key))
        credential_list_passwords(key, &sorting->withheld->values);
    if (value && (!stays || !str_equal(*shown_value, value)))
        note_secret(sorting, value);
    return stays;
}

/* git fails on a gap in the numbers. */
static void sort_git_pairs(struct sorting *sorting)
{
    const char *given = strv_getenv(sorting->env, "GIT_CONFIG_COUNT");
    uint64_t count, kept = 0;
    if (!given)
        return;
    if (!str_to_number(given, sorting->env->count, &count))
        count = 0;
    for (uint64_t i = 0; i < count; i++) {
        auto_free char *key_name = str_format("GIT_CONFIG_KEY_%ju", (uintmax_t)i), *shown_key = NULL;
        auto_free char *value_name = str_format("GIT_CONFIG_VALUE_%ju", (uintmax_t)i), *shown_value = NULL;
        const char *key = strv_getenv(sorting->env, key_name), *value = strv_getenv(sorting->env, value_name);
        const bool granted = strv_has(sorting->granted, value_name) || strv_has(sorting->granted, key_name);
        if (!key || !value ||
            (!granted && !judge_git_setting(sorting, key, value, &shown_key, &shown_value))) {
            strv_add_once(&sorting->withheld->names, value_name);
            continue;
        }
        if (!granted && (!str_equal(key, shown_key) || !str_equal(value, shown_value)))
            strv_add_once(&sorting->withheld->changed, value_name);
        strv_addf(&sorting->kept, "GIT_CONFIG_KEY_%ju=%s", (uintmax_t)kept, shown_key ?: key);
        strv_addf(&sorting->kept, "GIT_CONFIG_VALUE_%ju=%s", (uintmax_t)kept++, shown_value ?: value);
    }
    strv_addf(&sorting->kept, "GIT_CONFIG_COUNT=%ju", (uintmax_t)kept);
}

/* A word in git's quoting: 'it'\''s'. NULL if there is none. */
static char *take_quoted(const char **text)
{
    auto_buffer struct buffer word = {0};
    for (const char *at = *text, *end; *at == '\'' && (end = strchr(at + 1, '\'')); at = end + 3) {
        buffer_add(&word, at + 1, (size_t)(end - at - 1));
        if (end[1] != '\\' || !end[2]) {
            *text = end + 1;
            return buffer_take(&word);
        }
        buffer_add(&word, end + 2, 1);
    }
    return NULL;
}

/* Each is 'KEY=VALUE' or 'KEY'='VALUE'. One with a credential goes, and so does all after bad quoting. */
static char *judge_git_parameters(struct sorting *sorting, const char *text)
{
    auto_strv struct strv kept = {0};
    for (const char *at = text; *(at += strspn(at, " "));) {
        const char *start = at;
        auto_free char *key = take_quoted(&at), *value = NULL, *shown_key = NULL, *shown_value = NULL;
        if (!key)
            break;
        char *equals = strchr(key, '=');
        if (*at == '=') {
            at++;
            value = take_quoted(&at);
        } else if (equals) {
            *equals = '\0';
            value = str_copy(equals + 1);
        }
        if (judge_git_setting(sorting, key, value, &shown_key, &shown_value) && str_equal(key, shown_key) &&
            str_equal(value, shown_value))
            strv_take(&kept, str_copy_n(start, (size_t)(at - start)));
    }
    return kept.count ? strv_join(&kept, " ") : NULL;
}

static bool repeats_secret(const struct strv *secrets, const char *value)
{
    strv_foreach (secret, secrets) {
        const bool is_word = !secret[strspn(secret, "abcdefghijklmnopqrstuvwxyz_-")];
        if (strlen(secret) >= (is_word ? LEAST_DISTINCT_WORD : LEAST_DISTINCT) && strstr(value, secret))
            return true;
    }
    return false;
}

/* A path stays even if a directory is named like a password. One of git's pairs is emptied, to leave no gap.
 */
static void remove_repeats(struct sorting *sorting, struct strv *env)
{
    strv_foreach (entry, &sorting->kept) {
        auto_free char *name = name_of(entry);
        const char *value = value_of(entry);
        if (*value == '/' || !repeats_secret(&sorting->withheld->values, value) ||
            strv_has(sorting->granted, name) || credential_table_lists(CREDENTIAL_PUBLIC, name)) {
            strv_add(env, entry);
            continue;
        }
        if (str_starts(name, "GIT_CONFIG_VALUE_"))
            strv_addf(env, "%s=", name);
        else if (str_starts(name, "GIT_CONFIG_KEY_"))
            strv_addf(env, "%s=stockade.withheld", name);
        strv_add_once(&sorting->withheld->names, name);
    }
}

void variables_withhold(struct strv *env, const struct strv *granted, const char *cwd,
                        struct withheld_variables *withheld)
{
    struct sorting sorting = {.env = env, .granted = granted, .cwd = cwd, .withheld = withheld};
    const bool git_granted = strv_has(granted, "GIT_CONFIG_COUNT");
    strv_foreach (entry, env) {
        auto_free char *name = name_of(entry);
        const char *value = value_of(entry);
        const bool is_pair = str_equal(name, "GIT_CONFIG_COUNT") || str_starts(name, "GIT_CONFIG_KEY_") ||
                             str_starts(name, "GIT_CONFIG_VALUE_");
        if (is_pair && !git_granted)
            continue;
        auto_free char *shown = is_pair || strv_has(granted, name) ? str_copy(value)
                                : str_equal(name, "GIT_CONFIG_PARAMETERS")
                                    ? judge_git_parameters(&sorting, value)
                                    : judge(&sorting, name, value);
        record(&sorting, name, value, shown);
    }
    if (!git_granted)
        sort_git_pairs(&sorting);
    strv_sort_unique(&withheld->values);
    strv_free(env);
    remove_repeats(&sorting, env);
    strv_free(&sorting.kept);
}
