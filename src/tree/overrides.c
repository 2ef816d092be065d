#include "tree/overrides.h"

#include "base/mem.h"
#include "base/str.h"

#include <stdlib.h>
#include <string.h>

void overrides_add(struct overrides *overrides, const char *key, const char *parent, const char *spec,
                   bool plain)
{
    if (spec && spec[0] && !str_equal(spec, "*"))
        *MEM_APPEND(overrides->items, overrides->count) =
            (struct override){str_copy(key), str_copy(parent), str_copy(spec), plain};
}

void overrides_free(struct overrides *overrides)
{
    for (size_t i = 0; i < overrides->count; i++) {
        free(overrides->items[i].key);
        free(overrides->items[i].parent);
        free(overrides->items[i].spec);
    }
    free(overrides->items);
    *overrides = (struct overrides){0};
}

bool override_names(const struct override *override, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = override->key; (at = strstr(at, name)); at++)
        if ((at == override->key || at[-1] == '/' || at[-1] == '>') && (!at[length] || at[length] == '@'))
            return true;
    return false;
}
