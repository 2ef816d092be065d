/* A generated plan with hostile names, compiled for both back ends. For a unit test in a directory. */
#pragma once

#include "jail/linux/rules.h"
#include "seatbelt/model.h"

/* A file system that folds case takes these for "s" and "ss". */
#define LONG_S "\u017f"
#define SHARP_S "\u00df"

enum {
    NAMES_A_PLAN = 4
};

struct scene {
    uint64_t random;
    const char *names[NAMES_A_PLAN];
    size_t removable_lengths;
    char *root; /* the directory that holds all its paths */
    char *link; /* the one symbolic link there, or NULL */
    struct jail_plan plan;
    struct rules rules;
    struct model *model;
};

#define auto_scene AUTO(scene_free)

void scene_make(struct scene *scene, unsigned seed);
void scene_free(struct scene *scene);
/* A random number. */
size_t scene_below(struct scene *scene, size_t bound);
/* At, above or below a rule's path, or beside it. The caller frees. */
char *scene_make_path(struct scene *scene);
void scene_change_case(char *text);
