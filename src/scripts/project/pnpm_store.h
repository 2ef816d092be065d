/*
 * To choose its store, pnpm makes a directory among its global programs, which the project's profile keeps as
 * they are. It would then settle for another store than it uses outside the jail.
 */
#pragma once

#include "scripts/credentials/settings_files.h"
#include "scripts/profile/scene.h"

/* Names the usual store in pnpm's global settings, where any other setting wins. After the plan's
 * substitutes. */
void pnpm_store_name(struct profile_scene *scene, const struct settings_files *files);
