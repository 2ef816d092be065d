/*
 * What a write to a granted path needs beside that path, and a profile cannot safely permit. A command that
 * could make the directories above it could rename a full one into place.
 */
#pragma once

#include "jail/plan.h"

/* {0} is empty. */
struct scaffold {
    struct strv dirs;  /* outer ones first */
    struct strv locks; /* FILE.lock, by way of which git replaces a file of its own */
};

/*
 * Makes the absent directories above each writable path of a resolved plan, and grants the locks. Of those
 * above any other rule's path, it makes the ones that are granted by name, and ~/.cache and its kind.
 */
void scaffold_put_up(struct scaffold *scaffold, struct jail_plan *plan);
/* Once the jail is dead: removes the locks, and the directories that are still empty. It frees the scaffold.
 */
void scaffold_take_down(struct scaffold *scaffold);
