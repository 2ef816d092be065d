#include "cache/key.h"

#include "base/wire.h"
#include "cache/entry.h"
#include "os/system.h"
#include "version.h"

#include <ctype.h>
#include <string.h>

static bool is_in_name(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80 || (byte && strchr("._-", byte));
}

/*
 * Whether a path can start at `at`: not in the middle of a longer one, though a flag such as -I may precede
 * it.
 */
static bool starts_path(const char *text, const char *at)
{
    return at == text || !is_in_name(at[-1]) ||
           (at - text >= 2 && at[-2] == '-' && isupper((unsigned char)at[-1]));
}

void cache_root_remove(struct buffer *portable, const char *text, size_t length, const char *root)
{
    const size_t size = strlen(root);
    const char *end = text + length, *done = text;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), root, size)); at += size) {
        if (!starts_path(text, at) || (at + size < end && is_in_name(at[size])))
            continue;
        buffer_add(portable, done, (size_t)(at - done));
        buffer_add(portable, "", 1);
        done = at + size;
    }
    buffer_add(portable, done, (size_t)(end - done));
}

void cache_root_restore(struct buffer *text, const char *portable, size_t length, const char *root)
{
    const char *end = portable + length;
    for (const char *at; (at = memchr(portable, '\0', (size_t)(end - portable))); portable = at + 1) {
        buffer_add(text, portable, (size_t)(at - portable));
        buffer_adds(text, root);
    }
    buffer_add(text, portable, (size_t)(end - portable));
}

struct spelling {
    const char *slash;
    bool wide; /* UTF-16, low byte first */
};

static const struct spelling spellings[] = {
    {"/", false}, {"\\/", false}, {"%2F", false}, {"%2f", false}, {"/", true}};

/*
 * A shell, JSON and a URL each escape an unusual character in their own way, so only the part of the root
 * before the first such character is matched.
 */
static bool is_spelled_in(const char *bytes, size_t length, const char *root, const struct spelling *spelling)
{
    auto_buffer struct buffer plain = {0};
    const char *odd = root, *end = bytes + length;
    for (; *odd == '/' || ((unsigned char)*odd < 0x80 && is_in_name(*odd)); odd++) {
        if (*odd == '/')
            buffer_adds(&plain, spelling->slash);
        else
            buffer_add(&plain, odd, 1);
        if (spelling->wide)
            buffer_add(&plain, "", 1);
    }
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), buffer_text(&plain), plain.length));
         at++) {
        const char *next = at + plain.length;
        if (*odd ? next < end && (*next == *odd || *next == '\\' || *next == '%')
                 : next == end || !isalnum((unsigned char)*next))
            return true;
    }
    return false;
}

bool cache_root_is_in(const char *bytes, size_t length, const char *root)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (is_spelled_in(bytes, length, root, &spellings[i]))
            return true;
    return false;
}

struct writer {
    struct buffer bytes;
    const char *root;
};

static void add_text(struct writer *writer, const char *text)
{
    auto_buffer struct buffer portable = {0};
    cache_root_remove(&portable, text, strlen(text), writer->root);
    wire_add_string(&writer->bytes, buffer_text(&portable), portable.length);
}

static void add_list(struct writer *writer, const struct strv *list)
{
    wire_add_number(&writer->bytes, (uint32_t)list->count, 4);
    strv_foreach (text, list)
        add_text(writer, text);
}

static void add_environment(struct writer *writer, const struct strv *env)
{
    auto_strv struct strv sorted = {0};
    strv_add_all(&sorted, env);
    strv_sort_unique(&sorted);
    add_list(writer, &sorted);
}

static void add_file_access(struct writer *writer, const struct call *call)
{
    /* What is hidden varies with the rest of the tree, and a run that was denied it is not kept. */
    for (size_t i = 0; i < call->plan.rule_count; i++) {
        if (call->plan.rules[i].access == JAIL_HIDE)
            continue;
        wire_add_number(&writer->bytes, call->plan.rules[i].access, 4);
        add_text(writer, call->plan.rules[i].path);
    }
    for (size_t i = 0; i < call->plan.substitute_count; i++)
        if (!call->plan.substitutes[i].reader)
            add_text(writer, call->plan.substitutes[i].text);
    wire_add_number(&writer->bytes, (uint32_t)call->stage.path_count, 4);
    for (size_t i = 0; i < call->stage.path_count; i++) {
        wire_add_number(&writer->bytes, call->stage.paths[i].kind, 4);
        add_text(writer, call->stage.paths[i].path);
    }
}

struct hash cache_key(const struct invocation *invocation, const struct user_dirs *user_dirs,
                      const struct call *call, const char *root)
{
    struct writer writer = {.root = root};
    auto_free char *subject = json_dumps(call->subject, JSON_COMPACT | JSON_SORT_KEYS);
    add_text(&writer, "build cache " STOCKADE_VERSION);
    wire_add_number(&writer.bytes, CACHE_VERSION, 4);
    wire_add_text(&writer.bytes, user_dirs->home);
    add_text(&writer, subject ? subject : "");
    add_text(&writer, call->stage.fingerprint);
    add_text(&writer, call->cwd);
    wire_add_number(&writer.bytes, system_umask(), 4);
    wire_add_number(&writer.bytes, geteuid(), 4);
    add_environment(&writer, &call->env);
    add_list(&writer, &call->links);
    add_list(&writer, &call->wrappers);
    add_file_access(&writer, call);
    for (size_t i = 0; i < call->step_count; i++) {
        add_list(&writer, &call->steps[i].argv);
        add_environment(&writer, &call->steps[i].env);
    }
    /* The environment may hold a granted secret. */
    const struct hash key = invocation_digest(invocation, &writer.bytes);
    buffer_free(&writer.bytes);
    return key;
}
