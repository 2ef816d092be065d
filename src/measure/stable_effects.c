#include "measure/stable_effects.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"

enum {
    MOST_MARKER_BYTES = 64 << 10
};

static const char *const logs[] = {"*.log",          "*.log.*", "*[-_./]log",
                                   "*[-_./]log.txt", "*/log/*", "*[/_.]logs/*"};

static bool matches(const char *path, const char *const *patterns, size_t count)
{
    return path && str_matches_any(path, patterns, count);
}

bool is_log_path(const char *path)
{
    return matches(path, logs, COUNT_OF(logs));
}

void stable_effects_begin(struct stable_effects *stable, const struct testbed *testbed,
                          const struct strv *ignored, const struct effects *effects)
{
    for (size_t i = 0; i < effects->count; i++) {
        const struct effect *effect = &effects->items[i];
        const char *live = path_below(effect->path, testbed->live);
        auto_free char *named = live ? str_format("$%s", live) : str_copy(effect->path);
        if (matches(named, (const char *const *)ignored->items, ignored->count))
            continue;
        struct effect *copy = MEM_APPEND(stable->items, stable->count);
        *copy = *effect;
        copy->file.words = (struct strv){0};
        strv_add_all(&copy->file.words, &effect->file.words);
    }
}

static bool same_kind(const struct effect *effect, const struct effect *other)
{
    return other && effect->kind == other->kind && effect->file.mode == other->file.mode;
}

static bool hash_differs(const struct file_summary *stable, const struct file_summary *other)
{
    return *stable->hash.hex && !str_equal(stable->hash.hex, other->hash.hex);
}

/* No package needs its log, nor a small marker file in the home, which the private HOME accepts with no
 * grant. */
static bool is_noise(const struct testbed *testbed, const struct effect *effect)
{
    const bool is_marker = path_below(effect->path, testbed->user_dirs.home) &&
                           effect->file.size <= MOST_MARKER_BYTES && !(effect->file.mode & S_IXUSR);
    return is_marker || is_log_path(str_after(effect->path, testbed->live) ?: effect->path);
}

void stable_effects_refine(struct stable_effects *stable, const struct testbed *testbed,
                           const struct effects *effects)
{
    size_t kept = 0;
    for (size_t i = 0; i < stable->count; i++) {
        struct effect effect = stable->items[i];
        auto_strv struct strv words = effect.file.words;
        const struct effect *other = effects_find(effects, effect.path);
        if (!same_kind(&effect, other))
            continue;
        if (hash_differs(&effect.file, &other->file)) {
            if (is_noise(testbed, &effect))
                continue;
            effect.file.hash = (struct hash){""};
        }
        effect.file.words = (struct strv){0};
        strv_foreach (word, &words)
            if (strv_has_sorted(&other->file.words, word))
                strv_add(&effect.file.words, word);
        stable->items[kept++] = effect;
    }
    stable->count = kept;
}

void stable_effects_free(struct stable_effects *stable)
{
    for (size_t i = 0; i < stable->count; i++)
        strv_free(&stable->items[i].file.words);
    free(stable->items);
    *stable = (struct stable_effects){0};
}

static bool same_content(const struct file_summary *stable, const struct file_summary *other)
{
    if (*stable->hash.hex)
        return !hash_differs(stable, other);
    strv_foreach (word, &stable->words)
        if (!strv_has_sorted(&other->words, word))
            return false;
    return true;
}

/* Whether the control left this new directory empty, and the cell put something in it. */
static bool is_filled_directory(const struct effect *effect, const struct effects *effects)
{
    if (effect->kind != EFFECT_ADDED || !str_ends(effect->path, "/"))
        return false;
    strv_foreach (path, &effects->paths.list)
        if (str_starts(path, effect->path))
            return true;
    return false;
}

enum shortfall stable_effects_compare(const struct stable_effects *stable, const struct effects *effects,
                                      const char **path)
{
    enum shortfall shortfall = SHORTFALL_NONE;
    for (size_t i = 0; i < stable->count; i++) {
        const struct effect *effect = &stable->items[i], *other = effects_find(effects, effect->path);
        if (!other && is_filled_directory(effect, effects))
            continue;
        if (!same_kind(effect, other)) {
            *path = effect->path;
            return SHORTFALL_MISSING;
        }
        if (!shortfall && !same_content(&effect->file, &other->file)) {
            *path = effect->path;
            shortfall = SHORTFALL_CONTENT;
        }
    }
    return shortfall;
}
