/* A session's lock on its project, recovery from a crashed run, and the notices that come of it. */
#include "call/recover.h"
#include "cli/build/session.h"
#include "cli/output/say.h"
#include "managers/pristine.h"
#include "stage/rescue.h"

static void say_waiting(const struct project *project)
{
    say(SAY_FAINT, "Waiting for another install in %s", project->root);
}

void build_session_notify(struct build_session *session, const struct strv *notices)
{
    strv_foreach (notice, notices) {
        if (strv_has(&session->notices, notice))
            continue;
        strv_add(&session->notices, notice);
        say(SAY_WARNING, "%s", notice);
    }
}

void build_session_tell_of_saved(struct build_session *session)
{
    auto_strv struct strv dirs = {0}, notices = {0};
    rescue_take_untold(&session->user_dirs, session->project->root, &dirs);
    strv_foreach (dir, &dirs)
        strv_addf(&notices, "Files that were replaced or removed, and may be your work, are saved in %s",
                  dir);
    build_session_notify(session, &notices);
}

static bool recover(struct build_session *session, struct error *err)
{
    auto_json json_t *found = call_recover(session->project->root, &session->user_dirs, err);
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(found, "unresolved"), index, item) {
        auto_strv struct strv calls = {0};
        json_to_strv(json_object_get(item, "calls"), &calls);
        auto_free char *labels = strv_join(&calls, ", ");
        say(SAY_WARNING, "Run %s is unresolved: it was cut short%s%s. See: stockade runs show %s",
            json_text(item, "id"), calls.count ? " while building " : "", labels, json_text(item, "id"));
    }
    json_array_foreach (json_object_get(found, "recovered"), index, item) {
        auto_strv struct strv paths = {0};
        json_to_strv(json_object_get(item, "paths"), &paths);
        auto_free char *text = strv_join(&paths, ", ");
        say(SAY_WARNING, "Left by a run that was cut short, and now %s: %s", json_text(item, "outcome"),
            text);
    }
    const bool recovered = found && pristine_clear(session->project->root, &session->user_dirs, err);
    build_session_tell_of_saved(session);
    return recovered;
}

bool build_session_lock(struct build_session *session, struct error *err)
{
    return project_lock(session->project, say_waiting, err) &&
           (session->terms.enclosed || recover(session, err));
}
