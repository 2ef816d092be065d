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

static void list_places(const struct anchors *anchors, const char *absolute, struct strv *places)
{
    const char *inside = path_below(absolute, anchors->project);
    auto_free char *near = anchor_from_absolute(anchors, absolute), *parent = path_parent(absolute);
    if (inside)
        add_place(places, anchor_prefix(ANCHOR_MODULES), past_modules(absolute + strlen(anchors->project)));
    /* A manager's own directory is all that a package outside a project has for one. */
    if (inside && anchors->outside)
        add_place(places, anchor_prefix(ANCHOR_PROJECT), inside);
    const bool is_home = str_equal(absolute, anchors->user_dirs->home);
    const bool is_above = !inside && path_below(anchors->project, absolute);
    if (is_above && !is_home && absolute[1])
        add_place(places, EXPECTED_ABOVE, "");
    if (near)
        strv_addf(places, "%s%s", near, str_ends(near, "/") ? "." : "");
    if (!near || (!inside && path_below(anchors->user_dirs->temporary, anchors->user_dirs->home)))
        add_place(places, EXPECTED_TMP, path_below(absolute, anchors->user_dirs->temporary));
    for (const char *const *dir = system_temporary_dirs; !near && *dir; dir++)
        add_place(places, EXPECTED_TMP, path_below(absolute, *dir));
    if (!inside && path_below(anchors->project, parent))
        add_place(places, EXPECTED_ABOVE, is_above ? "" : path_name(absolute));
    if (inside)
        add_place(places, anchor_prefix(ANCHOR_PROJECT), inside);
    if (!near)
        add_place(places, "/", absolute + 1);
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
