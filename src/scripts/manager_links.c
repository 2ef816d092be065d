#include "scripts/manager_links.h"

#include "base/str.h"
#include "base/text.h"
#include "managers/manager.h"

#include <string.h>

static void add_wrapper(const struct script_context *context, const struct manager_in_jail *jail,
                        const char *alias, struct strv *wrappers)
{
    const struct manager_program *program = &context->program;
    auto_free char *node = program->node ? text_shell_word(program->node) : NULL,
                   *entry = jail->is_entry ? str_format("\"${0%%/*}/%s\"", jail->name)
                                           : text_shell_word(program->entry);
    const int length = (int)strcspn(alias, "=");
    strv_addf(wrappers, "%.*s=#!/bin/sh\n%s\nexec %s %s %s \"$@\"\n", length, alias, jail->prelude ?: "",
              node ?: "", entry, alias[length] ? alias + length + 1 : "");
}

void manager_links_add(const struct script_context *context, bool jailed, struct call *call)
{
    const struct manager_lifecycle *lifecycle = context->lifecycle;
    const struct manager_program *program = &context->program;
    const struct toolchain *toolchain = &context->toolchain;
    const char *command = context->project->manager->command;
    if (!program->entry ||
        (str_equal(program->entry, toolchain->npm) && str_equal(program->node, toolchain->node)))
        return;
    const struct manager_in_jail *jail = jailed ? &lifecycle->jail : &(const struct manager_in_jail){0};
    if (jailed || lifecycle->exports.own_node) {
        add_wrapper(context, jail, command, &call->wrappers);
        for (const char *const *alias = lifecycle->aliases; alias && *alias; alias++)
            add_wrapper(context, jail, *alias, &call->wrappers);
    }
    if (jail->name)
        strv_addf(&call->wrappers, "%s=%s", jail->name, jail->text);
    if (jail->is_entry) {
        strv_addf(&call->links, ".manager=%s", program->entry);
        strv_addf(&call->link_variables, "npm_execpath=%s", jail->name);
    }
    if (lifecycle->exports.own_node && program->node)
        strv_addf(&call->links, "node=%s", program->node);
    if (lifecycle->exports.wraps_itself) {
        strv_addf(&call->link_variables, "npm_execpath=%s", command);
        strv_add(&call->link_variables, "npm_node_execpath=node");
    }
    if (lifecycle->exports.stands_in_for_node && !toolchain->node) {
        strv_addf(&call->links, "node=%s", program->entry);
        strv_split(&call->link_variables, "NODE=node npm_node_execpath=node", ' ');
    }
}
