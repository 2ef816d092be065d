/* The user's settings.json. docs/run.md describes it. */
#pragma once

#include "base/json.h"
#include "os/cgroup.h"
#include "os/user_dirs.h"

#include <stdint.h>

struct settings {
    uint64_t workers;
    struct share pool; /* for all the user's calls together */
    struct share call; /* for a call that names none of its own */
    uint64_t approval_seconds;
    uint64_t cache_bytes;
    char *cgroup; /* a delegated cgroup's directory, or NULL to look for one */
};

#define auto_settings AUTO(settings_free)

/* With no file, the defaults. */
bool settings_load(const struct user_dirs *user_dirs, struct settings *settings, struct error *err);
/* `name` stands for the file in messages. */
bool settings_from_json(const char *name, json_t *json, struct settings *settings, struct error *err);
void settings_free(struct settings *settings);
/* "1048576", "512M", "1 GiB", "2GB": the units all count in powers of 1024. At least 1 MiB. */
bool settings_parse_size(const char *text, uint64_t *bytes);
