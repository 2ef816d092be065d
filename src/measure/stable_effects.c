#include "measure/stable_effects.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <fnmatch.h>

enum {
    MOST_MARKER_BYTES = 64 << 10
};

static const char *const logs[] = {"*.log",          "*.log.*", "*[-_./]log",
                                   "*[-_./]log.txt", "*/log/*", "*[/_.]logs/*"};

static bool matches(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; path && i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

bool is_log_path(const char *path)
{
    return matches(path, logs, COUNT_OF(logs));
}

json_t *stable_effects_begin(const struct testbed *testbed, const struct strv *ignored, const json_t *effects)
{
    json_t *stable = json_deep_copy(effects), *effect;
    const char *path;
    void *next;
    json_object_foreach_safe (stable, next, path, effect) {
        const char *live = path_below(path, testbed->live);
        auto_free char *named = live ? str_format("$%s", live) : str_copy(path);
        if (matches(named, (const char *const *)ignored->items, ignored->count))
            json_object_del(stable, path);
    }
    return stable;
}

static bool agree(const json_t *ours, const json_t *theirs, const char *key)
{
    const json_t *wanted = json_object_get(ours, key);
    return !wanted || json_equal(wanted, json_object_get(theirs, key));
}

static bool same_kind(const json_t *ours, const json_t *theirs)
{
    return theirs && agree(ours, theirs, "change") && agree(ours, theirs, "mode");
}

/* A log is nobody's need. Nor is a stamp in the home, which the private HOME takes without a grant. */
static bool is_noise(const struct testbed *testbed, const char *path, const json_t *effect)
{
    const bool is_marker = path_below(path, testbed->user_dirs.home) &&
                           json_integer_value(json_object_get(effect, "size")) <= MOST_MARKER_BYTES &&
                           !(json_integer_value(json_object_get(effect, "mode")) & S_IXUSR);
    return is_marker || is_log_path(str_after(path, testbed->live) ?: path);
}

static void keep_common_words(json_t *words, const json_t *others)
{
    const char *word;
    json_t *value;
    void *next;
    json_object_foreach_safe (words, next, word, value)
        if (!json_object_get(others, word))
            json_object_del(words, word);
}

void stable_effects_refine(json_t *stable, const struct testbed *testbed, const json_t *effects)
{
    const char *path;
    json_t *effect;
    void *next;
    json_object_foreach_safe (stable, next, path, effect) {
        const json_t *other = json_object_get(effects, path);
        const bool varies = !agree(effect, other, "hash");
        if (!same_kind(effect, other) || (varies && is_noise(testbed, path, effect))) {
            json_object_del(stable, path);
            continue;
        }
        if (varies)
            json_object_del(effect, "hash");
        keep_common_words(json_object_get(effect, "words"), json_object_get(other, "words"));
    }
}

static bool same_content(const json_t *effect, const json_t *other)
{
    if (json_object_get(effect, "hash"))
        return agree(effect, other, "hash");
    const char *word;
    json_t *value;
    json_object_foreach (json_object_get(effect, "words"), word, value)
        if (!json_object_get(json_object_get(other, "words"), word))
            return false;
    return true;
}

/* A directory that the control left empty may have gained a file. */
static bool has_below(json_t *effects, const char *dir)
{
    const char *path;
    json_t *effect;
    json_object_foreach (effects, path, effect)
        if (str_starts(path, dir))
            return true;
    return false;
}

enum shortfall stable_effects_compare(json_t *stable, json_t *effects, const char **path)
{
    enum shortfall shortfall = SHORTFALL_NONE;
    const char *each;
    json_t *effect;
    json_object_foreach (stable, each, effect) {
        const json_t *other = json_object_get(effects, each);
        if (!other && str_ends(each, "/") && str_equal(json_text(effect, "change"), "added") &&
            has_below(effects, each))
            continue;
        if (!same_kind(effect, other)) {
            *path = each;
            return SHORTFALL_MISSING;
        }
        if (!shortfall && !same_content(effect, other)) {
            *path = each;
            shortfall = SHORTFALL_CONTENT;
        }
    }
    return shortfall;
}
