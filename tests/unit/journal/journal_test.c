#include "support/unit.h"

#include "journal/reader.h"
#include "os/file.h"
#include "os/threads.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct scene {
    struct key key;
    int fd;
    struct journal *journal;
};

static void scene_open(struct scene *scene)
{
    struct error err;
    assert_true(key_read_or_make("./key", &scene->key, &err));
    scene->fd = memfd_create("journal", MFD_CLOEXEC);
    scene->journal = journal_open(scene->fd, &(struct journal_position){0}, "r", &scene->key);
}

static void scene_free(struct scene *scene)
{
    journal_free(&scene->journal);
    fd_close(&scene->fd);
}

static bool append(const struct scene *scene)
{
    struct error err;
    return journal_append(scene->journal, "note", NULL, FILE_UNSYNCED, &err) >= 0;
}

/* The number of whole records, or -1 if the journal is invalid. */
static long count(const struct scene *scene)
{
    auto_reader struct reader reader = {.fd = scene->fd, .run = "r", .key = &scene->key.public};
    struct error err;
    lseek(scene->fd, 0, SEEK_SET);
    for (json_t *record; reader_next(&reader, &record, &err); json_decref(record))
        if (!record)
            return (long)reader.position.records;
    return -1;
}

static void append_a_hundred(void *scene)
{
    for (int i = 0; i < 100; i++)
        append(scene);
}

UNIT_TEST(threads_that_append_at_once_make_one_chain)
{
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    struct error err;
    auto_threads struct threads *threads = threads_new();
    for (int i = 0; i < 4; i++)
        assert_true(threads_start(threads, append_a_hundred, &scene, &err));
    threads_free(&threads);
    assert_int_equal(count(&scene), 400);
}

UNIT_TEST(one_failed_append_stops_all_later_ones_and_leaves_whole_lines)
{
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    assert_true(append(&scene));
    const off_t length = lseek(scene.fd, 0, SEEK_END);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)length + 10, usual.rlim_max});
    const bool appended = append(&scene);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(appended);
    struct error err;
    assert_false(append(&scene));
    assert_false(journal_is_sound(scene.journal, &err));
    assert_int_equal(err.kind, ERROR_UNRESOLVED);
    assert_int_equal(lseek(scene.fd, 0, SEEK_END), length);
}

UNIT_TEST(no_byte_can_change_unseen)
{
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    assert_true(append(&scene) && append(&scene));
    const off_t length = lseek(scene.fd, 0, SEEK_END);
    for (off_t at = 0; at < length; at++) {
        unsigned char byte;
        assert_int_equal(pread(scene.fd, &byte, 1, at), 1);
        assert_int_equal(pwrite(scene.fd, &(unsigned char){byte ^ 1U}, 1, at), 1);
        assert_int_equal(count(&scene), at == length - 1 ? 1 : -1);
        assert_int_equal(pwrite(scene.fd, &byte, 1, at), 1);
    }
    assert_int_equal(count(&scene), 2);
}

UNIT_TEST(a_bad_signature_is_found_in_a_long_journal_though_the_chain_holds)
{
    for (int forged = 0; forged < 1500; forged += 499) {
        AUTO(scene_free) struct scene scene;
        scene_open(&scene);
        for (int i = 0; i < 1500; i++) {
            scene.key.secret[0] ^= i == forged;
            assert_true(append(&scene));
            scene.key.secret[0] ^= i == forged;
        }
        assert_int_equal(count(&scene), -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(threads_that_append_at_once_make_one_chain),
        unit_in_directory(one_failed_append_stops_all_later_ones_and_leaves_whole_lines),
        unit_in_directory(no_byte_can_change_unseen),
        unit_in_directory(a_bad_signature_is_found_in_a_long_journal_though_the_chain_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
