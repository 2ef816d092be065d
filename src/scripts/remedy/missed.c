#include "scripts/remedy/missed.h"

#include "base/auto.h"
#include "base/mem.h"
#include "base/str.h"

bool missed_has(const struct missed *missed, enum missed_kind kind, const char *name)
{
    for (size_t i = 0; i < missed->count; i++)
        if (missed->items[i].kind == kind && str_equal(missed->items[i].name, name))
            return true;
    return false;
}

struct missed_item *missed_add(struct missed *missed, enum missed_kind kind, const char *name,
                               const char *detail)
{
    if (missed_has(missed, kind, name))
        return NULL;
    struct missed_item *item = MEM_APPEND(missed->items, missed->count);
    *item = (struct missed_item){kind, str_copy(name), str_copy(detail), NULL};
    return item;
}

void missed_free(struct missed *missed)
{
    for (size_t i = 0; i < missed->count; i++) {
        free(missed->items[i].name);
        free(missed->items[i].detail);
        free(missed->items[i].path);
    }
    free(missed->items);
    free(missed->project_script);
    free(missed->download.tool);
    free(missed->download.place);
    free(missed->download.mirror);
    free(missed->download.replaced);
    *missed = (struct missed){0};
}
