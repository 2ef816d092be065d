/* A project, a HOME and a state directory in the test's directory, and a stage over them with no jail. */
#pragma once

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "stage/built/marker.h"
#include "stage/stage.h"
#include "support/unit.h"

#include <string.h>
#include <sys/prctl.h>

#define PACKAGE "project/node_modules/a"

struct scene {
    char *top, *private_home;
    struct user_dirs user_dirs;
    struct stage_request request;
    struct stage *stage;
    bool bind, repeatable;
    uint64_t id;
    struct error err;
};

static inline void scene_free(struct scene *scene)
{
    stage_free(&scene->stage);
    stage_request_free(&scene->request);
    user_dirs_free(&scene->user_dirs);
    free(scene->top);
    free(scene->private_home);
}

#define auto_scene AUTO(scene_free)

static inline void scene_add(struct scene *scene, enum stage_kind kind, const char *relative)
{
    auto_free char *path = path_join(scene->top, relative);
    stage_request_add(&scene->request, kind, path);
}

/* It stages PACKAGE, and marks it. */
static inline struct scene scene_new(bool bind)
{
    struct scene scene = {.top = mem_check(getcwd(NULL, 0)), .bind = bind};
    scene.private_home = path_join(scene.top, "private");
    scene.user_dirs = (struct user_dirs){
        .home = path_join(scene.top, "home"),
        .state = path_join(scene.top, "state"),
        .cache = path_join(scene.top, "home/.cache/stockade"),
        .config = path_join(scene.top, "config"),
    };
    scene.request.project = path_join(scene.top, "project");
    scene.request.marked = path_join(scene.top, PACKAGE);
    scene.request.fingerprint = str_copy("print");
    scene_add(&scene, STAGE_PACKAGE, PACKAGE);
    if (!path_exists(PACKAGE))
        unit_write(PACKAGE "/index.js", "old");
    return scene;
}

static inline bool scene_begin(struct scene *scene)
{
    stage_free(&scene->stage);
    const struct stage_setting setting = {
        .bind = scene->bind, .home = scene->private_home, .id = ++scene->id, .repeatable = scene->repeatable};
    scene->stage = stage_lock(&scene->request, &scene->user_dirs, NULL, NULL, &scene->err);
    return scene->stage && dir_remove(AT_FDCWD, "private", &scene->err) && mkdir("private", 0700) == 0 &&
           stage_begin(scene->stage, &setting, &scene->err);
}

/* Where a script's write to this path would land. */
static inline char *scene_seen(const struct scene *scene, const char *relative)
{
    auto_free char *path = path_join(scene->top, relative);
    size_t count;
    const struct stage_view *views = stage_views(scene->stage, &count);
    while (count--)
        if (views[count].source && path_below(path, views[count].path))
            return path_join(views[count].source, path_below(path, views[count].path));
    return TAKE(path);
}

/* Runs a command, which must succeed. */
static inline void shell_in(const char *dir, const char *command)
{
    struct error err;
    auto_strv struct strv argv = {0};
    strv_split(&argv, "/bin/sh -ec", ' ');
    strv_add(&argv, command);
    int status = -1;
    if (!process_run(&(struct process){.argv = &argv, .cwd = dir}, &status, &err) || status != 0)
        fail_msg("failed: %s", command);
}

static inline void scene_script(const struct scene *scene, const char *relative, const char *command)
{
    auto_free char *dir = scene_seen(scene, relative);
    shell_in(dir, command);
}

#define scene_must(scene, step)                                                                              \
    do {                                                                                                     \
        if (!(step))                                                                                         \
            fail_msg("%s", (scene)->err.text);                                                               \
    } while (0)

/* Seals, commits and publishes, and compares the changes, as "CHANGE PATH, ...", unless that is NULL. */
static inline void scene_publish(struct scene *scene, const char *expected)
{
    auto_json json_t *changes = stage_seal(scene->stage, NULL, &scene->err);
    scene_must(scene, changes && stage_commit(scene->stage, &scene->err) &&
                          stage_publish(scene->stage, &scene->err));
    stage_free(&scene->stage);
    auto_buffer struct buffer text = {0};
    size_t index;
    const json_t *change;
    json_array_foreach (changes, index, change)
        buffer_addf(&text, "%s%s %s", index ? ", " : "", json_text(change, "change"),
                    json_text(change, "path"));
    if (expected)
        assert_string_equal(buffer_text(&text), expected);
}

static inline void scene_roll_back(struct scene *scene)
{
    scene_must(scene, stage_roll_back(scene->stage, &scene->err));
    stage_free(&scene->stage);
}

static inline bool scene_is_built(const struct scene *scene)
{
    auto_marker struct marker marker = marker_read(scene->request.project, scene->request.marked);
    return marker.state == MARKER_BUILT;
}

/* Names, types, modes, link targets and bytes, less the metadata directory. */
static inline void snapshot_into(struct buffer *text, const char *path)
{
    struct error err;
    struct stat status;
    char target[256] = "";
    auto_strv struct strv names = {0};
    if (str_ends(path, METADATA_DIR) || lstat(path, &status) < 0)
        return;
    buffer_addf(text, "\n%s %o ", path, status.st_mode);
    if (readlink(path, target, sizeof target - 1) > 0)
        buffer_adds(text, target);
    if (S_ISREG(status.st_mode))
        assert_true(file_read(AT_FDCWD, path, 1 << 20, text, &err));
    if (S_ISDIR(status.st_mode))
        assert_true(dir_list(AT_FDCWD, path, &names, &err));
    strv_foreach (name, &names) {
        auto_free char *child = path_join(path, name);
        snapshot_into(text, child);
    }
}

static inline char *snapshot(void)
{
    struct buffer text = {0};
    snapshot_into(&text, "project");
    snapshot_into(&text, "home");
    snapshot_into(&text, "shared");
    return buffer_take(&text);
}

static inline void assert_no_stage_is_left(void)
{
    struct error err;
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, "project/" METADATA_DIR "/stages", &names, &err);
    dir_list(AT_FDCWD, "state/stages", &names, &err);
    assert_int_equal(names.count, 0);
}

static inline void assert_as_before(const char *before)
{
    auto_free char *now = snapshot();
    assert_string_equal(now, before);
    assert_no_stage_is_left();
}

/* A test that runs twice, with `scene` set up for each tier. */
#define SCENE_TEST(name)                                                                                     \
    static void name##_in(struct scene *scene);                                                              \
    UNIT_TEST(name)                                                                                          \
    {                                                                                                        \
        for (int bind = 0; bind < 2; bind++) {                                                               \
            assert_int_equal(mkdir(bind ? "full" : "landlock", 0777) | chdir(bind ? "full" : "landlock"),    \
                             0);                                                                             \
            auto_scene struct scene scene = scene_new(bind);                                                 \
            name##_in(&scene);                                                                               \
            assert_int_equal(chdir(".."), 0);                                                                \
        }                                                                                                    \
    }                                                                                                        \
    static void name##_in(struct scene *scene)

/* Root passes every mode, so the tests of modes would show nothing. */
static inline int scene_become_ordinary(void **state __attribute__((unused)))
{
    enum {
        NOBODY = 65534
    };
    umask(022);
    return geteuid() == 0 && (setgid(NOBODY) < 0 || setuid(NOBODY) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0) ? -1
                                                                                                         : 0;
}
