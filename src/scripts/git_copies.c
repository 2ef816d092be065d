#include "scripts/git_copies.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "os/process.h"
#include "scripts/carve_out.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"

#include <string.h>

static const char wrapper[] =
#include "git_wrapper.inc"
    ;

/* What git looks for in its common directory. Some may not exist yet. */
static const char common_entries[] =
    "branches common config gc.log gc.pid hooks info lfs logs lost-found objects "
    "packed-refs refs reftable remotes rr-cache shallow svn worktrees";

void git_copies_wrap(const struct project *project, const char *config, struct call *call)
{
    auto_free char *found = process_find("git", strv_getenv(&call->env, "PATH"));
    const char *program = strv_getenv(&call->links, "git") ?: found;
    if (!program)
        return;
    auto_free char *git = text_shell_word(program), *common = text_shell_word(project->git);
    const int first_line = (int)strcspn(wrapper, "\n");
    auto_free char *text = str_format("%.*s\n_sg_git=%s _sg_common=%s%s", first_line, wrapper, git, common,
                                      wrapper + first_line);
    strv_setenv(&call->wrappers, "git", text);
    if (config)
        strv_setenv(&call->copies, "config", config);
    auto_strv struct strv names = {0};
    strv_split(&names, common_entries, ' ');
    strv_foreach (name, &names)
        strv_take(&call->copy_links, path_join(project->git, name));
}

struct copying {
    const char *home;
    struct settings_files *files;
    bool *copied;
};

/* NULL if the path leads to no config of the list. */
static const struct settings_file *find(const struct copying *copying, const char *path)
{
    const struct settings_file *file = settings_files_at(copying->files, path);
    return file && file->git_base ? file : NULL;
}

static bool is_copied(const struct copying *copying, const struct settings_file *file)
{
    return file && copying->copied[file - copying->files->items];
}

static char *name_of_copy(const struct copying *copying, const struct settings_file *file)
{
    return str_format("git-%td", file - copying->files->items);
}

/* Gives the text with includes that hold from among the copies. Returns whether one of them is a copy. */
static bool lead_includes(const struct copying *copying, const struct settings_file *file,
                          struct buffer *text)
{
    auto_git_config struct git_config config = {0};
    struct error unread; /* the filter has cut the text there */
    git_config_parse("", file->text, strlen(file->text), &config, &unread);
    bool includes_copy = false;
    size_t done = 0;
    for (const struct git_item *item = config.items; item < config.items + config.count; item++) {
        auto_free char *name = item->key && item->value ? git_config_name(&config, item) : NULL;
        if (!name || !git_filter_is_include(name) || !*item->value)
            continue;
        const char *in_home = str_after(item->value, "~/");
        auto_free char *path = path_join(in_home ? copying->home : file->git_base, in_home ?: item->value);
        const struct settings_file *included = find(copying, path);
        auto_free char *copy = is_copied(copying, included) ? name_of_copy(copying, included) : NULL;
        includes_copy |= copy != NULL;
        buffer_add(text, file->text + done, item->start - done);
        git_config_add_entry(text, item->key, copy ?: path);
        done = item->end;
    }
    buffer_adds(text, file->text + done);
    return includes_copy;
}

static void choose_copies(const struct copying *copying, const struct jail_plan *plan)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < copying->files->count; i++) {
            const struct settings_file *file = &copying->files->items[i];
            auto_buffer struct buffer unused = {0};
            if (file->git_base && !copying->copied[i] &&
                (!carve_leaves_readable(plan, file->path) || lead_includes(copying, file, &unused)))
                grew = copying->copied[i] = true;
        }
    }
}

/* One variable stands for up to two files, which git reads in this order. */
static void name_in_variable(const struct copying *copying, const char *variable, const char *first,
                             const char *second, struct call *call)
{
    const char *moved = strv_getenv(&call->env, variable);
    const struct settings_file *const parts[] = {find(copying, moved ?: first),
                                                 moved ? NULL : find(copying, second)};
    if (!is_copied(copying, parts[0]) && !is_copied(copying, parts[1]))
        return;
    auto_buffer struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i])
            lead_includes(copying, parts[i], &text);
        buffer_adds(&text, "\n");
    }
    strv_setenv(&call->copies, variable, buffer_text(&text));
    strv_setenv(&call->copy_variables, variable, variable);
}

static void name_user_files(const struct copying *copying, struct call *call)
{
    const char *moved = strv_getenv(&call->env, "XDG_CONFIG_HOME"), *system = NULL;
    auto_free char *dir = path_join(copying->home, moved && *moved ? moved : ".config");
    auto_free char *first = path_join(dir, "git/config"), *second = path_join(copying->home, ".gitconfig");
    name_in_variable(copying, "GIT_CONFIG_GLOBAL", first, second, call);
    for (size_t i = 0; i < copying->files->count; i++)
        if (copying->copied[i] && str_ends(copying->files->items[i].path, "/etc/gitconfig"))
            system = copying->files->items[i].path;
    name_in_variable(copying, "GIT_CONFIG_SYSTEM", system, NULL, call);
}

void git_copies_offer(const struct project *project, const char *home, struct settings_files *files,
                      bool *copied, struct call *call)
{
    struct copying copying = {.home = home, .files = files};
    copying.copied = copied;
    choose_copies(&copying, &call->plan);
    name_user_files(&copying, call);
    for (size_t i = 0; i < files->count; i++) {
        struct settings_file *file = &files->items[i];
        if (!copied[i])
            continue;
        auto_buffer struct buffer text = {0};
        auto_free char *name = name_of_copy(&copying, file);
        lead_includes(&copying, file, &text);
        free(file->text);
        file->text = buffer_take(&text);
        strv_setenv(&call->copies, name, file->text);
    }
    auto_free char *path = project->git ? path_join(project->git, "config") : NULL;
    const struct settings_file *config = find(&copying, path);
    if (is_copied(&copying, config))
        git_copies_wrap(project, config->editable && str_equal(config->path, path) ? NULL : config->text,
                        call);
}
