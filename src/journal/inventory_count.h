/* How many packages a stored inventory has. */
#pragma once

#include "journal/inventory_store.h"

struct inventory_count {
    size_t packages, with_scripts;
};

/* Fails if the file is gone, or is not the one that `ref` names. */
bool inventory_count(const struct user_dirs *user_dirs, const struct inventory_ref *ref,
                     struct inventory_count *count, struct error *err);
