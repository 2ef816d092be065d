/* The package managers' settings, less their credentials. */
#pragma once

#include "scripts/credentials/filtered.h"

/* key=value: an npmrc, and pnpm's rc and auth.ini. */
settings_filter rc_filter_ini;
/* key "value": a .yarnrc. */
settings_filter rc_filter_words;
/* A bunfig.toml. */
settings_filter rc_filter_toml;
