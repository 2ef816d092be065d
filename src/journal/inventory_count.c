#include "journal/inventory_count.h"

#include "base/str.h"
#include "os/file.h"

enum {
    MOST_BYTES = 1 << 28,
    PACKAGE_TABS = 5, /* a line of the index has fewer, and one under an alias has more */
};

bool inventory_count(const struct user_dirs *user_dirs, const struct inventory_ref *ref,
                     struct inventory_count *count, struct error *err)
{
    auto_free char *path = inventory_store_path(user_dirs, ref->whole.hex);
    auto_buffer struct buffer text = {0};
    if (!file_read(AT_FDCWD, path, MOST_BYTES, &text, err))
        return false;
    if (!str_equal(hash_bytes(buffer_text(&text), text.length).hex, ref->whole.hex))
        return error_set(err, "%s is not as it was recorded", path);
    *count = (struct inventory_count){0};
    for (size_t i = 0, tabs = 0; i < text.length; i++) {
        if (text.data[i] == '\n' && tabs == PACKAGE_TABS) {
            count->packages++;
            count->with_scripts += text.data[i - 1] != '-';
        }
        tabs = text.data[i] == '\n' ? 0 : tabs + (text.data[i] == '\t');
    }
    return true;
}
