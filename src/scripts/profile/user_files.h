/* The profile's rules for all but projects: the system, the homes, temporary files, and the user's programs.
 */
#pragma once

#include "scripts/profile/scene.h"

/* All but the files of settings and a CI runner's directories. It sets the scene's `homes`. */
void user_files_add(struct profile_scene *scene);
/* Those two, once the settings have their copies; and what is open inside all that has been closed. */
void user_files_finish(struct profile_scene *scene);
