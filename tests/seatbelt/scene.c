#include "seatbelt/scene.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/macos/profile.h"
#include "jail/plan_check.h"
#include "os/dir.h"
#include "support/unit.h"

#include <ctype.h>
#include <string.h>

#define KEPT "kept.json"
#define UNLESS "node_modules"
#define TIMES_4(text) text text text text

/* No two are alike in another case. Neighbours tend to share a start. */
static const char *const names[] = {
    "a",
    "ab",
    "a.b",
    "a*",
    "*",
    "a b",
    "a\"b",
    "\")(allow default)(\"",
    "a\\",
    "\\\"",
    ";(",
    "a\nb",
    "\n",
    "\x01\x7f\t",
    ".*",
    "[a-z]+",
    "^(a|b)$",
    "a{2}?",
    "\xff\xfe",
    "\xc3",
    "caf\u00e9",
    ".ssh",
    ".ssh2",
    ".\u00dfh",
    ".\u017fsh",
    "Mixed",
    TIMES_4(TIMES_4("long--")),
    TIMES_4(TIMES_4("long--")) "2",
    KEPT,
    "kept.jsonx",
    "kept-json",
    UNLESS,
    "node_modules2",
};

size_t scene_below(struct scene *scene, size_t bound)
{
    scene->random = scene->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(scene->random >> 33) % bound;
}

static char *make_path(struct scene *scene, const char *dir, size_t depth)
{
    auto_buffer struct buffer path = {0};
    buffer_adds(&path, dir);
    while (depth--)
        buffer_addf(&path, "/%s", scene->names[scene_below(scene, NAMES_A_PLAN)]);
    return buffer_take(&path);
}

char *scene_make_path(struct scene *scene)
{
    const size_t index = scene_below(scene, scene->plan.rule_count + 1);
    auto_free char *near =
        str_copy(index < scene->plan.rule_count ? scene->plan.rules[index].path : scene->root);
    if (str_ends(near, "*") && !str_ends(near, "/*") && scene_below(scene, 2))
        near[strlen(near) - 1] = 'z';
    while (!str_equal(near, scene->root) &&
           (strlen(near + strlen(scene->root)) > 250 || !scene_below(scene, 4)))
        *strrchr(near, '/') = '\0';
    /* As the disk spells it. */
    for (char *name = near + strlen(scene->root); (name = strchr(name, '/'));) {
        const size_t length = strcspn(++name, "/");
        for (size_t i = 0; i < length; i++)
            name[i] = (char)tolower((unsigned char)name[i]);
        if (*name == 'm')
            *name = 'M';
    }
    return make_path(scene, near, scene_below(scene, 3) ?: str_equal(near, scene->root));
}

void scene_change_case(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++)
        *at = (unsigned char)(islower(*at) ? toupper(*at) : tolower(*at));
}

static void add_rule(struct scene *scene)
{
    static const enum jail_access accesses[] = {JAIL_HIDE,  JAIL_HIDE,  JAIL_KEEP,  JAIL_KEEP,  JAIL_READ,
                                                JAIL_WRITE, JAIL_WRITE, JAIL_WRITE, JAIL_FORBID};
    const enum jail_access access = accesses[scene_below(scene, COUNT_OF(accesses))];
    auto_free char *path = scene_make_path(scene);
    struct error err;
    if (!scene_below(scene, access == JAIL_WRITE ? 2 : 6))
        dir_make_all(path, 0777, &err);
    char *name = strrchr(path, '/') + 1;
    if (access <= JAIL_KEEP && !scene_below(scene, 4)) {
        name += scene_below(scene, strlen(name));
        name[0] = '*';
        name[1] = '\0';
    }
    if (access != JAIL_READ && access != JAIL_WRITE && !scene_below(scene, 5))
        scene_change_case(strrchr(path, '/'));
    jail_plan_add(&scene->plan, access, path);
    /* By its length, so that the same path in another case is removable too. */
    if (access <= JAIL_KEEP && (strlen(path) - strlen(scene->root)) % 3 == scene->removable_lengths)
        strv_add(&scene->plan.removable, path);
}

static void make_plan(struct scene *scene)
{
    scene->removable_lengths = scene_below(scene, 3);
    const size_t first = scene_below(scene, COUNT_OF(names));
    for (size_t i = 0; i < NAMES_A_PLAN; i++)
        scene->names[i] = names[(i < 3 ? first + i : scene_below(scene, COUNT_OF(names))) % COUNT_OF(names)];
    if (!scene_below(scene, 4)) {
        auto_free char *target = str_format("%s/%s/%s", scene->root, scene->names[1], scene->names[2]);
        scene->link = path_join(scene->root, scene->names[0]);
        assert_int_equal(symlink(target, scene->link), 0);
    }
    if (scene_below(scene, 3))
        jail_plan_add(&scene->plan, scene_below(scene, 4) ? JAIL_WRITE : JAIL_READ, scene->root);
    if (!scene_below(scene, 3)) {
        scene->plan.kept = (struct jail_kept_name){make_path(scene, scene->root, scene_below(scene, 2)),
                                                   str_copy(KEPT), str_copy(UNLESS)};
        scene->names[2] = KEPT;
        scene->names[3] = scene_below(scene, 3) ? UNLESS : UNLESS "2";
    }
    for (size_t count = 1 + scene_below(scene, 8); count--;)
        add_rule(scene);
}

void scene_make(struct scene *scene, unsigned seed)
{
    auto_free char *here = getcwd(NULL, 0);
    *scene = (struct scene){.random = seed * 0x9e3779b97f4a7c15U, .root = str_format("%s/%u", here, seed)};
    assert_int_equal(mkdir(scene->root, 0777), 0);
    make_plan(scene);
    struct error err;
    auto_jail_result struct jail_result memory = {0};
    auto_seatbelt_profile struct seatbelt_profile profile = {0};
    const struct profile_setting setting = {.id = 1, .scratch = "/scratch"};
    if (!jail_plan_resolve(&scene->plan, &memory.resolved, &err) ||
        !profile_for_command(&scene->plan, &setting, &profile, &err) ||
        !(scene->model = model_parse(&profile, &err)))
        fail_msg("plan %u: %s", seed, err.text);
    rules_compile(&scene->rules, &scene->plan);
}

void scene_free(struct scene *scene)
{
    struct error err;
    dir_remove(AT_FDCWD, scene->root, &err);
    rules_free(&scene->rules);
    jail_plan_free(&scene->plan);
    model_free(&scene->model);
    free(scene->root);
    free(scene->link);
}
