/* Settings that may hold a credential. The profile hides them, and shows copies that hold none. */
#pragma once

#include "scripts/credentials/settings_files.h"
#include "scripts/profile/scene.h"

/*
 * Finds git's and the managers' settings, and hides those with a credential. The plan has the secrets hidden
 * by now, and not yet the places where settings usually are.
 */
bool profile_settings_find(struct profile_scene *scene, const struct strv *withheld,
                           struct settings_files *files, struct error *err);
/* Once the plan is whole: shows a copy of each one that it hides. `filtered` gets those that lose something.
 */
void profile_settings_show(struct profile_scene *scene, struct settings_files *files, struct strv *filtered);
