#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output/block_report.h"
#include "cli/output/say.h"
#include "cli/package_word.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "policy/semver.h"

#include <string.h>

struct blocking {
    struct package_range *named;
    size_t count;
    bool removes;
    struct user_dirs user_dirs;
    struct project project; /* it has no root outside a project, and may have no manager */
    struct policy policy;
    struct policy *edited;
    struct block_findings findings;
    struct strv unknown; /* why the findings may lack something */
};

static void blocking_free(struct blocking *blocking)
{
    for (size_t i = 0; i < blocking->count; i++)
        package_range_free(&blocking->named[i]);
    free(blocking->named);
    block_findings_free(&blocking->findings);
    strv_free(&blocking->unknown);
    policy_free(&blocking->policy);
    project_free(&blocking->project);
    user_dirs_free(&blocking->user_dirs);
}

static bool is_utf8(const char *text)
{
    auto_free char *escaped = text_escape(text, strlen(text), TEXT_UTF8);
    return str_equal(escaped, text);
}

static bool read_operands(struct blocking *blocking, const struct arguments *args, struct error *err)
{
    const char *note = arguments_value(args, "note");
    blocking->removes = arguments_has(args, "remove");
    if (note && blocking->removes)
        return error_input(err, "--note is for a block that is added. Leave it out with --remove");
    if (note && !is_utf8(note))
        return error_input(err, "--note must be UTF-8");
    strv_foreach (word, &args->operands) {
        struct package_range *named = MEM_APPEND(blocking->named, blocking->count);
        if (!package_word_parse(named, word, err))
            return false;
        struct semver version;
        if (blocking->count > 1 && !named[-1].range && !named->range && semver_parse(word, &version))
            return error_input(err, "%s looks like a version. To block it, write %s@%s", word, named[-1].name,
                               word);
    }
    return arguments_expect(args, 1, SIZE_MAX, "the package's name", err);
}

/* A project whose manager cannot be told still has its stockade.json. */
static bool find_project(struct blocking *blocking, struct error *err)
{
    struct project *project = &blocking->project;
    if (project_find(".", NULL, project, err) || (!project->root && err->code == ENOENT))
        return true;
    strv_add(&blocking->unknown, err->text);
    project->manager = NULL;
    return project->root != NULL;
}

static char *key_of(const struct package_range *named)
{
    return policy_entry_key(&(struct policy_entry){.name = named->name, .range = named->range});
}

/* Adds the entries that block a name, as {"block", "file", "note"}, and a line for each. */
static void list_blocks(const struct blocking *blocking, const char *name, json_t *list, struct strv *lines)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(&blocking->policy, policies);
    for (size_t i = 0; i < count; i++) {
        size_t entry_count;
        const struct policy_entry *entries = policy_find_all(policies[i], name, &entry_count);
        for (size_t j = 0; j < entry_count; j++) {
            if (!entries[j].blocked)
                continue;
            auto_free char *key = policy_entry_key(&entries[j]), *word = text_shell_word(key);
            auto_free char *line =
                policies[i] == blocking->policy.machine
                    ? str_format("%s is still blocked by %s, which is this machine's.", key,
                                 policies[i]->name)
                    : str_format("%s is still blocked by %s. To lift that: stockade block %s --remove%s", key,
                                 policies[i]->name, word,
                                 policies[i] == blocking->policy.user ? " --user" : "");
            if (strv_has(lines, line))
                continue;
            strv_take(lines, TAKE(line));
            json_array_append_new(list, json_pack("{so so so}", "block", json_from_bytes(key), "file",
                                                  json_from_bytes(policies[i]->file), "note",
                                                  json_from_bytes(entries[j].notes)));
        }
    }
}

static bool check_removable(const struct blocking *blocking, const struct package_range *named,
                            struct error *err)
{
    const struct policy_entry *entry = policy_find_range(blocking->edited, named->name, named->range);
    if (entry && entry->blocked)
        return true;
    auto_strv struct strv lines = {0};
    auto_json json_t *list = json_array();
    list_blocks(blocking, named->name, list, &lines);
    auto_free char *key = key_of(named), *others = strv_join(&lines, "\n");
    return error_input(err, "%s has no block of %s, so nothing was changed.\n%s", blocking->edited->name, key,
                       others);
}

static bool edit(struct blocking *blocking, const struct arguments *args, struct error *err)
{
    const char *root = blocking->project.root, *note = arguments_value(args, "note");
    const bool for_user = arguments_has(args, "user") || !root;
    auto_fd int lock = for_user ? policy_lock_user(&blocking->user_dirs, err) : policy_lock(root, err);
    if (lock < 0 || !policy_load_all(&blocking->policy, root, &blocking->user_dirs, err))
        return false;
    blocking->edited = for_user ? blocking->policy.user : &blocking->policy;
    for (size_t i = 0; blocking->removes && i < blocking->count; i++)
        if (!check_removable(blocking, &blocking->named[i], err))
            return false;
    for (size_t i = 0; i < blocking->count; i++) {
        const struct package_range *named = &blocking->named[i];
        struct policy_entry *entry = policy_find_or_add_range(blocking->edited, named->name, named->range);
        entry->blocked = !blocking->removes;
        if (note || (blocking->removes && !entry->denial && !entry->ignored && !entry->allowance_count)) {
            free(entry->notes);
            entry->notes = str_copy(note && note[0] ? note : NULL);
        }
    }
    return policy_save(blocking->edited, err);
}

/* Looks only for what the command names, whatever else blocks it. */
static void search(struct blocking *blocking, struct policy *asked)
{
    const struct project *project = &blocking->project;
    asked->file = str_copy(blocking->edited->file);
    for (size_t i = 0; i < blocking->count; i++) {
        const struct package_range *named = &blocking->named[i];
        struct policy_entry *entry = policy_find_or_add_range(asked, named->name, named->range);
        free(entry->notes);
        entry->notes = str_copy(policy_find_range(blocking->edited, named->name, named->range)->notes);
        entry->blocked = true;
    }
    if (!project->manager)
        return;
    struct error failure;
    auto_tree struct tree tree = {0};
    const bool read = tree_read(project, &(struct tree_options){0}, &tree, &failure);
    if (!block_find_installed(project, asked, read ? &tree : NULL, (struct timespec){0}, &blocking->findings,
                              &failure))
        strv_add(&blocking->unknown, failure.text);
    if (!block_find_locked(project, asked, &blocking->findings, &failure))
        strv_add(&blocking->unknown, failure.text);
}

static void describe_held(const struct blocking *blocking, json_t *held, struct strv *lines)
{
    const struct block_findings *findings = &blocking->findings;
    const char *them = blocking->count > 1 ? "any of them" : "it";
    for (size_t i = 0; i < findings->count; i++) {
        const struct block_hit *hit = &findings->hits[i];
        auto_free char *label = block_report_label(hit);
        auto_strv struct strv details = {0};
        strv_addf(lines, "%s is %s%s%s.", label, hit->locked ? "in the lockfile" : "",
                  hit->locked && hit->installed ? ", and " : "", hit->installed ? "installed" : "");
        block_report_lines(hit, &blocking->project, false, &details);
        strv_foreach (line, &details)
            strv_addf(lines, "  %s", line);
        json_array_append_new(held, block_report_json(hit, &blocking->project, false));
    }
    strv_foreach (why, &blocking->unknown)
        strv_addf(lines, "Unknown whether this project holds %s: %.*s", findings->count ? "more" : them,
                  (int)strcspn(why, "\n"), why);
    auto_free char *lockfile = blocking->project.manager
                                   ? manager_lockfile(blocking->project.manager, blocking->project.root)
                                   : NULL;
    if (findings->count)
        strv_addf(lines, "Installs are refused while the project holds %s.%s", them,
                  findings->files.count || findings->shared_archives.count
                      ? " The installed files stay until the next one: stockade install"
                      : "");
    else if (blocking->project.root && !blocking->unknown.count)
        strv_addf(lines,
                  lockfile ? "Neither the lockfile nor what is installed holds %s."
                           : "Nothing that is installed holds %s. With no lockfile, what an install would "
                             "fetch is unknown.",
                  them);
    for (size_t i = 0; i < findings->count; i++) {
        auto_free char *key = policy_entry_key(findings->hits[i].rule.entry), *asked = text_shell_word(key),
                       *line = str_format("To see whether it ran: stockade runs find %s", asked);
        strv_add_once(lines, line);
    }
}

static void answer(const struct blocking *blocking, bool json)
{
    auto_strv struct strv keys = {0}, lines = {0};
    auto_json json_t *list = json_array();
    for (size_t i = 0; i < blocking->count; i++) {
        auto_free char *key = key_of(&blocking->named[i]);
        strv_add_once(&keys, key);
    }
    auto_free char *all = strv_join(&keys, ", ");
    strv_addf(&lines, "%s %s, in %s.", blocking->removes ? "Lifted the block of" : "Blocked", all,
              blocking->edited->name);
    for (size_t i = 0; blocking->removes && i < blocking->count; i++)
        list_blocks(blocking, blocking->named[i].name, list, &lines);
    if (!blocking->removes)
        describe_held(blocking, list, &lines);
    auto_json json_t *result = json_pack("{so so sO}", "file", json_from_bytes(blocking->edited->file),
                                         blocking->removes ? "removed" : "added", json_from_strv(&keys),
                                         blocking->removes ? "remaining" : "held", list);
    if (!blocking->removes)
        json_object_set_new(result, "unknown", json_from_strv(&blocking->unknown));
    if (json)
        say_json(result);
    for (size_t i = 0; !json && i < lines.count; i++)
        say_data_line("%s", lines.items[i]);
}

static int run(const struct arguments *args, struct error *err)
{
    auto_policy struct policy asked = {0};
    AUTO(blocking_free) struct blocking blocking = {0};
    if (!read_operands(&blocking, args, err) || !user_dirs_find(&blocking.user_dirs, err) ||
        !find_project(&blocking, err) || !edit(&blocking, args, err))
        return -1;
    if (!blocking.removes)
        search(&blocking, &asked);
    answer(&blocking, arguments_has(args, "json"));
    return 0;
}

const struct command command_block = {
    .name = "block",
    .usage = "NAME[@RANGE]... [--note TEXT] [--user] [--json]\n"
             "NAME[@RANGE]... --remove [--user] [--json]",
    .summary = "refuse every install that holds a release",
    .examples =
        "stockade block some-package@1.2.3 'other-package@>=2.1 <2.4' --note 'the advisory of 8 May'\n"
        "stockade block some-package@1.2.3 --remove",
    .options =
        (const struct option_spec[]){
            {"note", "TEXT", "say this whenever an install is refused"},
            {"remove", NULL, "lift the block"},
            {"user", NULL, "use your own settings, for every project"},
            {"json", NULL, "print the result as JSON"},
            {0},
        },
    .run = run,
};
