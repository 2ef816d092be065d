#include "scripts/remedy/trouble.h"

#include "scripts/job.h"
#include "scripts/remedy/mentions.h"

struct trouble trouble_of_job(const struct job *job)
{
    return (struct trouble){.context = job->terms->context,
                            .package = job->package,
                            .permit = &job->decision.permit,
                            .outcome = &job->outcome,
                            .denials = job_denials(job),
                            .unexpected = &job->unexpected,
                            .exited_well = job_exited_well(job),
                            .missed = &job->missed,
                            .caches = &job->caches,
                            .failed = job->status == JOB_FAILED || job->status == JOB_REFUSED ||
                                      job->status == JOB_INTERRUPTED,
                            .dispensable = job->status == JOB_FAILED && !job->was_built && !job->dropped};
}

void trouble_find_variables(struct missed *missed, const struct strv *withheld, const char *command,
                            const json_t *manifest)
{
    auto_strv struct strv texts = {0};
    strv_add(&texts, command);
    for (size_t i = 0; i < texts.count; i++) {
        auto_strv struct strv words = {0};
        strv_split(&words, texts.items[i], ' ');
        strv_foreach (word, &words) {
            const char *script = json_text(json_object_get(manifest, "scripts"), word);
            if (script)
                strv_add_once(&texts, script);
        }
    }
    auto_free char *code = strv_join(&texts, "\n");
    struct error unnameable; /* no grant can pass such a variable */
    strv_foreach (name, withheld)
        if (mentions_variable(code, name) && grant_check_env(name, GRANT_BY_USER, &unnameable))
            missed_add(missed, MISSED_VARIABLE, name, NULL);
}
