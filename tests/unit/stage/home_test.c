#include "os/disk_path.h"
#include "unit/stage/scene.h"

#define CACHE "home/.cache/tool"

/* The paths in the cache that have views of that kind, with spaces between. */
static char *views_in_cache(const struct scene *scene, enum stage_access access)
{
    auto_free char *cache = path_join(scene->top, CACHE);
    auto_strv struct strv paths = {0};
    size_t count;
    const struct stage_view *views = stage_views(scene->stage, &count);
    for (size_t i = 0; i < count; i++)
        if (views[i].access == access && path_below(views[i].path, cache))
            strv_add(&paths, path_below(views[i].path, cache));
    return strv_join(&paths, " ");
}

SCENE_TEST(files_and_downloads_are_kept_and_small_files_near_the_top_are_copied)
{
    shell_in(".", "mkdir -p " CACHE "; cd " CACHE "; mkdir -p 1.0/bin 3.0 browser/linux-1/app .links plain; "
                  "seq 2000 >1.0/big; touch 1.0/state 1.0/bin/x status index browser/.metadata "
                  "browser/part.zip .links/a plain/program; "
                  "chmod +x plain/program; ln -s 1.0 latest");
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
    scene_add(scene, STAGE_HOME_WRITE, CACHE "/index");
    scene_must(scene, scene_begin(scene));
    auto_free char *kept = views_in_cache(scene, STAGE_VIEW_KEEP),
                   *copied = views_in_cache(scene, STAGE_VIEW_PRIVATE);
    assert_string_equal(
        kept, ".links/a 1.0 browser/.metadata browser/linux-1 browser/part.zip latest plain status");
    assert_string_equal(copied, ".links/a 1.0/state browser/.metadata browser/part.zip latest status");
    shell_in(CACHE, "echo new >index; mkdir browser/linux-2; touch 3.0/f; chmod 700 browser");
    scene_publish(
        scene,
        "added ~/.cache/tool/3.0/f, dropped ~/.cache/tool/browser, added ~/.cache/tool/browser/linux-2, "
        "changed ~/.cache/tool/index");
    shell_in(CACHE, "test $(stat -c %a browser) = 755");
}

SCENE_TEST(a_cache_with_too_much_to_protect_is_refused)
{
    shell_in(".", "mkdir -p " CACHE "; cd " CACHE "; seq 5001 | xargs touch");
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
    assert_false(scene_begin(scene));
    unit_assert_contains(scene->err.text, "Empty it, or grant a directory in it instead");
}

SCENE_TEST(a_cache_that_the_call_made_goes_with_a_rollback)
{
    unit_write("home/.profile", "");
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
    auto_free char *before = snapshot();
    scene_must(scene, scene_begin(scene));
    unit_write(CACHE "/f", "new");
    scene_roll_back(scene);
    assert_as_before(before);
}

SCENE_TEST(a_file_that_is_granted_by_name_is_replaced)
{
    unit_write("home/.toolrc", "old");
    scene_add(scene, STAGE_HOME_WRITE, "home/.toolrc");
    scene_must(scene, scene_begin(scene));
    shell_in("home", "printf + >>.toolrc");
    scene_publish(scene, "changed ~/.toolrc");
    unit_assert_file("home/.toolrc", "old+");
}

SCENE_TEST(no_link_may_lead_out_of_a_cache)
{
    scene_add(scene, STAGE_HOME_WRITE, CACHE);
    scene_must(scene, scene_begin(scene));
    shell_in(".", "mkdir -p " CACHE "; ln -s ../../.ssh " CACHE "/keys");
    assert_null(stage_seal(scene->stage, NULL, &scene->err));
    unit_assert_contains(scene->err.text, "leads out of the cache");
    scene_roll_back(scene);
    assert_false(path_exists(CACHE));
}

SCENE_TEST(a_readable_path_is_mirrored_in_a_private_home)
{
    unit_write("home/.cache/other/f", "other");
    unit_write("home/.toolrc", "rc");
    scene_add(scene, STAGE_HOME_READ, "home/.cache/other/f");
    scene_add(scene, STAGE_HOME_READ, "home/.cache");
    scene_add(scene, STAGE_HOME_READ, "home/.toolrc");
    scene_add(scene, STAGE_HOME_READ, "home/.absent");
    scene_must(scene, scene_begin(scene));
    unit_assert_file("private/.cache/other/f", "other");
    unit_assert_file("private/.toolrc", "rc");
    scene_publish(scene, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(files_and_downloads_are_kept_and_small_files_near_the_top_are_copied),
        unit_in_directory(a_cache_with_too_much_to_protect_is_refused),
        unit_in_directory(a_cache_that_the_call_made_goes_with_a_rollback),
        unit_in_directory(a_file_that_is_granted_by_name_is_replaced),
        unit_in_directory(no_link_may_lead_out_of_a_cache),
        unit_in_directory(a_readable_path_is_mirrored_in_a_private_home),
    };
    return cmocka_run_group_tests(tests, scene_become_ordinary, NULL);
}
