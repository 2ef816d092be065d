#include "scripts/manager_links.h"

#include "base/str.h"
#include "base/text.h"
#include "managers/manager.h"

#include <string.h>

static void add_wrapper(const struct script_context *context, const char *prelude, const char *alias,
                        struct strv *links)
{
    const struct manager_program *program = &context->program;
    auto_free char *node = program->node ? text_shell_word(program->node) : NULL,
                   *entry = text_shell_word(program->entry);
    const int length = (int)strcspn(alias, "=");
    strv_addf(links, "%.*s=#!/bin/sh\n%s\nexec %s %s %s \"$@\"\n", length, alias, prelude ?: "", node ?: "",
              entry, alias[length] ? alias + length + 1 : "");
}

void manager_links_add(const struct script_context *context, bool jailed, struct strv *links,
                       struct strv *variables)
{
    const struct manager_lifecycle *lifecycle = context->lifecycle;
    const struct manager_program *program = &context->program;
    const struct toolchain *toolchain = &context->toolchain;
    const char *command = context->project->manager->command;
    if (!program->entry ||
        (str_equal(program->entry, toolchain->npm) && str_equal(program->node, toolchain->node)))
        return;
    const char *prelude = jailed ? lifecycle->jail_prelude : NULL;
    if (jailed || lifecycle->exports.own_node) {
        add_wrapper(context, prelude, command, links);
        for (const char *const *alias = lifecycle->aliases; alias && *alias; alias++)
            add_wrapper(context, prelude, *alias, links);
    }
    if (jailed && lifecycle->jail_file)
        strv_addf(links, LIFECYCLE_JAIL_FILE "=%s", lifecycle->jail_file);
    if (lifecycle->exports.own_node && program->node)
        strv_addf(links, "node=%s", program->node);
    if (lifecycle->exports.wraps_itself) {
        strv_addf(variables, "npm_execpath=%s", command);
        strv_add(variables, "npm_node_execpath=node");
    }
    if (lifecycle->exports.stands_in_for_node && !toolchain->node) {
        strv_addf(links, "node=%s", program->entry);
        strv_split(variables, "NODE=node npm_node_execpath=node", ' ');
    }
}
