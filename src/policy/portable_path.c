#include "policy/portable_path.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/str.h"
#include "os/system_paths.h"
#include "policy/expected.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define HEX DIGITS "abcdefABCDEF"
#define WORD DIGITS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    TEMPLATE_LENGTH = 6, /* of mkstemp's XXXXXX */
    LEAST_HASH_LENGTH = 8,
    LEAST_TURNS = 3, /* between letters and digits, in a word that nobody chose */
};

/* The length of the UUID that starts the text, or 0. */
static size_t uuid_length(const char *text)
{
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char)text[i]))
            return 0;
    return strlen(shape);
}

/* The same for the package's version, or for any three numbers with dots between them. */
static size_t version_length(const char *text, const char *own)
{
    if (own && strchr(own, '.') && isdigit((unsigned char)*own) && !strchr(own, '/') &&
        str_starts(text, own) && !isalnum((unsigned char)text[strlen(own)]))
        return strlen(own);
    size_t length = 0;
    for (int part = 0; part < 3; part++) {
        const size_t digits = strspn(text + length, DIGITS);
        if (!digits || (part < 2 && text[length + digits] != '.'))
            return 0;
        length += digits + (part < 2);
    }
    return length;
}

/* Most names in a temporary directory are random, so less will do there. */
static bool is_random(const char *word, size_t length, bool temporary)
{
    if (strspn(word, DIGITS) == length || (length >= LEAST_HASH_LENGTH && strspn(word, HEX) == length))
        return true;
    if (temporary && length >= TEMPLATE_LENGTH)
        return length == TEMPLATE_LENGTH || strspn(word, LOWER) < length;
    size_t turns = 0;
    for (size_t i = 1; i < length; i++)
        turns += !isdigit((unsigned char)word[i]) != !isdigit((unsigned char)word[i - 1]);
    return length >= TEMPLATE_LENGTH && turns >= LEAST_TURNS;
}

static char *with_placeholders(const char *path, const char *version)
{
    struct buffer text = {0};
    const char *at = strchr(path, '/'), *temporary = str_after(path, EXPECTED_TMP);
    const char *temporary_end = temporary ? temporary + strcspn(temporary, "/") : path;
    buffer_add(&text, path, (size_t)(at - path));
    while (*at) {
        const size_t word = strspn(at, WORD), uuid = uuid_length(at), marked = *at == 'v';
        const size_t release = version_length(at + marked, version);
        if (release) {
            buffer_addf(&text, "%s<version>", marked ? "v" : "");
            at += marked + release;
        } else if (uuid || (word && is_random(at, word, at < temporary_end))) {
            buffer_adds(&text, "<random>");
            at += uuid ?: word;
        } else {
            buffer_add(&text, at, word ?: 1);
            at += word ?: 1;
        }
    }
    return buffer_take(&text);
}

static void add_place(struct strv *places, const char *anchor, const char *rest)
{
    if (rest)
        strv_addf(places, "%s%s", anchor, *rest ? rest : ".");
}

/* What follows the last node_modules in a path. Managers differ in all that comes before. */
static const char *past_modules(const char *path)
{
    const char *rest = NULL;
    for (const char *at = path; (at = strstr(at, "/node_modules")); at++)
        rest = path_below(at, "/node_modules") ?: rest;
    return rest;
}

/* The rest of a path below a temporary directory, or NULL. */
static const char *past_temporary(const struct anchors *anchors, const char *absolute)
{
    const char *rest = path_below(absolute, anchors->user_dirs->temporary);
    for (const char *const *dir = system_temporary_dirs; !rest && *dir; dir++)
        rest = path_below(absolute, *dir);
    return rest;
}

/* Whether a directory has the same name on every machine, whether or not it holds the project. */
static bool is_landmark(const struct anchors *anchors, const char *dir)
{
    return !dir[1] || str_equal(dir, anchors->user_dirs->home) || str_equal(past_temporary(anchors, dir), "");
}

/*
 * The nearest directory that holds both the project and a path outside it, if the path is that directory, an
 * entry of it, or elsewhere in the project's repository. Else NULL. The caller frees.
 */
static char *holder_of(const struct anchors *anchors, const char *absolute)
{
    auto_free char *dir = str_copy(absolute);
    size_t depth = 0;
    for (; dir[1] && !path_below(anchors->project, dir); depth++) {
        auto_free char *below = dir;
        dir = path_parent(below);
    }
    auto_free char *top = anchors->git ? path_parent(anchors->git) : NULL;
    return depth <= 1 || (top && path_below(dir, top) && !path_below(absolute, anchors->git)) ? TAKE(dir)
                                                                                              : NULL;
}

/* The most portable first. */
static void list_places(const struct anchors *anchors, const char *absolute, struct strv *places)
{
    const char *inside = path_below(absolute, anchors->project), *project = anchor_prefix(ANCHOR_PROJECT);
    auto_free char *near = anchor_from_absolute(anchors, absolute);
    auto_free char *holder = inside ? NULL : holder_of(anchors, absolute);
    const char *above = holder ? path_below(absolute, holder) : NULL;
    if (inside)
        add_place(places, anchor_prefix(ANCHOR_MODULES), past_modules(absolute + strlen(anchors->project)));
    /* Outside a project, the manager's own directory stands for one. */
    if (anchors->outside)
        add_place(places, project, inside);
    if (holder && !is_landmark(anchors, holder) && !is_landmark(anchors, absolute) &&
        !str_equal(absolute, anchors->git))
        add_place(places, EXPECTED_ABOVE, above);
    if (!inside && path_below(anchors->user_dirs->temporary, anchors->user_dirs->home))
        add_place(places, EXPECTED_TMP, path_below(absolute, anchors->user_dirs->temporary));
    if (near) {
        strv_addf(places, "%s%s", near, str_ends(near, "/") ? "." : "");
    } else {
        add_place(places, EXPECTED_TMP, past_temporary(anchors, absolute));
        add_place(places, "/", absolute + 1);
    }
    add_place(places, project, inside);
    add_place(places, EXPECTED_ABOVE, above);
}

void portable_path_list(const struct anchors *anchors, const char *version, const char *absolute,
                        struct strv *forms)
{
    auto_strv struct strv places = {0};
    list_places(anchors, absolute, &places);
    strv_foreach (place, &places) {
        auto_free char *general = with_placeholders(place, version);
        strv_add_once(forms, general);
        strv_add_once(forms, place);
    }
}
