#include "scripts/credentials/git_filter.h"

#include "base/str.h"
#include "scripts/credentials/credential.h"
#include "scripts/credentials/credential_table.h"
#include "scripts/credentials/git_config.h"

#include <fnmatch.h>
#include <string.h>

static bool is_helper(const char *name)
{
    return fnmatch("credential.*helper", name, FNM_CASEFOLD) == 0;
}

bool git_filter_is_include(const char *name)
{
    return str_equal(name, "include.path") || fnmatch("includeif.*.path", name, 0) == 0;
}

/* A helper that prints a password, unless that comes from a variable or a command. */
static bool spells_password(const char *helper)
{
    for (const char *at = helper; (at = strstr(at, "password="));) {
        at += strlen("password=");
        if (!strchr("$`", at[strspn(at, "\"\\")]))
            return true;
    }
    return false;
}

char *git_filter_section(const char *section)
{
    const char *dot = strchr(section, '.');
    if (!credential_in_text(section))
        return str_copy(section);
    auto_free char *url = dot ? credential_clean_url("", dot + 1) : NULL;
    auto_free char *shown = url ? str_format("%.*s.%s", (int)(dot - section), section, url) : NULL;
    return shown && !credential_in_text(shown) ? TAKE(shown) : NULL;
}

bool git_filter_setting(const char *name, const char *value, char **shown_name, char **shown_value)
{
    const char *dot = strrchr(name, '.') ?: strchr(name, '\0'), *key = dot + (*dot != '\0');
    auto_free char *section = str_copy_n(name, (size_t)(dot - name)), *shown = git_filter_section(section);
    if (!shown || credential_is_private(key))
        return false;
    *shown_name = str_format("%s%s", shown, dot);
    if (!value || !*value) {
        *shown_value = str_copy(value);
        return true;
    }
    /* An alias can be named for anything. */
    if (credential_table_lists(CREDENTIAL_LOGIN, name) || credential_table_lists(CREDENTIAL_KEYFILE, name) ||
        (!str_starts(name, "alias.") && credential_by_name(key, value)) ||
        (is_helper(name) && spells_password(value)))
        return false;
    *shown_value = credential_by_value(name, value) ? credential_clean_url(key, value) : str_copy(value);
    return *shown_value;
}

/* The argument of a helper's --file or --socket, or NULL. */
static char *file_of_helper(const char *helper)
{
    const char *option = strstr(helper, " --file") ?: strstr(helper, " --socket");
    if (!option)
        return NULL;
    const char *start = option + 1 + strcspn(option + 1, " =");
    start += strspn(start, " =");
    const char *ends = *start == '"' ? "\"" : *start == '\'' ? "'" : " \t;";
    start += *ends != ' ';
    return str_copy_n(start, strcspn(start, ends));
}

static void note_files(const char *name, const char *value, struct filtered *filtered)
{
    if (!value || !*value)
        return;
    auto_free char *store = is_helper(name) ? file_of_helper(value) : NULL;
    if (git_filter_is_include(name))
        strv_add(&filtered->includes, value);
    else if (store || credential_table_lists(CREDENTIAL_KEYFILE, name))
        strv_add(&filtered->private, store ?: value);
}

bool git_filter_names_file(const char *name, const char *value)
{
    auto_filtered struct filtered named = {0};
    note_files(name, value, &named);
    return named.includes.count || named.private.count;
}

static void add_header(const char *text, const struct git_item *header, struct filtered *filtered)
{
    auto_free char *shown = git_filter_section(header->section);
    const bool same = str_equal(shown, header->section);
    if (same)
        buffer_add(&filtered->text, text + header->start, header->end - header->start);
    else if (shown)
        git_config_add_header(&filtered->text, shown);
    buffer_adds(&filtered->text, shown ? "\n" : "");
    filtered->withholds |= !same;
}

static void add_entry(const char *text, const char *name, const struct git_item *entry,
                      struct filtered *filtered)
{
    auto_free char *shown_name = NULL, *shown = NULL;
    const bool stays = git_filter_setting(name, entry->value, &shown_name, &shown);
    const bool same = stays && str_equal(shown, entry->value);
    note_files(name, entry->value, filtered);
    filtered->withholds |= !same;
    if (!stays)
        return;
    buffer_adds(&filtered->text, "\t");
    if (same)
        buffer_add(&filtered->text, text + entry->start, entry->end - entry->start);
    else
        git_config_add_entry(&filtered->text, entry->key, shown);
    buffer_adds(&filtered->text, "\n");
}

/* git expands no variable, so it has no use for their names. */
void git_filter(const char *text, struct filtered *filtered)
{
    auto_git_config struct git_config config = {0};
    struct error unread;
    filtered->withholds |=
        !git_config_parse("", text, strlen(text), &config, &unread) || strstr(text, GIT_FILTER_RETIRED);
    size_t done = 0;
    for (size_t i = 0; i < config.count; i++) {
        const struct git_item *item = &config.items[i];
        auto_free char *name = item->key ? git_config_name(&config, item) : NULL;
        filtered_drop_comment(filtered, text + done, item->start - done);
        if (name)
            add_entry(text, name, item, filtered);
        else
            add_header(text, item, filtered);
        done = item->end;
    }
    filtered_drop_comment(filtered, text + done, strlen(text + done));
}
