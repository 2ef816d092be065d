/* The profile's rules for the project, the directories above it, and the user's other projects. */
#pragma once

#include "scripts/profile/scene.h"

/* Sets the scene's `top`, `git`, `inner` and `others`. */
bool project_files_find(struct profile_scene *scene, struct error *err);
/* All but the files of settings, which project_files_hide_settings hides once those have their copies. */
void project_files_add(struct profile_scene *scene);
void project_files_hide_settings(struct profile_scene *scene);
