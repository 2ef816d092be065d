#include "call/call.h"

#include "base/mem.h"
#include "base/str.h"

struct call_step *call_add_step(struct call *call, const char *name)
{
    struct call_step *step = MEM_APPEND(call->steps, call->step_count);
    step->name = str_copy(name);
    return step;
}

void call_free(struct call *call)
{
    for (size_t i = 0; i < call->step_count; i++) {
        free(call->steps[i].name);
        strv_free(&call->steps[i].argv);
        strv_free(&call->steps[i].env);
    }
    free(call->steps);
    for (size_t i = 0; i < call->shadow_count; i++) {
        free(call->shadows[i].path);
        free(call->shadows[i].text);
    }
    free(call->shadows);
    free(call->label);
    free(call->cwd);
    json_decref(call->subject);
    strv_free(&call->env);
    strv_free(&call->secrets);
    strv_free(&call->links);
    strv_free(&call->shown);
    strv_free(&call->spare_links);
    strv_free(&call->link_variables);
    strv_free(&call->wrappers);
    strv_free(&call->copies);
    strv_free(&call->copy_links);
    strv_free(&call->copy_variables);
    strv_free(&call->scratch_dirs);
    strv_free(&call->scratch_names);
    strv_free(&call->inputs);
    strv_free(&call->outputs);
    toolchain_home_free(&call->home);
    jail_plan_free(&call->plan);
    stage_request_free(&call->stage);
    *call = (struct call){0};
}
