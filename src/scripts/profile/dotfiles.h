/* The home's start-up files, which export tokens, and which source files that no table can list. */
#pragma once

#include "scripts/profile/scene.h"

/* Keeps what they source from being written. Shows each dotfile that has a credential without that line. */
void dotfiles_add(struct profile_scene *scene);
