/* Where the user's home and Stockade's own directories are. */
#pragma once

#include "base/auto.h"
#include "base/error.h"

/* Absolute, with links resolved. None is created here, and none need exist. */
struct places {
    char *home;
    char *state;     /* $XDG_STATE_HOME/stockade */
    char *cache;     /* $XDG_CACHE_HOME/stockade */
    char *config;    /* $XDG_CONFIG_HOME/stockade */
    char *temporary; /* $TMPDIR */
};

#define auto_places AUTO(places_free)

bool places_find(struct places *places, struct error *err);
void places_free(struct places *places);
