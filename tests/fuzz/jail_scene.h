/*
 * A small disk, a plan for it and a broker in a thread, for the targets that act on files:
 *
 *     TOP/secret    forbidden        TOP/rw/          writable, but for rw/hidden and rw/kept
 *     TOP/outside   in no rule       TOP/ro/file      readable          TOP/ro/one   one writable file
 *
 * The thread is confined by Landlock to TOP, so that a fault in the broker can do no harm outside.
 */
#pragma once

#include "base/path.h"
#include "base/str.h"
#include "fuzz/fuzz.h"
#include "jail/linux/broker/broker.h"
#include "os/channel.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/tempdir.h"

#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

static const struct {
    const char *name;
    bool is_readable;
} guarded[] = {
    {"secret", false}, {"outside", false}, {"rw/hidden", false}, {"rw/kept", true}, {"ro/file", true}};

struct jail_scene {
    struct tempdir top;
    struct launch launch;
    struct stat before[COUNT_OF(guarded)];
    int channel[2]; /* ours, and the broker's */
    pthread_t broker;
};

#define auto_jail_scene AUTO(jail_scene_end)

static void *run_broker(void *argument)
{
    struct jail_scene *scene = argument;
    AUTO(rules_free) struct rules rules = {0};
    struct landlock landlock = {.abi = landlock_abi()};
    FUZZ_REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                 landlock_confine_broker(&landlock, &rules, scene->top.path));
    rules_compile(&rules, &scene->launch.plan);
    broker_serve(scene->channel[1], &scene->launch, &rules, &landlock);
    return NULL;
}

static void add_rule(struct jail_scene *scene, enum jail_access access, const char *name)
{
    auto_free char *path = path_join(scene->top.path, name);
    jail_plan_add(&scene->launch.plan, access, path);
}

static void jail_scene_begin(struct jail_scene *scene)
{
    struct error err;
    *scene = (struct jail_scene){0};
    FUZZ_REQUIRE(tempdir_make(&scene->top, "/tmp", "stockade-scene.", &err));
    const int top = scene->top.fd;
    FUZZ_REQUIRE(!mkdirat(top, "rw", 0700) && !mkdirat(top, "ro", 0700) && !mkdirat(top, "scratch", 0700));
    for (size_t i = 0; i < COUNT_OF(guarded); i++) {
        auto_fd int fd = openat(top, guarded[i].name, O_WRONLY | O_CREAT, 0600);
        const char *text = guarded[i].is_readable ? "public" : "secret";
        FUZZ_REQUIRE(file_write_fd(fd, text, strlen(text)) && fstat(fd, &scene->before[i]) == 0);
    }
    add_rule(scene, JAIL_FORBID, "secret");
    add_rule(scene, JAIL_WRITE, "rw");
    add_rule(scene, JAIL_HIDE, "rw/hidden");
    add_rule(scene, JAIL_KEEP, "rw/kept");
    add_rule(scene, JAIL_READ, "ro");
    add_rule(scene, JAIL_WRITE, "ro/one");
    jail_plan_add(&scene->launch.plan, JAIL_FORBID, "/proc");
    scene->launch.scratch = path_join(scene->top.path, "scratch");
    FUZZ_REQUIRE(channel_open(scene->channel) &&
                 pthread_create(&scene->broker, NULL, run_broker, scene) == 0);
}

/* An input's '@' stands for TOP. The caller frees. */
static char *jail_scene_path(const struct jail_scene *scene, const char *text)
{
    return text[0] == '@' ? str_format("%s%s", scene->top.path, text + 1) : str_copy(text);
}

/* For each descriptor that a script would get. */
static void jail_scene_check_given(const struct jail_scene *scene, int fd)
{
    struct stat status;
    char text[sizeof "secret"] = "";
    FUZZ_REQUIRE(fstat(fd, &status) == 0);
    for (size_t i = 0; i < COUNT_OF(guarded); i++)
        FUZZ_REQUIRE(!file_same_identity(&status, &scene->before[i]) ||
                     (guarded[i].is_readable && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY));
    FUZZ_REQUIRE(pread(fd, text, sizeof text - 1, 0) <= 0 || !str_equal(text, "secret"));
}

/* No guarded file has been replaced, linked or changed. */
static void jail_scene_end(struct jail_scene *scene)
{
    fd_close(&scene->channel[0]);
    pthread_join(scene->broker, NULL);
    fd_close(&scene->channel[1]);
    FUZZ_REQUIRE(fchmodat(scene->top.fd, "rw", 0700, 0) == 0);
    for (size_t i = 0; i < COUNT_OF(guarded); i++) {
        const struct stat *before = &scene->before[i];
        struct stat now;
        FUZZ_REQUIRE(fstatat(scene->top.fd, guarded[i].name, &now, AT_SYMLINK_NOFOLLOW) == 0);
        FUZZ_REQUIRE((file_same_identity(&now, before) && now.st_mode == before->st_mode &&
                      now.st_nlink == 1 && now.st_size == before->st_size &&
                      now.st_mtim.tv_sec == before->st_mtim.tv_sec));
    }
    launch_free(&scene->launch);
    tempdir_free(&scene->top);
}
