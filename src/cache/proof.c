#include "cache/proof.h"

#include "base/path.h"
#include "base/str.h"
#include "cache/compiled.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

enum {
    MOST_ROOTS = 16,
    EPOCH_DIGITS = 7, /* of ten: they last a quarter of an hour */
};

/* What make keeps for itself lists files in no fixed order. */
static struct hash digest_of(const struct cache_result *result)
{
    auto_buffer struct buffer text = {0};
    for (const struct cache_change *change = result->changes; change < result->changes + result->count;
         change++)
        buffer_addf(&text, "%s%c%d %o %s %s%c", change->path, '\0', change->type, change->mode,
                    change->by_toolchain && compiled_is_byproduct(change->path) ? "" : change->hash.hex,
                    change->target ?: "", '\0');
    return hash_bytes(buffer_text(&text), text.length);
}

bool proof_from_runs(struct cache_proof *proof, const struct cache_proof *earlier,
                     const struct cache_result *result, const char *root, struct error *err)
{
    proof->digest = digest_of(result);
    if (earlier && (earlier->kind == PROOF_VARIES || !str_equal(earlier->digest.hex, proof->digest.hex))) {
        proof->kind = PROOF_VARIES;
        return error_set(err, "its result differs from run to run");
    }
    proof->kind = earlier ? PROOF_REPEATED : PROOF_ONE_RUN;
    strv_add(&proof->roots, root);
    for (size_t i = 0; earlier && i < earlier->roots.count && proof->roots.count < MOST_ROOTS; i++)
        strv_add_once(&proof->roots, earlier->roots.items[i]);
    proof->placed |= earlier && earlier->placed;
    return earlier || error_set(err, "one run does not show that its result is the same anywhere");
}

/* A trait of a root: a component, from the start or (if negative) from the end; or with 0, how many it has.
 */
static char *trait_of(const char *root, int which)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, root, '/');
    const size_t number = (size_t)abs(which);
    if (!which)
        return str_format("%zu", parts.count);
    return str_copy(number > parts.count ? "" : parts.items[which > 0 ? number - 1 : parts.count - number]);
}

/* A trait in which all the runs agreed may have shaped the result. */
static bool is_tested(const struct strv *roots, const char *root, int which)
{
    auto_free char *first = trait_of(roots->items[0], which), *wanted = trait_of(root, which);
    bool tested = str_equal(first, wanted);
    strv_foreach (other, roots) {
        auto_free char *trait = trait_of(other, which);
        tested |= !str_equal(first, trait);
    }
    return tested;
}

bool proof_covers(const struct cache_proof *proof, const char *root)
{
    if (proof->kind != PROOF_REPEATED)
        return proof->kind == PROOF_COMPILED;
    if (strv_has(&proof->roots, root))
        return true;
    int depth = 0;
    for (const char *at = proof->roots.count ? proof->roots.items[0] : ""; (at = strchr(at, '/')); at++)
        depth++;
    bool covered = proof->roots.count > 1 && is_tested(&proof->roots, root, -1);
    for (int which = -depth; covered && proof->placed && which <= depth; which++)
        covered = is_tested(&proof->roots, root, which);
    return covered;
}

static bool has_word(const char *bytes, size_t length, const char *word)
{
    const char *end = bytes + length;
    const size_t size = strlen(word);
    for (const char *at = bytes; (size_t)(end - at) >= size; at++)
        if ((at == bytes || !isalnum((unsigned char)at[-1])) && strncasecmp(at, word, size) == 0 &&
            (at + size == end || !isalnum((unsigned char)at[size])))
            return true;
    return false;
}

bool proof_mentions_place(const char *bytes, size_t length, const char *root)
{
    auto_free char *parent = path_parent(root);
    auto_strv struct strv names = {0};
    strv_split(&names, parent, '/');
    strv_foreach (name, &names)
        if (has_word(bytes, length, name))
            return true;
    return memmem(bytes, length, "../", strlen("../")) != NULL;
}

bool proof_mentions_time(const char *bytes, size_t length, time_t moment)
{
    struct tm zones[2];
    localtime_r(&moment, &zones[0]);
    gmtime_r(&moment, &zones[1]);
    auto_strv struct strv texts = {0};
    for (const struct tm *zone = zones; zone < zones + COUNT_OF(zones); zone++) {
        const int year = zone->tm_year + 1900, month = zone->tm_mon + 1, day = zone->tm_mday;
        auto_free char *word = str_format("%d", year);
        if (has_word(bytes, length, word))
            return true;
        strv_addf(&texts, "%d%02d%02d", year, month, day);
        strv_addf(&texts, "%02d:%02d:", zone->tm_hour, zone->tm_min);
    }
    auto_free char *epoch = str_format("%jd", (intmax_t)moment);
    strv_addf(&texts, "%.*s", EPOCH_DIGITS, epoch);
    strv_sort_unique(&texts);
    strv_foreach (text, &texts)
        if (memmem(bytes, length, text, strlen(text)))
            return true;
    return false;
}
