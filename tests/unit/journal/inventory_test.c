#include "support/unit.h"

#include "base/str.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/threads.h"

#include <string.h>
#include <sys/mman.h>

static void add_many(struct inventory *inventory, int count)
{
    for (int i = 0; i < count; i++) {
        auto_free char *name = str_format("p%d", i / 3), *version = str_format("1.0.%d", i % 3);
        inventory_add(inventory, &(struct inventory_package){name, version, .origin = "registry"});
    }
}

static json_t *find_in(const struct buffer *text, const struct inventory_ref *ref, const char *name,
                       struct error *err)
{
    auto_fd int fd = memfd_create("inventory", MFD_CLOEXEC);
    assert_true(file_write_fd(fd, text->data, text->length));
    return inventory_find(fd, ref, name, err);
}

static size_t count_in(const struct inventory *inventory, const char *name)
{
    struct error err;
    auto_json json_t *found = find_in(&inventory->text, &inventory->ref, name, &err);
    if (!found)
        fail_msg("%s", err.text);
    return json_array_size(found);
}

UNIT_TEST(every_release_of_every_name_is_found_across_the_blocks)
{
    auto_inventory struct inventory inventory = {0};
    add_many(&inventory, 1500);
    add_many(&inventory, 10);
    inventory_finish(&inventory);
    assert_true(inventory.ref.index_bytes > 500);
    for (int i = 0; i < 500; i++) {
        auto_free char *name = str_format("p%d", i), *longer = str_format("p%d-", i);
        assert_int_equal(count_in(&inventory, name), 3);
        assert_int_equal(count_in(&inventory, longer), 0);
    }
    assert_int_equal(count_in(&inventory, "a") + count_in(&inventory, "z"), 0);
}

UNIT_TEST(an_empty_inventory_holds_nothing)
{
    auto_inventory struct inventory inventory = {0};
    inventory_finish(&inventory);
    assert_string_equal(inventory.text.data, "stockade inventory 1\n\n");
    assert_int_equal(count_in(&inventory, "a"), 0);
}

UNIT_TEST(a_package_is_found_by_each_alias_and_cannot_write_a_line_of_its_own)
{
    auto_inventory struct inventory inventory = {0};
    const struct inventory_package package = {"real", "1\nforged\t1\t\t\t\t-", "alias", .has_scripts = true};
    inventory_add(&inventory, &package);
    inventory_add_alias(&inventory, "other", &package);
    inventory_finish(&inventory);
    assert_int_equal(count_in(&inventory, "real") + count_in(&inventory, "alias"), 2);
    assert_int_equal(count_in(&inventory, "forged"), 0);
    struct error err;
    auto_json json_t *found = find_in(&inventory.text, &inventory.ref, "other", &err);
    auto_free char *text = json_dumps(found, JSON_COMPACT);
    assert_string_equal(
        text, "[{\"name\":\"real\",\"version\":\"1\\\\x0aforged\\\\x091\\\\x09\\\\x09\\\\x09\\\\x09-\","
              "\"alias\":\"other\",\"origin\":null,\"checksum\":null,\"hasScripts\":true}]");
}

UNIT_TEST(a_package_is_found_once_by_the_name_that_it_claims)
{
    auto_inventory struct inventory inventory = {0};
    inventory_add(&inventory, &(struct inventory_package){"real", "1", "alias", .claimed_name = "own\t",
                                                          .claimed_version = "2"});
    inventory_add(&inventory, &(struct inventory_package){"same", "1", "nick", .claimed_name = "nick"});
    inventory_finish(&inventory);
    assert_int_equal(
        count_in(&inventory, "real") + count_in(&inventory, "alias") + count_in(&inventory, "nick"), 3);
    struct error err;
    auto_json json_t *found = find_in(&inventory.text, &inventory.ref, "own\t", &err);
    auto_free char *text = json_dumps(found, JSON_COMPACT);
    assert_string_equal(
        text, "[{\"name\":\"real\",\"version\":\"1\",\"alias\":\"alias\",\"origin\":null,\"checksum\":null,"
              "\"hasScripts\":false,\"claims\":{\"name\":\"own\\\\x09\",\"version\":\"2\"}}]");
}

UNIT_TEST(no_changed_byte_changes_an_answer)
{
    auto_inventory struct inventory inventory = {0};
    add_many(&inventory, 450);
    inventory_finish(&inventory);
    struct buffer *text = &inventory.text;
    struct error err;
    auto_json json_t *expected = find_in(text, &inventory.ref, "p50", &err);
    size_t refused = 0;
    for (size_t at = 0; at < text->length; at += 11) {
        text->data[at] ^= 1;
        auto_json json_t *found = find_in(text, &inventory.ref, "p50", &err);
        text->data[at] ^= 1;
        assert_true(!found || json_equal(found, expected));
        refused += !found;
    }
    assert_true(refused > 100);
    text->length--;
    assert_null(find_in(text, &inventory.ref, "p50", &err));
    unit_assert_contains(err.text, "its size");
}

/* The journal that names it may be hostile too, so the hashes are right. */
static void assert_refused(const char *heading, const char *block, size_t claimed, const char *part)
{
    auto_buffer struct buffer text = {0};
    buffer_addf(&text, "%s\na\t%zu\t%s\n\n", heading, claimed ?: strlen(block), hash_text(block).hex);
    struct inventory_ref ref = {.index = hash_text(text.data), .index_bytes = text.length};
    buffer_adds(&text, block);
    ref.bytes = text.length;
    struct error err;
    assert_null(find_in(&text, &ref, "a", &err));
    unit_assert_contains(err.text, part);
}

UNIT_TEST(a_hostile_inventory_is_refused)
{
    const char *heading = "stockade inventory 1", *line = "a\t1\t\t\t\t-\n";
    assert_refused("stockade inventory 2", line, 0, "Upgrade Stockade");
    assert_refused(heading, line, 1000, "index is malformed");
    assert_refused(heading, line, 2, "index is malformed");
    assert_refused(heading, "a\t1\n", 0, "a line of it is malformed");
    assert_refused(heading, "a\t1\t\t\t\t-", 0, "not lines of text");
    auto_buffer struct buffer many = {0};
    for (int i = 0; i < 2000; i++)
        buffer_adds(&many, line);
    assert_refused(heading, many.data, 0, "more than 1024 times");

    struct error err;
    auto_fd int fd = memfd_create("huge", MFD_CLOEXEC);
    assert_int_equal(ftruncate(fd, 1LL << 32), 0);
    assert_null(
        inventory_find(fd, &(struct inventory_ref){.bytes = 1LL << 32, .index_bytes = 1LL << 32}, "a", &err));
    unit_assert_contains(err.text, "larger than");

    auto_json json_t *named = json_pack("{ss ss si si}", "sha256", "../key", "index", hash_text("").hex,
                                        "bytes", 1, "indexBytes", 1);
    assert_false(inventory_ref_from_json(named, &(struct inventory_ref){0}, &err));
}

static void prune(void *user_dirs)
{
    struct error err;
    if (!inventory_store_prune(user_dirs, &err))
        abort();
}

UNIT_TEST(prune_waits_for_an_install_and_keeps_what_any_journal_spells_out)
{
    auto_free char *here = getcwd(NULL, 0);
    struct user_dirs user_dirs = {.state = here};
    auto_inventory struct inventory inventory = {0};
    inventory_finish(&inventory);
    auto_free char *path = inventory_store_path(&user_dirs, inventory.ref.whole.hex);
    struct error err;
    auto_fd int lock = inventory_store_put(&user_dirs, &inventory, &err);
    auto_threads struct threads *threads = threads_new();
    assert_true(lock >= 0 && threads_start(threads, prune, &user_dirs, &err));
    assert_null(threads_wait(threads, 50));

    /* The mention lies across the end of the first chunk that is read. */
    auto_free char *damaged =
        str_format("%65500s\"inventory\":{\"sha256\":\"%s\"", "", inventory.ref.whole.hex);
    unit_write("runs/r.jsonl", damaged);
    assert_true(inventory_store_set_latest(&user_dirs, "/project", &inventory.ref, "r"));
    fd_close(&lock);
    threads_free(&threads);
    assert_true(inventory_store_is_latest(&user_dirs, "/project", &inventory.ref));
    assert_false(inventory_store_is_latest(&user_dirs, "/other", &inventory.ref));

    assert_int_equal(unlink("runs/r.jsonl"), 0);
    assert_false(inventory_store_is_latest(&user_dirs, "/project", &inventory.ref));
    prune(&user_dirs);
    assert_false(path_exists(path));
    assert_int_equal(rmdir("inventories/latest"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_release_of_every_name_is_found_across_the_blocks),
        cmocka_unit_test(an_empty_inventory_holds_nothing),
        cmocka_unit_test(a_package_is_found_by_each_alias_and_cannot_write_a_line_of_its_own),
        cmocka_unit_test(a_package_is_found_once_by_the_name_that_it_claims),
        cmocka_unit_test(no_changed_byte_changes_an_answer),
        cmocka_unit_test(a_hostile_inventory_is_refused),
        unit_in_directory(prune_waits_for_an_install_and_keeps_what_any_journal_spells_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
