#include "base/places.h"

#include "base/path.h"
#include "base/str.h"

/* The XDG specification has a relative value ignored. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static char *own_directory(const char *variable, const char *home, const char *usual, struct error *err)
{
    const char *base = absolute_variable(variable);
    auto_free char *path = base ? path_join(base, "stockade") : str_format("%s/%s/stockade", home, usual);
    return path_resolve(path, err);
}

bool places_find(struct places *places, struct error *err)
{
    const char *home = absolute_variable("HOME"), *temporary = absolute_variable("TMPDIR");
    *places = (struct places){0};
    if (!home)
        return error_input(err, "HOME is not set to an absolute path");
    return (places->home = path_resolve(home, err)) &&
           (places->state = own_directory("XDG_STATE_HOME", home, ".local/state", err)) &&
           (places->cache = own_directory("XDG_CACHE_HOME", home, ".cache", err)) &&
           (places->config = own_directory("XDG_CONFIG_HOME", home, ".config", err)) &&
           (places->temporary = path_resolve(temporary ? temporary : "/tmp", err));
}

void places_free(struct places *places)
{
    free(places->home);
    free(places->state);
    free(places->cache);
    free(places->config);
    free(places->temporary);
    *places = (struct places){0};
}
