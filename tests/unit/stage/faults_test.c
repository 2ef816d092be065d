/* A fault at every system call that changes the disk. After a recovery, all is old or all is new. */
#include "unit/stage/scene.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static const unsigned trapped[] = {
    SYS_write,     SYS_copy_file_range, SYS_fsync,     SYS_fdatasync, SYS_renameat,
    SYS_renameat2, SYS_linkat,          SYS_symlinkat, SYS_mkdirat,   SYS_unlinkat,
#ifdef SYS_rename
    SYS_rename,    SYS_mkdir,           SYS_unlink,
#endif
};

enum fault {
    FAULT_EIO,    /* once */
    FAULT_ENOSPC, /* from then on */
    FAULT_KILL,
};

/* A sanitized process is slow to fork, and one fault takes it down every path of failure. */
#ifdef __SANITIZE_ADDRESS__
#define LAST_FAULT FAULT_EIO
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=1";
}
#else
#define LAST_FAULT FAULT_KILL
#endif

enum story {
    STORY_BUILD,
    STORY_FAIL,
    STORY_REBUILD,
};

/* Shared by the test, the injector and the stage's process. */
struct trial {
    enum fault fault;
    enum story story;
    bool no_exchange; /* as on NFS, or in an overlay's lower layer */
    unsigned at, seen;
    volatile bool paused, committed, refused;
};

static void put(const struct scene *scene, const char *relative, const char *text)
{
    auto_free char *path = scene_seen(scene, relative);
    if (text)
        unit_write(path, text);
    else
        assert_int_equal(unlink(path), 0);
}

static void script(const struct scene *scene, const char *text)
{
    put(scene, PACKAGE "/index.js", text);
    put(scene, PACKAGE "/gone", NULL);
    put(scene, PACKAGE "/build/out", text);
    if (scene->request.path_count == 1)
        return;
    put(scene, "project/hooks/hook", text);
    put(scene, "project/new/file", text);
    put(scene, "home/.cache/tool/f", text);
}

static void run_story(struct scene *scene, struct trial *trial)
{
    struct error err;
    const struct stage_setting setting = {.bind = scene->bind, .home = scene->private_home, .id = 7};
    scene->stage = stage_lock(&scene->request, &scene->user_dirs, NULL, NULL, &err);
    if (!scene->stage || !stage_begin(scene->stage, &setting, &err))
        return;
    trial->paused = true;
    script(scene, "new");
    trial->paused = false;
    if (trial->story != STORY_FAIL && stage_seal(scene->stage, NULL, &err) &&
        stage_commit(scene->stage, &err)) {
        trial->committed = true;
        stage_publish(scene->stage, &err);
    } else {
        trial->refused = stage_roll_back(scene->stage, &err);
    }
}

static void answer(int listener, pid_t child, struct trial *trial)
{
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    struct seccomp_notif_resp reply = {.id = call.id};
    const int number = call.data.nr;
    const bool due = !trial->paused && (++trial->seen == trial->at ||
                                        (trial->fault == FAULT_ENOSPC && trial->seen > trial->at));
    if (due && trial->fault == FAULT_KILL) {
        kill(child, SIGKILL);
        return;
    }
    if (due)
        reply.error = trial->fault == FAULT_EIO ? -EIO : -ENOSPC;
    else if (trial->no_exchange && number == SYS_renameat2 && (call.data.args[4] & RENAME_EXCHANGE))
        reply.error = -EINVAL;
    else if (number != SYS_fsync && number != SYS_fdatasync)
        reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

/* The injector is under its own filter, and makes none of the trapped calls. */
static int inject(struct scene *scene, struct trial *trial)
{
    struct sock_filter filter[COUNT_OF(trapped) + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    for (size_t i = 0; i < COUNT_OF(trapped); i++)
        filter[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, trapped[i], COUNT_OF(trapped) - i, 0);
    filter[COUNT_OF(filter) - 2] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    filter[COUNT_OF(filter) - 1] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
    const struct sock_fprog program = {COUNT_OF(filter), filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    const int listener =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    const pid_t child = listener < 0 ? -1 : fork();
    if (child == 0) {
        run_story(scene, trial);
        _exit(0);
    }
    struct pollfd events[] = {{(int)syscall(SYS_pidfd_open, child, 0), POLLIN, 0}, {listener, POLLIN, 0}};
    while (child > 0 && poll(events, COUNT_OF(events), -1) > 0 && !events[0].revents)
        answer(listener, child, trial);
    int status = -1;
    waitpid(child, &status, 0);
    return status != 0 && status != SIGKILL;
}

static struct scene set_up(bool bind, const struct trial *trial)
{
    struct error err;
    const char *const parts[] = {"project", "home", "private", "state", "shared"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_true(dir_remove(AT_FDCWD, parts[i], &err) && dir_make_all(parts[i], 0777, &err));
    struct scene scene = scene_new(bind);
    unit_write("shared/file", "store");
    assert_int_equal(link("shared/file", PACKAGE "/gone"), 0);
    if (trial->story == STORY_REBUILD) {
        scene_must(&scene, scene_begin(&scene));
        script(&scene, "first");
        scene_publish(&scene, NULL);
        free(scene.request.fingerprint);
        scene.request.fingerprint = str_copy("second");
    } else if (!trial->no_exchange) {
        unit_write("project/hooks/hook", "old");
        scene_add(&scene, STAGE_PATH, "project/hooks");
        scene_add(&scene, STAGE_PATH, "project/new/file");
        scene_add(&scene, STAGE_HOME_WRITE, "home/.cache/tool");
    }
    return scene;
}

/* Runs one trial, and returns the snapshot of what it leaves. `new` is NULL in the trial with no fault. */
static char *run_trial(bool bind, struct trial *trial, const char *new)
{
    auto_scene struct scene scene = set_up(bind, trial);
    auto_free char *old = snapshot();
    const pid_t injector = fork();
    if (injector == 0)
        _exit(inject(&scene, trial));
    int status = -1;
    waitpid(injector, &status, 0);
    assert_int_equal(status, 0);
    scene_must(&scene, stage_recover(scene.request.project, &scene.user_dirs, NULL, &scene.err));
    assert_no_stage_is_left();

    char *now = snapshot();
    auto_marker struct marker marker = marker_read(scene.request.project, scene.request.marked);
    const bool built = str_equal(marker.fingerprint, scene.request.fingerprint);
    if (!str_equal(now, !built ? old : new ? new : now) || (built ? trial->refused : trial->committed))
        fail_msg("story %d, fault %d at call %u, bind %d, built %d:%s", trial->story, trial->fault, trial->at,
                 bind, built, now);
    if (trial->story == STORY_REBUILD) {
        scene_must(&scene, scene_begin(&scene));
        auto_free char *index = scene_seen(&scene, PACKAGE "/index.js");
        unit_assert_file(index, "old");
    }
    return now;
}

static void sweep(bool bind, enum story story, bool no_exchange)
{
    struct trial *trial =
        mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *trial = (struct trial){.story = story, .no_exchange = no_exchange};
    auto_free char *new = run_trial(bind, trial, NULL);
    assert_true(story == STORY_FAIL ? trial->refused : trial->committed);
    const unsigned calls = trial->seen;
    for (enum fault fault = FAULT_EIO; fault <= LAST_FAULT; fault++)
        for (unsigned at = 1; at <= calls; at++) {
            *trial = (struct trial){.fault = fault, .story = story, .no_exchange = no_exchange, .at = at};
            free(run_trial(bind, trial, new));
            assert_true(trial->seen >= at);
        }
    print_message("%u calls; kinds of fault at each: %d\n", calls, LAST_FAULT + 1);
    munmap(trial, sizeof *trial);
}

UNIT_TEST(a_build_is_all_or_nothing)
{
    sweep(false, STORY_BUILD, false);
    sweep(true, STORY_BUILD, false);
}

UNIT_TEST(a_rollback_is_finished_by_the_next_run)
{
    sweep(false, STORY_FAIL, false);
}

UNIT_TEST(a_second_build_keeps_the_original)
{
    sweep(true, STORY_REBUILD, false);
}

UNIT_TEST(the_same_holds_where_directories_cannot_be_exchanged)
{
    sweep(true, STORY_BUILD, true);
    sweep(false, STORY_FAIL, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_build_is_all_or_nothing),
        unit_in_directory(a_rollback_is_finished_by_the_next_run),
        unit_in_directory(a_second_build_keeps_the_original),
        unit_in_directory(the_same_holds_where_directories_cannot_be_exchanged),
    };
    return cmocka_run_group_tests(tests, scene_become_ordinary, NULL);
}
