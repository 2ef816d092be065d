#include "review/changes.h"

#include "base/buffer.h"
#include "base/mem.h"
#include "base/str.h"

#include <string.h>

/* None of these ends a shell's word, so no part of a command can hide in what is dropped. */
#define LOGIN_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%._~:+-=!*,@"

static char *without_logins(const char *text)
{
    if (!text)
        return NULL;
    struct buffer kept = {0};
    for (const char *host; (host = strstr(text, "://"));) {
        host += strlen("://");
        buffer_add(&kept, text, (size_t)(host - text));
        const char *login_end = memrchr(host, '@', strspn(host, LOGIN_BYTES));
        text = login_end ? login_end + 1 : host;
    }
    buffer_adds(&kept, text);
    return buffer_take(&kept);
}

struct change *changes_add(struct changes *changes, enum change_kind kind, struct change_subject subject,
                           const char *summary)
{
    struct change *change = MEM_APPEND(changes->items, changes->count);
    *change = (struct change){.kind = kind,
                              .summary = summary,
                              .name = without_logins(subject.name),
                              .version = without_logins(subject.version),
                              .previous = without_logins(subject.previous)};
    return change;
}

void change_add_detail(struct change *change, const char *label, const char *text)
{
    *MEM_APPEND(change->details, change->detail_count) =
        (struct change_detail){str_copy(label), without_logins(text)};
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return strcmp(a->name, b->name)
               ?: str_compare_numbered(a->version ?: "", b->version ?: "") ?: strcmp(a->summary, b->summary);
}

void changes_sort(struct changes *changes)
{
    if (changes->count)
        qsort(changes->items, changes->count, sizeof *changes->items, compare_changes);
}

size_t changes_count_gains(const struct changes *changes)
{
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i++)
        count += change_is_gain(&changes->items[i]);
    return count;
}

void changes_free(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];
        for (size_t j = 0; j < change->detail_count; j++) {
            free(change->details[j].label);
            free(change->details[j].text);
        }
        free(change->details);
        free(change->name);
        free(change->version);
        free(change->previous);
        free(change->remedy);
    }
    free(changes->items);
    *changes = (struct changes){0};
}
