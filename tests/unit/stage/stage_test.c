#include "unit/stage/scene.h"

#include "os/disk_path.h"
#include "stage/links.h"

#define FIXTURE                                                                                              \
    "mkdir -p lib/deep ro; echo 1 >lib/deep/f; echo 2 >gone; echo 3 >tool; echo 4 >ro/f; chmod 555 ro; ln "  \
    "-s gone link"
#define UPHEAVAL                                                                                             \
    "echo new >index.js; rm gone; chmod 755 tool; rm -r lib; echo file >lib; rm link; mkdir link; "          \
    "echo in >link/f; ln -s tool alias; chmod 755 ro; echo 5 >ro/g; chmod 555 ro; chmod 750 ."

static ino_t inode(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_ino;
}

/* Once as a package that is exchanged, once as one that holds others, and once as a directory of the project.
 */
static const char *const shapes[] = {PACKAGE, "project/node_modules/holder", "project/public"};

static void add_shapes(struct scene *scene)
{
    unit_write("project/node_modules/holder/node_modules/b/index.js", "nested");
    scene_add(scene, STAGE_PACKAGE, shapes[1]);
    scene_add(scene, STAGE_PATH, shapes[2]);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_true(dir_make_all(shapes[i], 0777, &scene->err));
        shell_in(shapes[i], "echo old >index.js; echo same >same; " FIXTURE);
    }
}

SCENE_TEST(publishing_gives_what_the_script_would_have_left_unstaged)
{
    add_shapes(scene);
    shell_in(".", "mkdir plain; cp -a project plain/");
    scene_must(scene, scene_begin(scene));
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        auto_free char *plain = path_join("plain", shapes[i]);
        shell_in(plain, UPHEAVAL);
        scene_script(scene, shapes[i], UPHEAVAL);
    }
    scene_publish(scene, NULL);
    assert_int_equal(chdir("plain"), 0);
    auto_free char *expected = snapshot();
    assert_int_equal(chdir(".."), 0);
    assert_as_before(expected);
    assert_true(scene_is_built(scene));
}

SCENE_TEST(a_rollback_restores_types_modes_and_bytes)
{
    add_shapes(scene);
    auto_free char *before = snapshot();
    const ino_t package = inode(PACKAGE);
    scene_must(scene, scene_begin(scene));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        scene_script(scene, shapes[i], UPHEAVAL "; mkfifo pipe; chmod 0 same link ro .");
    scene_roll_back(scene);
    assert_as_before(before);
    assert_int_equal(inode(PACKAGE), package);
    assert_false(scene_is_built(scene));
}

SCENE_TEST(changes_are_listed_with_type_mode_hash_and_target)
{
    shell_in(PACKAGE, "touch gone");
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "printf abc >index.js; rm gone; mkdir -m 700 d; ln -s ../index.js d/l");
    auto_json json_t *changes = stage_seal(scene->stage, NULL, &scene->err);
    auto_free char *text = json_dumps(changes, JSON_COMPACT);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(
        text,
        "[{'path':'node_modules/a/d','change':'added','type':'directory','mode':'0700'},"
        "{'path':'node_modules/a/d/l','change':'added','type':'link','mode':'0777','target':'../index.js'},"
        "{'path':'node_modules/a/gone','change':'removed','type':'file','mode':'0644'},"
        "{'path':'node_modules/a/index.js','change':'changed','type':'file','mode':'0644',"
        "'sha256':'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'}]");
}

SCENE_TEST(a_change_that_keeps_size_and_time_is_seen)
{
    shell_in(PACKAGE, "mkdir x y; echo 1 >x/f; echo 2 >y/f; touch -d 2001-01-01 index.js x/f y/f");
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE,
                 "printf bad >index.js; touch -d 2001-01-01 index.js; mv x t; mv y x; mv t y");
    scene_publish(scene,
                  "changed node_modules/a/index.js, changed node_modules/a/x/f, changed node_modules/a/y/f");
}

SCENE_TEST(what_is_not_changed_stays_the_very_same_file)
{
    unit_write("project/public/same", "same");
    unit_write("shared/linked", "linked");
    assert_int_equal(link("shared/linked", "project/public/linked"), 0);
    scene_add(scene, STAGE_PATH, "project/public");
    const char *const paths[] = {PACKAGE "/index.js", "project/public", "project/public/same",
                                 "project/public/linked"};
    ino_t before[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        before[i] = inode(paths[i]);
    for (int publish = 0; publish < 2; publish++) {
        scene_must(scene, scene_begin(scene));
        scene_script(scene, "project/public", "touch new");
        if (publish)
            scene_publish(scene, "added public/new");
        else
            scene_roll_back(scene);
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            assert_int_equal(inode(paths[i]), before[i]);
    }
}

SCENE_TEST(a_hard_linked_store_is_never_changed)
{
    add_shapes(scene);
    unit_write("shared/file", "store");
    shell_in(".", "for dir in project/node_modules/* project/public project; do ln shared/file $dir; done");
    scene_add(scene, STAGE_PATH, "project/file");
    scene_must(scene, scene_begin(scene));
    for (size_t i = 0; i <= COUNT_OF(shapes); i++)
        scene_script(scene, i < COUNT_OF(shapes) ? shapes[i] : "project", "printf + >>file; chmod 700 file");
    scene_publish(
        scene,
        "changed file, changed node_modules/a/file, changed node_modules/holder/file, changed public/file");
    unit_assert_file(PACKAGE "/file", "store+");
    unit_assert_file("shared/file", "store");
    shell_in(".", "test ! -x shared/file");
}

SCENE_TEST(nested_packages_are_neither_copied_nor_writable)
{
    unit_write(PACKAGE "/node_modules/b/index.js", "nested");
    const ino_t nested = inode(PACKAGE "/node_modules/b/index.js");
    scene_must(scene, scene_begin(scene));
    size_t count;
    const struct stage_view *views = stage_views(scene->stage, &count);
    assert_int_equal(count, 2);
    assert_true(views[0].access == STAGE_VIEW_WRITE && views[1].access == STAGE_VIEW_READ &&
                str_ends(views[1].path, "/a/node_modules"));
    shell_in("project/" METADATA_DIR, "test -z \"$(find . -name b)\"");
    scene_script(scene, PACKAGE, "touch out");
    scene_publish(scene, "added node_modules/a/out");
    assert_int_equal(inode(PACKAGE "/node_modules/b/index.js"), nested);
}

SCENE_TEST(files_and_absent_paths_are_restored_with_their_parents)
{
    unit_write("project/file", "old");
    scene_add(scene, STAGE_PATH, "project/file");
    scene_add(scene, STAGE_PATH, "project/x/y/absent");
    auto_free char *before = snapshot();
    const char *script = "echo new >t; mv t file; mkdir -p x/y/absent; touch x/y/absent/f";
    scene_must(scene, scene_begin(scene));
    scene_script(scene, "project", script);
    scene_roll_back(scene);
    assert_as_before(before);
    scene_must(scene, scene_begin(scene));
    scene_script(scene, "project", script);
    scene_publish(scene, "changed file, added x/y/absent, added x/y/absent/f");
}

SCENE_TEST(a_later_build_starts_from_the_original_and_keeps_the_users_edits)
{
    add_shapes(scene);
    for (size_t shape = 0; shape < 2; shape++) {
        free(scene->request.marked);
        scene->request.marked = path_join(scene->top, shapes[shape]);
        for (int round = 0; round < 3; round++) {
            scene_must(scene, scene_begin(scene));
            scene_script(scene, shapes[shape], round ? "grep -q edited same" : "true");
            scene_script(scene, shapes[shape],
                         "grep -q old index.js; test ! -e alias -a ! -e ro/g; " UPHEAVAL);
            scene_publish(scene, NULL);
            shell_in(shapes[shape], "echo edited >same");
        }
        auto_free char *built = snapshot();
        scene_must(scene, scene_begin(scene));
        scene_script(scene, shapes[shape], "echo spoilt >>index.js");
        scene_roll_back(scene);
        assert_as_before(built);
        assert_true(scene_is_built(scene));

        scene_must(scene, scene_begin(scene));
        scene_publish(scene, "");
        shell_in(shapes[shape], "test $(cat index.js) = old -a -L link -a ! -e alias -a -f lib/deep/f");
    }
    shell_in("project/" METADATA_DIR, "test -z \"$(ls originals)\"");
}

SCENE_TEST(the_private_directory_of_pnpm_is_one_area_with_its_package)
{
    const char *inner = "project/node_modules/.pnpm/x@1/node_modules/x";
    unit_write("project/node_modules/.pnpm/x@1/node_modules/x/index.js", "old");
    shell_in(inner, "ln -s ../../../a ../a");
    scene_add(scene, STAGE_PACKAGE, inner);
    scene_add(scene, STAGE_PRIVATE, "project/node_modules/.pnpm/x@1");
    free(scene->request.marked);
    scene->request.marked = path_join(scene->top, inner);
    for (int round = 0; round < 2; round++) {
        scene_must(scene, scene_begin(scene));
        scene_script(scene, inner, "mkdir ../../beside out");
        scene_publish(scene,
                      "added node_modules/.pnpm/x@1/beside, added node_modules/.pnpm/x@1/node_modules/x/out");
        assert_true(scene_is_built(scene));
    }
    scene_must(scene, scene_begin(scene));
    scene_script(scene, inner, "cd ..; rm -r x");
    assert_null(stage_seal(scene->stage, NULL, &scene->err));
    unit_assert_contains(scene->err.text, "removed its own package");
}

SCENE_TEST(hostile_leftovers_are_refused_and_rolled_back)
{
    static const char *const cases[][2] = {
        {"mkfifo odd", "a device, a pipe or a socket"},
        {"chmod u+s index.js", "set-id"},
        {"touch odd; chmod 2755 odd", "set-id"},
        {"ln -s /etc/passwd odd", "leads out of the project"},
        {"ln -s ../../../secret odd", "leads out of the project"},
        {"ln -s ../../outward/passwd odd", "leads out of the project"},
        {"ln -s . here; ln -s here/../../../secret odd", "leads out of the project"},
        {"mkdir here; ln -s here/../index.js odd", "could lead out of the project"},
        {"ln -s ../../.env odd", "in no package"},
        {"ln -s ../.stockade odd", "in no package"},
        {"mkdir -p d/e; ln -s ../.. d/e/up; ln -s d/e/up/again odd; ln -s ../../src again", "in no package"},
        {"ln -s /proc/self/cwd/project/node_modules/a/index.js odd", "could lead out"},
        {"ln -s odd odd", "could lead out"},
        {"ln -s . node_modules", "keeps packages or bins"},
        {"mkdir node_modules; ln -s .. node_modules/@x", "keeps packages or bins"},
        {"mkdir node_modules; ln -s .. node_modules/x", "keeps packages or bins"},
        {"mkdir -p $(printf 'd/%.0s' $(seq 300))", "deeper than the limit of 100"},
        {"mkdir -p $(printf '%0200d/' $(seq 11))", "longer than the limit of 2048"},
        {"truncate -s 9G odd", "limit of 8 GiB"},
        {"touch odd; chmod 0 odd", "Permission denied"},
    };
    shell_in("project", "ln -s /etc outward");
    auto_free char *before = snapshot();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scene_must(scene, scene_begin(scene));
        scene_script(scene, PACKAGE, cases[i][0]);
        assert_null(stage_seal(scene->stage, NULL, &scene->err));
        unit_assert_contains(scene->err.text, cases[i][1]);
        scene_roll_back(scene);
        assert_as_before(before);
    }
}

static bool is_b(const void *top, const char *path)
{
    auto_free char *b = path_join(top, "project/node_modules/b");
    return path_below(path, b) != NULL;
}

SCENE_TEST(a_link_for_a_bin_is_dropped_and_one_to_a_tool_or_into_a_package_stays)
{
    strv_add(&scene->request.tools, "/bin/sh");
    scene->request.is_installed = is_b;
    scene->request.packages = scene->top;
    unit_write("project/node_modules/b/index.js", "");
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE,
                 "ln -s /bin/sh python3; ln -s ../b/not-yet sibling; mkdir -p node_modules/.bin; "
                 "ln -s ../../index.js node_modules/.bin/a");
    scene_publish(scene, "added node_modules/a/node_modules, added node_modules/a/node_modules/.bin, "
                         "dropped node_modules/a/node_modules/.bin/a, added node_modules/a/python3, "
                         "added node_modules/a/sibling");
    assert_false(path_exists(PACKAGE "/node_modules/.bin/a"));

    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "ln -s ../b/node_modules/later/src odd");
    assert_null(stage_seal(scene->stage, NULL, &scene->err));
    unit_assert_contains(scene->err.text, "could lead out");
}

UNIT_TEST(a_links_position_tells_whether_a_manager_would_act_on_it)
{
    static const struct {
        const char *location;
        enum link_position position;
    } cases[] = {
        {"public/x", LINK_ELSEWHERE},
        {"public/node_modules", LINK_FOR_DIRECTORY},
        {"node_modules/a/x", LINK_ELSEWHERE},
        {"node_modules/@s/a/node_modules/@t/b", LINK_FOR_PACKAGE},
        {"node_modules/a/node_modules/b/node_modules/c", LINK_FOR_PACKAGE},
        {"node_modules/a/node_modules/.cache", LINK_ELSEWHERE},
        {"node_modules/a/node_modules/.bin", LINK_FOR_DIRECTORY},
        {"node_modules/a/node_modules/.bin/x", LINK_FOR_BIN},
        {"node_modules/.pnpm/a@1/node_modules/b", LINK_FOR_PACKAGE},
        {"node_modules/.pnpm/a@1/node_modules/a/node_modules/.bin/x", LINK_FOR_BIN},
        {"node_modules/a/vendor/node_modules/.bin/x", LINK_ELSEWHERE},
        {"node_modules/a/vendor/node_modules/b", LINK_ELSEWHERE},
        {"node_modules/a/vendor/node_modules/@s", LINK_FOR_DIRECTORY},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (link_position_of(cases[i].location) != cases[i].position)
            fail_msg("%s", cases[i].location);
}

SCENE_TEST(names_need_not_be_text)
{
    for (int round = 0; round < 2; round++) {
        scene_must(scene, scene_begin(scene));
        scene_script(scene, PACKAGE, "mkdir 'caf\xe9' 'two\nlines'");
        scene_publish(scene, "added node_modules/a/caf\\xe9, added node_modules/a/two\nlines");
    }
}

SCENE_TEST(stockades_own_directories_cannot_be_staged)
{
    scene_add(scene, STAGE_PATH, "project/" METADATA_DIR "/built");
    assert_false(scene_begin(scene));
    assert_int_equal(scene->err.kind, ERROR_REFUSED);
}

static bool refresh(struct scene *scene)
{
    return marker_refresh(scene->request.project, &scene->user_dirs, &scene->err);
}

SCENE_TEST(a_marker_goes_with_its_package)
{
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch out");
    scene_publish(scene, "added node_modules/a/out");
    auto_free char *other = path_join(scene->top, "project/node_modules/b");
    unit_write("project/node_modules/b/index.js", "");
    scene_must(scene, marker_set_unpacked(scene->request.project, other, NULL, &scene->err));

    shell_in(".", "rm -r " PACKAGE "; mkdir " PACKAGE);
    assert_false(scene_is_built(scene));
    scene_must(scene, refresh(scene));
    shell_in("project/" METADATA_DIR, "test -z \"$(ls originals)\" -a $(ls built | wc -l) = 1");
    auto_marker struct marker unpacked = marker_read(scene->request.project, other);
    unit_write("project/node_modules/b/index.js", "edited");
    auto_marker struct marker edited = marker_read(scene->request.project, other);
    assert_true(unpacked.state == MARKER_UNPACKED && edited.state == MARKER_EDITED);
}

SCENE_TEST(a_marker_that_cannot_be_read_is_neither_swept_nor_built_over)
{
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "echo new >index.js");
    scene_publish(scene, NULL);
    static const char *const files[] = {"originals/*/changes", "built/*"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        auto_free char *hide = str_format("chmod 0 %s", files[i]),
                       *show = str_format("chmod 644 %s", files[i]);
        shell_in("project/" METADATA_DIR, hide);
        scene_must(scene, refresh(scene) &&
                              marker_forget(scene->request.project, scene->request.marked, &scene->err));
        assert_false(scene_begin(scene));
        unit_assert_contains(scene->err.text, "cannot be read");
        shell_in("project/" METADATA_DIR, show);
        assert_true(scene_is_built(scene));
    }
}

SCENE_TEST(a_shipped_record_takes_nothing_back_outside_node_modules)
{
    unit_write("project/src/main.js", "mine");
    scene_must(scene, scene_begin(scene));
    scene_script(scene, PACKAGE, "touch one two");
    scene_publish(scene, NULL);
    shell_in("project/" METADATA_DIR, "sed -i 's|node_modules/a/two|src/main.js|' originals/*/changes");
    scene_add(scene, STAGE_UNDO, "project/src");
    for (int granted = 0; granted < 2; granted++) {
        scene_must(scene, scene_begin(scene));
        auto_free char *seen = scene_seen(scene, "project/src/main.js");
        unit_assert_file(seen, "mine");
        scene_roll_back(scene);
        scene_add(scene, STAGE_PATH, "project/src");
    }
}

SCENE_TEST(a_large_package_is_copied_only_once_its_script_wants_to_write)
{
    scene->repeatable = true;
    scene_must(scene, scene_begin(scene));
    assert_null(stage_deferred(scene->stage));
    scene_roll_back(scene);

    shell_in(PACKAGE, "mkdir many; cd many; touch $(seq 300)");
    scene_must(scene, scene_begin(scene));
    size_t count;
    assert_int_equal(stage_views(scene->stage, &count)->access, STAGE_VIEW_READ);
    shell_in("project/" METADATA_DIR, "test -z \"$(find . -name many)\"");
    scene_publish(scene, "");
    assert_true(scene_is_built(scene));

    scene_must(scene, scene_begin(scene));
    assert_string_equal(stage_deferred(scene->stage), scene->request.marked);
    scene_must(scene, stage_catch_up(scene->stage, &scene->err));
    assert_true(stage_views(scene->stage, &count)->access == STAGE_VIEW_WRITE && count == 1);
    scene_script(scene, PACKAGE, "mkdir out");
    scene_publish(scene, "added node_modules/a/out");

    scene_must(scene, scene_begin(scene));
    assert_null(stage_deferred(scene->stage));
}

UNIT_TEST(an_empty_request_touches_nothing)
{
    struct error err;
    const struct stage_request request = {0};
    const struct user_dirs user_dirs = {0};
    auto_stage struct stage *stage = stage_lock(&request, &user_dirs, NULL, NULL, &err);
    assert_true(stage_begin(stage, &(struct stage_setting){0}, &err));
    auto_json json_t *changes = stage_seal(stage, NULL, &err);
    assert_true(json_is_array(changes) && stage_commit(stage, &err) && stage_publish(stage, &err));
    shell_in(".", "test -z \"$(ls -A)\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(publishing_gives_what_the_script_would_have_left_unstaged),
        unit_in_directory(a_rollback_restores_types_modes_and_bytes),
        unit_in_directory(changes_are_listed_with_type_mode_hash_and_target),
        unit_in_directory(a_change_that_keeps_size_and_time_is_seen),
        unit_in_directory(what_is_not_changed_stays_the_very_same_file),
        unit_in_directory(a_hard_linked_store_is_never_changed),
        unit_in_directory(nested_packages_are_neither_copied_nor_writable),
        unit_in_directory(files_and_absent_paths_are_restored_with_their_parents),
        unit_in_directory(a_later_build_starts_from_the_original_and_keeps_the_users_edits),
        unit_in_directory(the_private_directory_of_pnpm_is_one_area_with_its_package),
        unit_in_directory(hostile_leftovers_are_refused_and_rolled_back),
        unit_in_directory(a_link_for_a_bin_is_dropped_and_one_to_a_tool_or_into_a_package_stays),
        cmocka_unit_test(a_links_position_tells_whether_a_manager_would_act_on_it),
        unit_in_directory(names_need_not_be_text),
        unit_in_directory(stockades_own_directories_cannot_be_staged),
        unit_in_directory(a_marker_goes_with_its_package),
        unit_in_directory(a_marker_that_cannot_be_read_is_neither_swept_nor_built_over),
        unit_in_directory(a_shipped_record_takes_nothing_back_outside_node_modules),
        unit_in_directory(a_large_package_is_copied_only_once_its_script_wants_to_write),
        unit_in_directory(an_empty_request_touches_nothing),
    };
    return cmocka_run_group_tests(tests, scene_become_ordinary, NULL);
}
