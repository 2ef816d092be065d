#include "cli/build/run_context.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_REF_BYTES = 4096,
    MOST_PACKED_REFS_BYTES = 16 << 20,
    MOST_VALUE_BYTES = 200,
    SHA1_DIGITS = 40,
    SHA256_DIGITS = 64,
};

static const char *const ci_fields[] = {"repository", "run", "attempt", "job"};

/* No variable here holds a URL, which may have a token in it. */
static const struct {
    const char *name, *sign;
    const char *variables[COUNT_OF(ci_fields)];
} services[] = {
    {"github", "GITHUB_ACTIONS", {"GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT", "GITHUB_JOB"}},
    {"gitlab", "GITLAB_CI", {"CI_PROJECT_PATH", "CI_PIPELINE_ID", NULL, "CI_JOB_ID"}},
    {"circleci", "CIRCLECI", {"CIRCLE_PROJECT_REPONAME", "CIRCLE_BUILD_NUM", NULL, "CIRCLE_JOB"}},
    {"buildkite",
     "BUILDKITE",
     {"BUILDKITE_PIPELINE_SLUG", "BUILDKITE_BUILD_NUMBER", NULL, "BUILDKITE_JOB_ID"}},
    {"azure", "TF_BUILD", {"BUILD_REPOSITORY_NAME", "BUILD_BUILDID", "SYSTEM_JOBATTEMPT", "SYSTEM_JOBNAME"}},
    {"bitbucket", "BITBUCKET_BUILD_NUMBER", {"BITBUCKET_REPO_FULL_NAME", "BITBUCKET_BUILD_NUMBER"}},
    {"jenkins", "JENKINS_URL", {NULL, "BUILD_NUMBER", NULL, "JOB_NAME"}},
};

static json_t *describe_ci(void)
{
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (!getenv(services[i].sign))
            continue;
        json_t *ci = json_pack("{ss}", "service", services[i].name);
        for (size_t field = 0; field < COUNT_OF(ci_fields); field++) {
            const char *value = services[i].variables[field] ? getenv(services[i].variables[field]) : NULL;
            if (value && *value && strlen(value) <= MOST_VALUE_BYTES)
                json_object_set_new(ci, ci_fields[field], json_from_bytes(value));
        }
        return ci;
    }
    return NULL;
}

/* "" if it cannot be read. The caller frees. */
static char *read_in(const char *dir, const char *name, size_t most)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer text = {0};
    struct error ignored; /* the commit is then not recorded */
    return file_read(AT_FDCWD, path, most, &text, &ignored) ? buffer_take(&text) : str_copy("");
}

static json_t *commit_at(const char *text)
{
    const size_t digits = strspn(text, "0123456789abcdef");
    return digits == SHA1_DIGITS || digits == SHA256_DIGITS ? json_stringn(text, digits) : NULL;
}

static json_t *packed_commit(const char *git, const char *ref)
{
    auto_free char *packed = read_in(git, "packed-refs", MOST_PACKED_REFS_BYTES),
                   *ending = str_format(" %s\n", ref);
    const char *at = strstr(packed, ending);
    const char *newline = at ? memrchr(packed, '\n', (size_t)(at - packed)) : NULL;
    return at ? commit_at(newline ? newline + 1 : packed) : NULL;
}

/* From the files, since starting git would cost more than all the rest of the record. */
static json_t *head_commit(const struct project *project)
{
    auto_free char *head = read_in(project->git_worktree, "HEAD", MOST_REF_BYTES);
    head[strcspn(head, "\r\n")] = '\0';
    const char *ref = str_after(head, "ref: ");
    if (!ref || !path_stays_inside(ref))
        return commit_at(head);
    auto_free char *loose = read_in(project->git, ref, MOST_REF_BYTES);
    return *loose ? commit_at(loose) : packed_commit(project->git, ref);
}

void run_context_describe(const struct project *project, json_t *request)
{
    json_t *commit = project->git ? head_commit(project) : NULL, *ci = describe_ci();
    if (commit)
        json_object_set_new(request, "commit", commit);
    if (ci)
        json_object_set_new(request, "ci", ci);
}
