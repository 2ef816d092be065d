#include "review/terms.h"

#include "base/mem.h"
#include "base/str.h"
#include "os/system_paths.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"

#include <fnmatch.h>
#include <string.h>

enum {
    EVERY_SYSTEM = (1U << GRANT_OS_COUNT) - 1
};

static const struct {
    const char *verb, *option;
} kinds[] = {
    [TERM_WRITE] = {"write", "--write"},
    [TERM_READ] = {"read", "--read"},
    [TERM_ANY_HOST] = {"connect", "--any-host"},
    [TERM_HOST] = {"connect", "--host"},
    [TERM_PUBLIC_HOST] = {"connect", "--host"},
    [TERM_ENV] = {"env", "--env"},
    [TERM_BIN] = {"bin", "--bin"},
};

static const struct {
    const char *words, *typed;
} scopes[] = {
    [SCOPE_DEPS] = {"its own dependencies", NULL},
    [SCOPE_PROJECT] = {"the whole project", "."},
    [SCOPE_HOME] = {"the whole home", "~"},
    [SCOPE_DISK] = {"the whole disk", "/"},
};

static void add(struct terms *terms, enum term_kind kind, unsigned scope, const char *value, unsigned systems)
{
    for (size_t i = 0; i < terms->count; i++) {
        struct term *term = &terms->items[i];
        if (term->kind == kind && term->scope == scope && str_equal(term->value, value)) {
            term->systems |= systems;
            return;
        }
    }
    *MEM_APPEND(terms->items, terms->count) = (struct term){kind, scope, str_copy(value), systems};
}

void terms_add_permit(struct terms *terms, const struct permit *permit, enum grant_os os)
{
    const struct {
        enum term_kind kind;
        const struct strv *values;
    } lists[] = {{TERM_WRITE, &permit->write_paths}, {TERM_READ, &permit->read_paths},
                 {TERM_HOST, &permit->user_hosts},   {TERM_PUBLIC_HOST, &permit->public_hosts},
                 {TERM_ENV, &permit->env},           {TERM_BIN, &permit->bins}};
    const unsigned system = 1U << os;
    for (const struct scope_name *scope = scope_names; scope->name; scope++) {
        if (permit->write & scope->bit)
            add(terms, TERM_WRITE, scope->bit, NULL, system);
        if (permit->read & scope->bit)
            add(terms, TERM_READ, scope->bit, NULL, system);
    }
    strv_foreach (cache, &permit->home_caches) {
        auto_free char *path = str_format("%s%s/", anchor_prefix(ANCHOR_HOME), cache);
        add(terms, TERM_WRITE, 0, path, system);
    }
    if (permit->any_public_host)
        add(terms, TERM_ANY_HOST, 0, NULL, system);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strv_foreach (value, lists[i].values)
            add(terms, lists[i].kind, 0, value, system);
}

void terms_add_grant(struct terms *terms, const json_t *value, enum grant_author author)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_grant struct grant grant = {0};
        auto_permit struct permit permit = {0};
        grant_resolve(value, os, &grant);
        permit_add(&permit, &grant, author);
        terms_add_permit(terms, &permit, os);
    }
}

void terms_add_all(struct terms *terms, const struct terms *more)
{
    for (size_t i = 0; i < more->count; i++)
        add(terms, more->items[i].kind, more->items[i].scope, more->items[i].value, more->items[i].systems);
}

/* An absolute path may be a secret that only the machine of the install can tell, such as $KUBECONFIG. */
static bool scope_holds(unsigned scope, const struct term *term)
{
    const char *path = term->value;
    if (path[0] == '/' || sensitive_anywhere(path, term->kind == TERM_WRITE))
        return false;
    return !str_starts(path, anchor_prefix(ANCHOR_MODULES)) && (scope & (anchor_scope(path) | SCOPE_DISK));
}

static bool covers_files(const struct term *outer, const struct term *term)
{
    if (outer->kind != TERM_WRITE && outer->kind != term->kind)
        return false;
    if (term->scope)
        return outer->scope & (term->scope | SCOPE_DISK);
    if (outer->scope)
        return scope_holds(outer->scope, term);
    /* A directory outside the project and the home leaves out the secrets in it, which their own names give.
     */
    const char *rest = str_after(term->value, outer->value);
    if (rest && term->value[0] == '/' && (strstr(rest, "/.") || rest[0] == '.'))
        return false;
    for (const char *const *secret = system_secrets; *secret; secret++)
        if (fnmatch(*secret, term->value, FNM_LEADING_DIR) == 0 &&
            fnmatch(*secret, outer->value, FNM_LEADING_DIR) != 0)
            return false;
    return anchor_covers(outer->value, term->value);
}

static bool looks_public(const char *host)
{
    static const char *const private_endings[] = {".localhost", ".local", ".internal", ".lan", ".arpa"};
    auto_free char *name = str_copy_n(host, strcspn(host, ":"));
    const char *ending = strrchr(name, '.');
    return ending && ending[1] >= 'a' && !str_among(ending, private_endings, COUNT_OF(private_endings));
}

static bool covers_host(const struct term *outer, const struct term *term)
{
    const bool is_public = term->kind == TERM_PUBLIC_HOST || looks_public(term->value);
    if (outer->kind == TERM_ANY_HOST)
        return is_public;
    if (outer->kind != TERM_HOST && !(outer->kind == TERM_PUBLIC_HOST && is_public))
        return false;
    const char *port = str_after(term->value, outer->value);
    return port && (!port[0] || str_equal(port, ":443") || str_equal(port, ":80"));
}

static bool covers(const struct term *outer, const struct term *term)
{
    if (term->kind == TERM_READ || term->kind == TERM_WRITE)
        return covers_files(outer, term);
    if (term->kind == TERM_HOST || term->kind == TERM_PUBLIC_HOST)
        return covers_host(outer, term);
    return outer->kind == term->kind && str_equal(outer->value, term->value);
}

static unsigned systems_covered(const struct terms *others, const struct term *term)
{
    unsigned systems = 0;
    for (size_t i = 0; i < others->count; i++)
        systems |= covers(&others->items[i], term) ? others->items[i].systems : 0;
    return systems;
}

static void drop_empty(struct terms *terms)
{
    size_t kept = 0;
    for (size_t i = 0; i < terms->count; i++) {
        if (terms->items[i].systems)
            terms->items[kept++] = terms->items[i];
        else
            free(terms->items[i].value);
    }
    terms->count = kept;
}

void terms_subtract(struct terms *terms, const struct terms *others)
{
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i].systems &= ~systems_covered(others, &terms->items[i]);
    drop_empty(terms);
}

void terms_intersect(struct terms *terms, const struct terms *others)
{
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i].systems &= systems_covered(others, &terms->items[i]);
    drop_empty(terms);
}

void terms_keep_kind(struct terms *terms, enum term_kind kind)
{
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].kind != kind)
            terms->items[i].systems = 0;
    drop_empty(terms);
}

static char *typed_value(const struct term *term)
{
    if (term->scope)
        return str_copy(scopes[term->scope].typed);
    return term->kind <= TERM_READ ? remedy_typed_path(term->value) : str_copy(term->value);
}

void terms_describe(const struct terms *terms, struct change *change)
{
    for (const struct term *term = terms->items; term && term < terms->items + terms->count; term++) {
        auto_strv struct strv systems = {0};
        for (enum grant_os os = 0; term->systems != EVERY_SYSTEM && os < GRANT_OS_COUNT; os++)
            if (term->systems & 1U << os)
                strv_add(&systems, grant_os_name(os));
        auto_free char *where = strv_join(&systems, " and "), *value = typed_value(term);
        auto_free char *label =
            str_format("%s%s%s", kinds[term->kind].verb, systems.count ? " on " : "", where);
        change_add_detail(change, label, term->scope ? scopes[term->scope].words : value ?: "any public host");
    }
}

void terms_to_options(const struct terms *terms, struct strv *words)
{
    for (size_t i = 0; i < terms->count; i++) {
        char *value = typed_value(&terms->items[i]);
        if (!value && terms->items[i].scope)
            continue;
        strv_add(words, kinds[terms->items[i].kind].option);
        if (value)
            strv_take(words, value);
    }
}

void terms_free(struct terms *terms)
{
    for (size_t i = 0; i < terms->count; i++)
        free(terms->items[i].value);
    free(terms->items);
    *terms = (struct terms){0};
}
