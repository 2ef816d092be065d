#include "os/disk_path.h"
#include "unit/stage/scene.h"

#define CACHE "home/.cache/tool"

static void fill_cache(struct scene *scene)
{
    shell_in(".", "mkdir -p " CACHE "/1.0/bin; cd " CACHE
                  "; seq 2000 >1.0/big; echo 1 >1.0/bin/x; printf 1 >status");
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
}

SCENE_TEST(new_files_reach_the_real_home_only_when_published)
{
    unit_write("home/.profile", "");
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
    auto_free char *before = snapshot();
    for (int publish = 0; publish < 2; publish++) {
        scene_must(scene, scene_begin(scene));
        shell_in("private", "mkdir .cache/tool; printf new >.cache/tool/f; touch .cache/other .bashrc");
        auto_json json_t *changes = publish ? NULL : stage_seal(scene->stage, NULL, &scene->err);
        assert_false(path_exists("home/.cache"));
        if (publish)
            break;
        assert_int_equal(json_array_size(changes), 2);
        scene_roll_back(scene);
        assert_as_before(before);
    }
    scene_publish(scene, "added ~/.cache/tool, added ~/.cache/tool/f");
    unit_assert_file(CACHE "/f", "new");
    assert_false(path_exists("home/.cache/other") || path_exists("home/.bashrc"));
    assert_no_stage_is_left();
}

SCENE_TEST(a_cache_is_mirrored_by_links_and_gains_files_beside_its_own)
{
    fill_cache(scene);
    scene_must(scene, scene_begin(scene));
    shell_in("private/.cache/tool", "test -L 1.0/big -a -L 1.0/bin/x -a ! -L 1.0; grep -q 2000 1.0/big; "
                                    "mkdir 2.0; touch 2.0/z; chmod 555 2.0; ln -s $PWD/2.0 latest");
    scene_publish(scene, "added ~/.cache/tool/2.0, added ~/.cache/tool/2.0/z, "
                         "added ~/.cache/tool/latest");
    shell_in(".", "chmod -R u+w private; rm -r private; cd " CACHE "; test -f latest/z -a ! -L 1.0/big");
}

SCENE_TEST(what_a_cache_holds_is_never_replaced_or_removed)
{
    fill_cache(scene);
    auto_free char *before = snapshot();
    scene_must(scene, scene_begin(scene));
    shell_in("private/.cache/tool",
             "printf 2 >status; rm -r 1.0/big 1.0/bin; mkdir 1.0/big; touch 1.0/big/f");
    scene_publish(scene, "dropped ~/.cache/tool/1.0/big, dropped ~/.cache/tool/status");
    assert_as_before(before);
}

SCENE_TEST(nothing_is_added_inside_a_download_that_is_there)
{
    fill_cache(scene);
    shell_in(CACHE,
             "mkdir -p 3.0 browser/linux-1/app .links plain; touch browser/.metadata .links/a plain/program");
    scene_must(scene, scene_begin(scene));
    shell_in("private/.cache/tool",
             "mkdir 1.0/d browser/linux-2; touch 1.0/d/f 1.0/bin/y 3.0/f browser/linux-1/f "
             "browser/linux-1/app/f browser/linux-2/f .links/b plain/library");
    scene_publish(
        scene, "added ~/.cache/tool/.links/b, dropped ~/.cache/tool/1.0/bin/y, dropped ~/.cache/tool/1.0/d, "
               "added ~/.cache/tool/3.0/f, dropped ~/.cache/tool/browser/linux-1/app/f, "
               "dropped ~/.cache/tool/browser/linux-1/f, added ~/.cache/tool/browser/linux-2, "
               "added ~/.cache/tool/browser/linux-2/f, dropped ~/.cache/tool/plain/library");
    shell_in(CACHE, "test ! -e 1.0/d -a ! -e 1.0/bin/y -a ! -e plain/library -a -f browser/linux-2/f");
}

SCENE_TEST(a_file_that_is_granted_by_name_is_replaced)
{
    unit_write("home/.toolrc", "old");
    scene_add(scene, STAGE_HOME_WRITE, "home/.toolrc");
    scene_must(scene, scene_begin(scene));
    shell_in("private", "printf + >>.toolrc");
    unit_assert_file("home/.toolrc", "old");
    scene_publish(scene, "changed ~/.toolrc");
    unit_assert_file("home/.toolrc", "old+");
}

SCENE_TEST(no_link_may_lead_out_of_a_cache_or_stand_for_its_parent)
{
    fill_cache(scene);
    unit_write("elsewhere/tool/secret", "secret");
    scene_must(scene, scene_begin(scene));
    shell_in("private", "ln -s ../../.ssh .cache/tool/keys");
    assert_null(stage_seal(scene->stage, NULL, &scene->err));
    unit_assert_contains(scene->err.text, "leads out of the cache");
    scene_roll_back(scene);

    scene_must(scene, scene_begin(scene));
    shell_in("private", "rm -r .cache; ln -s ../elsewhere .cache");
    scene_publish(scene, "");
    assert_false(path_exists(CACHE "/secret"));
}

SCENE_TEST(a_cache_may_be_a_link_and_leaves_out_stockades_own)
{
    unit_write("disk/cache/tool/.index", "");
    shell_in(".", "mkdir home; ln -s ../disk/cache home/.cache");
    free(scene->user_dirs.cache);
    scene->user_dirs.cache = path_join(scene->top, "disk/cache/stockade");
    scene_add(scene, STAGE_HOME_WRITE, "home/.cache");
    scene_must(scene, scene_begin(scene));
    shell_in("private/.cache", "mkdir stockade; touch stockade/forged tool/g");
    scene_publish(scene, NULL);
    assert_true(path_exists("disk/cache/tool/g"));
    assert_false(path_exists("disk/cache/stockade"));
}

SCENE_TEST(a_readable_path_shows_around_a_writable_one)
{
    fill_cache(scene);
    unit_write("home/.cache/other/f", "other");
    unit_write("home/.toolrc", "rc");
    scene_add(scene, STAGE_HOME_READ, "home/.cache");
    scene_add(scene, STAGE_HOME_READ, "home/.cache/other/f");
    scene_add(scene, STAGE_HOME_READ, "home/.toolrc");
    scene_add(scene, STAGE_HOME_READ, "home/.absent");
    scene_must(scene, scene_begin(scene));
    unit_assert_file("private/.cache/other/f", "other");
    unit_assert_file("private/.toolrc", "rc");
    shell_in("private", "touch .cache/tool/new .cache/stray");
    scene_publish(scene, "added ~/.cache/tool/new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(new_files_reach_the_real_home_only_when_published),
        unit_in_directory(a_cache_is_mirrored_by_links_and_gains_files_beside_its_own),
        unit_in_directory(what_a_cache_holds_is_never_replaced_or_removed),
        unit_in_directory(nothing_is_added_inside_a_download_that_is_there),
        unit_in_directory(a_file_that_is_granted_by_name_is_replaced),
        unit_in_directory(no_link_may_lead_out_of_a_cache_or_stand_for_its_parent),
        unit_in_directory(a_cache_may_be_a_link_and_leaves_out_stockades_own),
        unit_in_directory(a_readable_path_shows_around_a_writable_one),
    };
    return cmocka_run_group_tests(tests, scene_become_ordinary, NULL);
}
