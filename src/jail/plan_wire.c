#include "jail/plan_wire.h"

#include "base/mem.h"

#include <stdio.h>

void jail_write_optional(struct buffer *out, const char *text)
{
    wire_add_number(out, text != NULL, 1);
    if (text)
        wire_add_text(out, text);
}

char *jail_read_optional(struct wire *wire)
{
    return wire_at_most(wire, 1, true) ? wire_text(wire) : NULL;
}

static void write_redirects(struct buffer *out, const struct jail_redirect *redirects, size_t count)
{
    wire_add_number(out, count, 4);
    for (size_t i = 0; i < count; i++) {
        wire_add_text(out, redirects[i].path);
        wire_add_text(out, redirects[i].source);
        wire_add_number(out, redirects[i].entries, 1);
    }
}

void jail_plan_write(struct buffer *out, const struct jail_plan *plan)
{
    wire_add_number(out, plan->rule_count, 4);
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        wire_add_number(out, rule->access, 1);
        wire_add_text(out, rule->path);
        jail_write_optional(out, rule->source);
    }
    wire_add_number(out, plan->substitute_count, 4);
    for (size_t i = 0; i < plan->substitute_count; i++) {
        wire_add_text(out, plan->substitutes[i].path);
        wire_add_text(out, plan->substitutes[i].text);
        jail_write_optional(out, plan->substitutes[i].reader);
    }
    wire_add_list(out, &plan->network.public_hosts);
    wire_add_list(out, &plan->network.user_hosts);
    wire_add_number(out, plan->network.any_public_host, 1);
    wire_add_number(out, plan->network.shared, 1);
    wire_add_list(out, &plan->network.sockets);
    wire_add_list(out, &plan->network.socket_dirs);
    wire_add_number(out, plan->network.proxy.port, 2);
    wire_add_text(out, plan->network.proxy.token);
    wire_add_number(out, plan->limits.seconds, 8);
    wire_add_number(out, plan->limits.memory_bytes, 8);
    wire_add_number(out, plan->limits.cpus, 8);
    wire_add_number(out, plan->limits.files, 8);
    wire_add_number(out, plan->policy, 1);
    wire_add_list(out, &plan->watched);
    wire_add_number(out, plan->watches_writes, 1);
    wire_add_list(out, &plan->quiet);
    wire_add_list(out, &plan->listable);
    wire_add_number(out, plan->traced, 1);
    wire_add_number(out, plan->exact_moves, 1);
    jail_write_optional(out, plan->uncopied);
    jail_write_optional(out, plan->outline);
    write_redirects(out, plan->redirects, plan->redirect_count);
    write_redirects(out, plan->shadows, plan->shadow_count);
    jail_write_optional(out, plan->kept.dir);
    if (plan->kept.dir) {
        wire_add_text(out, plan->kept.name);
        wire_add_text(out, plan->kept.unless);
    }
    wire_add_list(out, &plan->removable);
    wire_add_list(out, &plan->in_place);
    wire_add_list(out, &plan->spared);
    wire_add_list(out, &plan->logged);
    wire_add_list(out, &plan->shared);
    for (enum jail_place place = 0; place < JAIL_PLACES; place++)
        jail_write_optional(out, plan->places[place]);
}

static void require_absolute(struct wire *wire, const char *path)
{
    wire->broken = wire->broken || (path && path[0] != '/');
}

static void read_redirects(struct wire *wire, struct jail_redirect **redirects, size_t *count)
{
    for (uint64_t left = wire_number(wire, 4); left && !wire->broken; left--) {
        struct jail_redirect *redirect = MEM_APPEND(*redirects, *count);
        redirect->path = wire_text(wire);
        redirect->source = wire_text(wire);
        redirect->entries = wire_at_most(wire, 1, true);
        require_absolute(wire, redirect->path);
        require_absolute(wire, redirect->source);
    }
}

static void read_proxy(struct wire *wire, struct jail_proxy *proxy)
{
    proxy->port = (uint16_t)wire_number(wire, 2);
    auto_free char *token = wire_text(wire);
    if ((size_t)snprintf(proxy->token, sizeof proxy->token, "%s", token) >= sizeof proxy->token)
        wire->broken = true;
}

void jail_plan_read(struct wire *wire, struct jail_plan *plan)
{
    for (uint64_t count = wire_number(wire, 4); count && !wire->broken; count--) {
        struct jail_rule *rule = MEM_APPEND(plan->rules, plan->rule_count);
        rule->access = wire_at_most(wire, 1, JAIL_FORBID);
        rule->path = wire_text(wire);
        rule->source = jail_read_optional(wire);
        require_absolute(wire, rule->path);
        require_absolute(wire, rule->source);
    }
    for (uint64_t count = wire_number(wire, 4); count && !wire->broken; count--) {
        struct jail_substitute *substitute = MEM_APPEND(plan->substitutes, plan->substitute_count);
        substitute->path = wire_text(wire);
        substitute->text = wire_text(wire);
        substitute->reader = jail_read_optional(wire);
    }
    wire_list(wire, &plan->network.public_hosts);
    wire_list(wire, &plan->network.user_hosts);
    plan->network.any_public_host = wire_at_most(wire, 1, true);
    plan->network.shared = wire_at_most(wire, 1, true);
    wire_list(wire, &plan->network.sockets);
    wire_list(wire, &plan->network.socket_dirs);
    read_proxy(wire, &plan->network.proxy);
    plan->limits.seconds = wire_number(wire, 8);
    plan->limits.memory_bytes = wire_number(wire, 8);
    plan->limits.cpus = wire_number(wire, 8);
    plan->limits.files = wire_number(wire, 8);
    plan->policy = wire_at_most(wire, 1, JAIL_POLICY_BARE);
    wire_list(wire, &plan->watched);
    plan->watches_writes = wire_at_most(wire, 1, true);
    wire_list(wire, &plan->quiet);
    wire_list(wire, &plan->listable);
    plan->traced = wire_at_most(wire, 1, true);
    plan->exact_moves = wire_at_most(wire, 1, true);
    plan->uncopied = jail_read_optional(wire);
    require_absolute(wire, plan->uncopied);
    plan->outline = jail_read_optional(wire);
    require_absolute(wire, plan->outline);
    read_redirects(wire, &plan->redirects, &plan->redirect_count);
    read_redirects(wire, &plan->shadows, &plan->shadow_count);
    plan->kept.dir = jail_read_optional(wire);
    require_absolute(wire, plan->kept.dir);
    if (plan->kept.dir) {
        plan->kept.name = wire_text(wire);
        plan->kept.unless = wire_text(wire);
    }
    wire_list(wire, &plan->removable);
    wire_list(wire, &plan->in_place);
    wire_list(wire, &plan->spared);
    wire_list(wire, &plan->logged);
    wire_list(wire, &plan->shared);
    for (enum jail_place place = 0; place < JAIL_PLACES; place++) {
        plan->places[place] = jail_read_optional(wire);
        require_absolute(wire, plan->places[place]);
    }
}
