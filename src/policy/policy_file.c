/* Where the three policies are kept: loading, saving and locking. */
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "policy/policy.h"

#include <string.h>
#include <sys/file.h>

static bool load(struct policy *policy, struct error *err)
{
    auto_json json_t *value = json_read(policy->file, JSON_REJECT_DUPLICATES, err);
    if (!value) /* a link to a file that is gone must not pass for "nothing is denied" */
        return err->code == ENOENT && !path_exists(policy->file);
    return policy_from_json(policy, value, err) || error_wrap(err, "%s", policy->file);
}

bool policy_load(struct policy *policy, const char *root, struct error *err)
{
    *policy = (struct policy){.file = path_join(root, POLICY_FILE), .name = str_copy(POLICY_FILE)};
    return load(policy, err) &&
           (!policy->projects ||
            error_input(err,
                        "%s: .projects: belongs in your own " POLICY_USER_FILE ". Write \"project\" here",
                        policy->file));
}

char *policy_rebase_origin(const char *origin, const char *root, bool absolute)
{
    const enum source_kind kind = source_kind_of(origin);
    const char *colon = kind == SOURCE_LINK || kind == SOURCE_FILE ? strchr(origin, ':') : NULL;
    if (!colon)
        return str_copy(origin);
    auto_free char *whole = path_join(root, colon + 1);
    path_clean(whole);
    auto_free char *path = absolute ? TAKE(whole) : path_relative(root, whole);
    return str_format("%s:%s", source_kind_name(kind), path);
}

static void rebase(struct policy *policy, const char *root, bool absolute)
{
    for (size_t i = 0; root && i < policy->entry_count; i++) {
        for (size_t j = 0; j < policy->entries[i].allowance_count; j++) {
            char **origin = &policy->entries[i].allowances[j].origin;
            auto_free char *was = *origin;
            *origin = was ? policy_rebase_origin(was, root, absolute) : NULL;
        }
    }
}

bool policy_load_user(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                      struct error *err)
{
    *policy = (struct policy){.file = path_join(user_dirs->config, POLICY_USER_FILE), .base = str_copy(root)};
    const char *in_home = path_below(policy->file, user_dirs->home);
    policy->name = in_home ? str_format("~/%s", in_home) : str_copy(policy->file);
    if (!load(policy, err))
        return false;
    if (policy->project)
        return error_input(err, "%s: .project: would hold for every project. Write \"projects\": {ROOT: ...}",
                           policy->file);
    rebase(policy, root, false);
    return true;
}

bool policy_load_machine(struct policy *policy, struct error *err)
{
    *policy = (struct policy){.file = str_copy(POLICY_MACHINE_FILE), .name = str_copy(POLICY_MACHINE_FILE)};
    if (!load(policy, err))
        return false;
    bool grants = policy->project || policy->projects;
    for (size_t i = 0; i < policy->entry_count; i++)
        grants |= policy->entries[i].allowance_count || policy->entries[i].ignored;
    return !grants || error_input(err,
                                  "%s: the machine's policy only blocks, denies and sets \"strict\". Move "
                                  "\"allow\", \"ignore\" and \"project\" to a project's or a user's",
                                  policy->file);
}

bool policy_load_outer(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                       struct error *err)
{
    policy->user = mem_alloc(1, sizeof *policy->user);
    policy->machine = mem_alloc(1, sizeof *policy->machine);
    return policy_load_user(policy->user, root, user_dirs, err) && policy_load_machine(policy->machine, err);
}

bool policy_load_all(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                     struct error *err)
{
    *policy = (struct policy){0};
    return (!root || policy_load(policy, root, err)) && policy_load_outer(policy, root, user_dirs, err);
}

/* A grant's source, version and checksum share a line, so that a renewal changes just that one. */
static void lay_out(const json_t *value, const char *newline, struct buffer *text)
{
    static const char *const joined[] = {"\n          \"version\": ", "\n          \"checksum\": "};
    auto_free char *indented = mem_check(json_dumps(value, JSON_INDENT(2)));
    for (const char *at = indented; *at; at++) {
        const bool joins = *at == '\n' && (str_starts(at, joined[0]) || str_starts(at, joined[1]));
        at += joins ? strspn(at + 1, " ") : 0;
        if (*at == '\n')
            buffer_adds(text, newline);
        else
            buffer_add(text, at, 1);
    }
    buffer_adds(text, newline);
}

bool policy_save(const struct policy *policy, struct error *err)
{
    auto_free char *real = path_resolve(policy->file, err); /* a link stays a link */
    auto_json json_t *held = policy_to_json(policy);
    auto_policy struct policy again = {0};
    if (!policy_from_json(&again, held, err))
        return error_wrap(err, "%s is left as it was", policy->file);
    rebase(&again, policy->base, true);
    auto_json json_t *value = policy_to_json(&again);
    /* The file keeps its byte-order mark and its line ends, or a diff would show every line. */
    static const char mark[] = "\xef\xbb\xbf";
    auto_buffer struct buffer text = {0}, old = {0};
    struct error absent;
    const char *was =
        file_read(AT_FDCWD, policy->file, JSON_MOST_BYTES, &old, &absent) ? buffer_text(&old) : "";
    buffer_adds(&text, str_starts(was, mark) ? mark : "");
    lay_out(value, strstr(was, "\r\n") ? "\r\n" : "\n", &text);
    return real && file_replace(real, text.data, text.length, 0666, FILE_SYNCED, err);
}

/* A policy is replaced by a rename, so it cannot hold its own lock. */
static int lock(const char *path, struct error *err)
{
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* NFS locks only what is open for writing. There, the rename still keeps the file whole. */
    if (fd < 0 || (flock(fd, LOCK_EX) != 0 && errno != EBADF && errno != ENOLCK)) {
        error_errno(err, "lock %s", path);
        return -1;
    }
    return fd_take(&fd);
}

int policy_lock(const char *root, struct error *err)
{
    auto_free char *path = path_join(root, "package.json"); /* a build locks the directory */
    return lock(path_exists(path) ? path : root, err);
}

int policy_lock_user(const struct user_dirs *user_dirs, struct error *err)
{
    return dir_make_all(user_dirs->config, 0700, err) ? lock(user_dirs->config, err) : -1;
}
