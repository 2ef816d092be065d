#include "base/mem.h"
#include "base/str.h"
#include "seatbelt/model_rules.h"

#include <string.h>

/* What follows the start of the request's path; or NULL. */
static const char *after(const struct model_request *request, const char *start)
{
    const size_t length = strlen(start);
    const char *path = request->path;
    return path && (request->minds_case ? strncmp : strncasecmp)(path, start, length) == 0 ? path + length
                                                                                           : NULL;
}

static bool matches_address(const struct model_filter *filter, const struct model_address *address)
{
    const bool is_localhost = str_equal(address->host, "127.0.0.1") || str_equal(address->host, "::1");
    return address->protocol &&
           (str_equal(filter->text, "ip") || str_equal(filter->text, address->protocol)) &&
           (!filter->is_localhost || is_localhost) && (!filter->number || filter->number == address->port);
}

static bool matches(const struct model_filter *filter, const struct model_request *request);

/* Whether some part gives that answer. */
static bool some_part(const struct model_filter *filter, const struct model_request *request, bool answer)
{
    for (size_t i = 0; i < filter->part_count; i++)
        if (matches(&filter->parts[i], request) == answer)
            return true;
    return false;
}

static bool matches(const struct model_filter *filter, const struct model_request *request)
{
    const char *rest;
    switch (filter->test) {
    case MODEL_ALL:
        return !some_part(filter, request, false);
    case MODEL_ANY:
        return some_part(filter, request, true);
    case MODEL_NOT:
        return some_part(filter, request, false);
    case MODEL_LITERAL:
        return str_equal(after(request, filter->text), "");
    case MODEL_SUBPATH:
        rest = after(request, filter->text);
        return rest && (!*rest || *rest == '/' || str_equal(filter->text, "/"));
    case MODEL_PREFIX:
        return after(request, filter->text) != NULL;
    case MODEL_REGEX:
        return request->path && regexec(filter->regex, request->path, 0, NULL, 0) == 0;
    case MODEL_VNODE_TYPE:
        return request->type == filter->number;
    case MODEL_NAME:
        return str_equal(request->name, filter->text);
    case MODEL_NAME_PREFIX:
        return request->name && str_starts(request->name, filter->text);
    case MODEL_IS_TARGET:
        return filter->number == MODEL_OTHER ? request->target != MODEL_SELF
                                             : request->target >= filter->number;
    case MODEL_LOCAL:
        return matches_address(filter, &request->local);
    case MODEL_REMOTE:
        return matches_address(filter, &request->remote);
    case MODEL_UNIX_SOCKET:
        return request->path && !some_part(filter, request, false);
    case MODEL_EXTENSION:
        return str_equal(request->extension, filter->text);
    case MODEL_COMMAND:
        return request->command == filter->number;
    case MODEL_XPC_PREFIX:
        return request->xpc_service && str_starts(request->xpc_service, filter->text);
    case MODEL_SOCKET_DOMAIN:
        return request->socket_domain == filter->number;
    case MODEL_SOCKET_PROTOCOL:
        return request->socket_protocol == filter->number;
    }
    abort();
}

static const struct model_rule *last_match(const struct model *profile,
                                           const struct model_operation *operation,
                                           const struct model_request *request)
{
    for (size_t i = profile->count; i-- > 0;) {
        const struct model_rule *rule = &profile->rules[i];
        for (size_t j = 0; j < rule->operation_count; j++)
            if (rule->operations[j] == operation && (!rule->any.part_count || matches(&rule->any, request)))
                return rule;
    }
    return NULL;
}

struct model_verdict model_decide(const struct model *profile, const struct model_request *request)
{
    const struct model_operation *operation = mem_check((void *)model_find_operation(request->operation));
    for (; operation; operation = operation->wider ? model_find_operation(operation->wider) : NULL) {
        const struct model_rule *rule = last_match(profile, operation, request);
        if (rule)
            return (struct model_verdict){rule->allows, rule->no_log, rule->message, rule->error ?: EPERM};
        if (operation->is_open)
            return (struct model_verdict){.allowed = true};
    }
    return (struct model_verdict){0};
}
