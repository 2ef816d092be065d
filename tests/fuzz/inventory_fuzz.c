/* Any bytes as an inventory's index, and as its block, with the hashes right; and as the fields of a package.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "journal/inventory.h"
#include "os/file.h"

#include <string.h>
#include <sys/mman.h>

static json_t *find(const void *bytes, size_t length, size_t index_bytes, const char *name)
{
    const struct inventory_ref ref = {
        .index = hash_bytes(bytes, index_bytes), .bytes = length, .index_bytes = index_bytes};
    auto_fd int fd = memfd_create("inventory", MFD_CLOEXEC);
    struct error err;
    FUZZ_REQUIRE(file_write_fd(fd, bytes, length));
    json_t *found = inventory_find(fd, &ref, name, &err), *package;
    size_t index;
    json_array_foreach (found, index, package)
        FUZZ_REQUIRE(json_text(package, "name"));
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *blank = memmem(data, size, "\n\n", 2);
    json_decref(find(data, size, blank ? (size_t)(blank - data) + 2 : size, "a"));

    auto_buffer struct buffer text = {0};
    buffer_addf(&text, "stockade inventory 1\na\t%zu\t%s\n\n", size, hash_bytes(data, size).hex);
    const size_t index_bytes = text.length;
    buffer_add(&text, data, size);
    json_decref(find(text.data, text.length, index_bytes, "a"));

    auto_free char *words = str_copy_n((const char *)data, size);
    auto_strv struct strv names = {0};
    auto_inventory struct inventory inventory = {0};
    strv_split(&names, words, ' ');
    for (size_t i = 0; i < names.count && i < 16; i++)
        inventory_add(&inventory,
                      &(struct inventory_package){names.items[i], words, names.items[i + 1], words, words,
                                                  true, i % 2 ? words : NULL, words});
    inventory_finish(&inventory);
    for (size_t i = 0; i < names.count && i < 16; i++) {
        auto_json json_t *found =
            find(inventory.text.data, inventory.text.length, inventory.ref.index_bytes, names.items[i]);
        FUZZ_REQUIRE(json_array_size(found));
    }
    return 0;
}
