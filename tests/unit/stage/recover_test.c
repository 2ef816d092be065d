#include "unit/stage/scene.h"

#include "os/disk_path.h"
#include "os/interrupt.h"

#include <signal.h>
#include <sys/wait.h>

#define INTENT "project/" METADATA_DIR "/stages/0000000000000001/intent"

static void crash_after(struct scene *scene, const char *dir, const char *script)
{
    scene_must(scene, scene_begin(scene));
    scene_script(scene, dir, script);
    stage_free(&scene->stage);
}

static bool recover(struct scene *scene)
{
    return stage_recover(scene->request.project, &scene->user_dirs, NULL, &scene->err);
}

static void note_id(uint64_t id, void *context)
{
    uint64_t *reaped = context;
    *reaped = id;
}

SCENE_TEST(a_live_stage_is_left_alone_and_a_dead_one_is_reaped_and_reported)
{
    auto_free char *before = snapshot();
    uint64_t reaped = 0;
    auto_json json_t *recovered = json_array();
    const struct stage_recovery recovery = {note_id, &reaped, true, recovered};
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch out");
    scene_must(scene, stage_recover(scene->request.project, &scene->user_dirs, &recovery, &scene->err));
    assert_int_equal(reaped, 0);
    scene_script(scene, PACKAGE, "test -e out");

    stage_free(&scene->stage);
    scene_must(scene, stage_recover(scene->request.project, &scene->user_dirs, &recovery, &scene->err));
    assert_int_equal(reaped, 1);
    assert_string_equal(json_text(json_array_get(recovered, 0), "outcome"), "rolled-back");
    assert_as_before(before);
}

/* Leaves a forked child with what a spawned keeper has of the stage, and with one other descriptor. */
static void become_keeper(const struct stage *stage, int other)
{
    int locks[STAGE_MOST_LOCKS];
    size_t count;
    stage_lock_descriptors(stage, locks, &count);
    for (int fd = STDERR_FILENO + 1; fd < 256; fd++) {
        bool kept = fd == other;
        for (size_t i = 0; i < count; i++)
            kept = kept || fd == locks[i];
        if (!kept)
            close(fd);
    }
}

SCENE_TEST(recovery_waits_for_a_jail_that_outlives_its_owner)
{
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    auto_free char *before = snapshot();
    if (fork() == 0) {
        int started[2];
        char none;
        if (!scene_begin(scene) || pipe(started) < 0)
            _exit(1);
        if (fork() == 0) {
            become_keeper(scene->stage, ready[1]);
            auto_free char *late = scene_seen(scene, PACKAGE "/late");
            usleep(100000);
            _exit(mkdir(late, 0777) < 0 || write(ready[1], "!", 1) < 0);
        }
        close(started[1]);
        _exit(read(started[0], &none, 1) != 0);
    }
    wait(NULL);
    scene->id++;
    scene_must(scene, stage_recover(scene->request.project, &scene->user_dirs,
                                    &(struct stage_recovery){.wait = true}, &scene->err));
    char byte;
    close(ready[1]);
    assert_int_equal(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    assert_as_before(before);
}

SCENE_TEST(a_stage_stays_owned_when_its_process_closes_another_descriptor_of_the_lock)
{
    const struct stage_recovery waiting = {.wait = true};
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch out");
    /* Each recovery opens and closes the lock file. One that found no owner would wait for ever. */
    alarm(60);
    for (int i = 0; i < 2; i++)
        scene_must(scene, stage_recover(scene->request.project, &scene->user_dirs, &waiting, &scene->err));
    alarm(0);
    scene_publish(scene, "added node_modules/a/out");
}

static bool roll_back_abandoned(struct scene *scene, uint64_t id)
{
    const struct user_dirs only_state = {.state = scene->user_dirs.state};
    return stage_roll_back_abandoned(scene->request.project, &only_state, id, &scene->err);
}

SCENE_TEST(an_abandoned_stage_is_rolled_back_once_its_owner_has_died)
{
    unit_write("project/public/page", "old");
    scene_add(scene, STAGE_PATH, "project/public");
    auto_free char *before = snapshot();
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch out");
    scene_script(scene, "project/public", "echo new >page");
    int locks[STAGE_MOST_LOCKS];
    size_t count;
    stage_lock_descriptors(scene->stage, locks, &count);
    assert_int_equal(count, STAGE_MOST_LOCKS);
    if (fork() == 0) {
        usleep(50000);
        _exit(0);
    }
    stage_free(&scene->stage);
    scene_must(scene, roll_back_abandoned(scene, scene->id));
    wait(NULL);
    assert_as_before(before);
}

SCENE_TEST(a_stage_that_is_absent_held_or_committed_is_not_rolled_back_as_abandoned)
{
    scene_must(scene, roll_back_abandoned(scene, 1));
    assert_false(path_exists("project/" METADATA_DIR));

    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch out");
    scene_must(scene, roll_back_abandoned(scene, scene->id));
    scene_script(scene, PACKAGE, "test -e out");

    auto_json json_t *changes = stage_seal(scene->stage, NULL, &scene->err);
    scene_must(scene, changes && stage_commit(scene->stage, &scene->err));
    stage_free(&scene->stage);
    scene_must(scene, roll_back_abandoned(scene, scene->id));
    assert_true(path_exists(INTENT));
    scene_must(scene, recover(scene));
    assert_true(path_exists(PACKAGE "/out"));
}

static void end_script(uint64_t id __attribute__((unused)), void *context)
{
    fd_close(context);
}

SCENE_TEST(a_surviving_script_cannot_hold_off_recovery_with_a_lock)
{
    auto_free char *before = snapshot();
    crash_after(scene, PACKAGE, "touch out");
    int script_lock = open("project/" METADATA_DIR "/lock", O_RDONLY);
    assert_int_equal(fcntl(script_lock, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}), 0);
    const struct stage_recovery recovery = {.reap = end_script, .context = &script_lock};
    scene_must(scene, stage_recover(scene->request.project, &scene->user_dirs, &recovery, &scene->err));
    assert_as_before(before);
}

SCENE_TEST(a_package_that_was_installed_anew_is_not_rolled_back)
{
    unit_write(PACKAGE "/node_modules/b/index.js", "");
    crash_after(scene, PACKAGE, "touch out");
    shell_in(".", "mv " PACKAGE " retired");
    unit_write(PACKAGE "/index.js", "version 2");
    scene_must(scene, recover(scene));
    unit_assert_file(PACKAGE "/index.js", "version 2");
    assert_no_stage_is_left();
}

SCENE_TEST(a_copy_of_a_crashed_project_recovers)
{
    auto_free char *before = snapshot();
    crash_after(scene, PACKAGE, "touch out");
    shell_in(".", "mv project first; cp -a first project");
    scene_must(scene, recover(scene));
    assert_as_before(before);
}

SCENE_TEST(what_the_user_wrote_since_the_crash_is_not_lost)
{
    unit_write("project/public/page", "old");
    scene_add(scene, STAGE_PATH, "project/public");
    crash_after(scene, "project/public", "touch half");
    unit_write("project/public/page", "a day's work");
    scene_must(scene, recover(scene));
    assert_false(path_exists("project/public/half"));
    auto_free char *rescued = str_format("state/rescued/0000000000000001%s/project/public/page", scene->top);
    unit_assert_file(scene->bind ? "project/public/page" : rescued, "a day's work");
}

UNIT_TEST(a_rollback_waits_until_the_users_work_can_be_rescued)
{
    auto_scene struct scene scene = scene_new(false);
    unit_write("project/public/page", "old");
    scene_add(&scene, STAGE_PATH, "project/public");
    crash_after(&scene, "project/public", "touch half unreadable; chmod 0 unreadable");
    unit_write("project/public/page", "a day's work");
    assert_int_equal(mkdir("state/rescued", 0500), 0);
    assert_false(recover(&scene));
    unit_assert_contains(scene.err.text, "keep a copy in");
    unit_assert_file("project/public/page", "a day's work");

    assert_int_equal(chmod("state/rescued", 0700), 0);
    scene_must(&scene, recover(&scene));
    unit_assert_file("project/public/page", "old");
    assert_false(path_exists("project/public/unreadable"));
    auto_free char *rescued = str_format("state/rescued/0000000000000001%s/project/public/page", scene.top);
    unit_assert_file(rescued, "a day's work");
}

UNIT_TEST(an_interrupt_does_not_cut_a_rescue_short)
{
    auto_scene struct scene scene = scene_new(false);
    unit_write("project/public/page", "old");
    scene_add(&scene, STAGE_PATH, "project/public");
    crash_after(&scene, "project/public", "mkdir work; cd work; seq 1100 | xargs touch");
    if (fork() == 0) {
        signal(SIGTERM, SIG_DFL);
        interrupt_defer();
        raise(SIGTERM);
        _exit(recover(&scene) ? 0 : scene.err.code);
    }
    int status;
    wait(&status);
    assert_int_equal(status, 0);
    auto_free char *rescued = str_format("state/rescued/0000000000000001%s/project/public", scene.top);
    shell_in(rescued, "test \"$(ls -A)\" = work -a $(ls work | wc -l) = 1100");
}

SCENE_TEST(a_forged_intent_reaches_nothing_outside_node_modules)
{
    unit_write(PACKAGE "/node_modules/b/index.js", "");
    unit_write("home/index.js", "mine");
    crash_after(scene, PACKAGE, "true");
    shell_in(".", "sed -i 's|\"node_modules/a\"|\"node_modules/../../home\"|g' " INTENT);
    assert_false(recover(scene));
    unit_assert_contains(scene->err.text, "has no record of it");
    unit_assert_file("home/index.js", "mine");

    shell_in(".", "sed -i 's|\"version\":2|\"version\":3|' " INTENT);
    assert_false(recover(scene));
    unit_assert_contains(scene->err.text, "has version 3");
}

SCENE_TEST(the_metadata_directory_may_not_be_a_link)
{
    shell_in(".", "mkdir elsewhere; ln -s ../../elsewhere project/" METADATA_DIR);
    assert_false(scene_begin(scene));
    unit_assert_contains(scene->err.text, "is not a directory");
}

/* A second call, of the project in `project`, with an interrupt pending: it fails if it has to wait. */
static bool must_wait(const struct scene *scene, const char *project, const char *relative)
{
    if (fork() == 0) {
        struct error err;
        struct stage_request request = {.project = path_join(scene->top, project)};
        stage_request_add(&request, STAGE_PATH, path_join(scene->top, relative));
        signal(SIGTERM, SIG_DFL);
        interrupt_defer();
        raise(SIGTERM);
        _exit(stage_lock(&request, &scene->user_dirs, NULL, NULL, &err) ? 0 : err.code);
    }
    int status;
    wait(&status);
    assert_true(status == 0 || WEXITSTATUS(status) == EINTR);
    return status != 0;
}

SCENE_TEST(paths_that_overlap_or_nest_wait_and_others_do_not)
{
    unit_write("shared/hooks/f", "");
    scene_add(scene, STAGE_PATH, "shared/hooks");
    scene_must(scene, scene_begin(scene));
    assert_true(must_wait(scene, "project", PACKAGE));
    assert_true(must_wait(scene, "project", PACKAGE "/node_modules/b"));
    assert_true(must_wait(scene, "project", "project/node_modules"));
    assert_true(must_wait(scene, "project", "project"));
    assert_true(must_wait(scene, "other", "shared/hooks/f"));
    assert_false(must_wait(scene, "project", PACKAGE "b"));
    assert_false(must_wait(scene, "other", "other/node_modules/a"));

    scene_script(scene, "shared/hooks", "touch half");
    stage_free(&scene->stage);
    assert_false(must_wait(scene, "other", "shared/hooks"));
    assert_false(path_exists("shared/hooks/half"));
    assert_no_stage_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_live_stage_is_left_alone_and_a_dead_one_is_reaped_and_reported),
        unit_in_directory(recovery_waits_for_a_jail_that_outlives_its_owner),
        unit_in_directory(a_stage_stays_owned_when_its_process_closes_another_descriptor_of_the_lock),
        unit_in_directory(an_abandoned_stage_is_rolled_back_once_its_owner_has_died),
        unit_in_directory(a_stage_that_is_absent_held_or_committed_is_not_rolled_back_as_abandoned),
        unit_in_directory(a_surviving_script_cannot_hold_off_recovery_with_a_lock),
        unit_in_directory(a_package_that_was_installed_anew_is_not_rolled_back),
        unit_in_directory(a_copy_of_a_crashed_project_recovers),
        unit_in_directory(what_the_user_wrote_since_the_crash_is_not_lost),
        unit_in_directory(a_rollback_waits_until_the_users_work_can_be_rescued),
        unit_in_directory(an_interrupt_does_not_cut_a_rescue_short),
        unit_in_directory(a_forged_intent_reaches_nothing_outside_node_modules),
        unit_in_directory(the_metadata_directory_may_not_be_a_link),
        unit_in_directory(paths_that_overlap_or_nest_wait_and_others_do_not),
    };
    return cmocka_run_group_tests(tests, scene_become_ordinary, NULL);
}
