#include "jail/macos/spellings.h"

#include "base/path.h"
#include "base/str.h"

#include <ctype.h>
#include <string.h>

/*
 * A file system that folds case takes these for ASCII: the long s, the Kelvin sign, the capital sharp s, and
 * the ligatures from ff to st. HFS+ also passes over the joiners, the marks of direction and U+FEFF.
 */
#define LOOKALIKE                                                                                            \
    "\u017f|\u212a|\u1e9e|\ufb00|\ufb01|\ufb02|\ufb03|\ufb04|\ufb05|\ufb06|\ufeff|\xe2\x80\x8c|"             \
    "\xe2\x80\x8d|"                                                                                          \
    "\xe2\x80\x8e|\xe2\x80\x8f|\xe2\x80\xaa|\xe2\x80\xab|\xe2\x80\xac|\xe2\x80\xad|\xe2\x80\xae|"            \
    "\xe2\x81\xaa|\xe2\x81\xab|\xe2\x81\xac|\xe2\x81\xad|\xe2\x81\xae|\xe2\x81\xaf"
#define SHARP_S "\u00df"
#define ASCII_BUT_SLASH "[ -.0-~]"

enum {
    MOST_PATTERN = 600, /* of names, so that it fits in a parameter with the directory's */
    MOST_NAME = 128,    /* so much of a longer name stands for all of it */
};

void spellings_deny_lookalikes(struct sbpl *sbpl)
{
    static const char name[] =
        "/(" ASCII_BUT_SLASH "|" SHARP_S ")*(" LOOKALIKE ")(" ASCII_BUT_SLASH "|" SHARP_S "|" LOOKALIKE ")*$";
    sbpl_add(sbpl, SBPL_DENY_FILE, "file-write-create", "(regex %s)", sbpl_parameter(sbpl, name).text);
}

void spellings_match_byte(struct buffer *pattern, char byte)
{
    buffer_addf(pattern, "%s%c", strchr("\\^$.|?*+()[]{}", byte) ? "\\" : "", byte);
}

void spellings_match_name(struct buffer *pattern, const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        const int letter = (unsigned char)name[at];
        size_t run = 0;
        while (at + run < length && tolower((unsigned char)name[at + run]) == 's')
            run++;
        if (run > 1) {
            buffer_adds(pattern,
                        run == 2 ? "([sS][sS]|" SHARP_S ")" : "([sS]|" SHARP_S ")([sS]|" SHARP_S ")+");
            at += run - 1;
        } else if (isalpha(letter)) {
            buffer_addf(pattern, "[%c%c]", tolower(letter), toupper(letter));
        } else {
            spellings_match_byte(pattern, name[at]);
        }
    }
}

void spellings_match_depth(struct buffer *pattern, const char *dir)
{
    buffer_adds(pattern, "^");
    for (const char *slash = strchr(dir, '/'); slash && slash[1]; slash = strchr(slash + 1, '/'))
        buffer_adds(pattern, "/[^/]+");
}

static bool is_in(const char *path, const char *dir)
{
    const char *rest = path_below(path, dir);
    return rest && *rest && !strchr(rest, '/');
}

static void deny_names(struct sbpl *sbpl, const char *dir, struct buffer *names, const struct strv *writable)
{
    auto_buffer struct buffer spared = {0};
    strv_foreach (path, writable)
        if (is_in(path, dir))
            buffer_addf(&spared, " (require-not (literal %s))", sbpl_parameter(sbpl, path).text);
    auto_buffer struct buffer pattern = {0};
    spellings_match_depth(&pattern, dir);
    buffer_addf(&pattern, "/(%s)$", names->data);
    buffer_free(names);
    const struct sbpl_parameter place = sbpl_parameter(sbpl, dir), name = sbpl_parameter(sbpl, pattern.data);
    sbpl_add(sbpl, SBPL_DENY_FILE, "file-write-create", "(require-all (subpath %s) (regex %s)%s)", place.text,
             name.text, buffer_text(&spared));
}

static void deny_in(struct sbpl *sbpl, const char *dir, const struct spellings_paths *paths)
{
    auto_buffer struct buffer names = {0};
    for (int is_start = false; is_start <= true; is_start++) {
        strv_foreach (path, is_start ? &paths->starts : &paths->whole) {
            if (!is_in(path, dir))
                continue;
            const char *name = path_name(path);
            const size_t length = strlen(name) - (size_t)is_start;
            auto_buffer struct buffer one = {0};
            spellings_match_name(&one, name, length < MOST_NAME ? length : MOST_NAME);
            buffer_adds(&one, is_start || length > MOST_NAME ? "[^/]*" : "");
            if (names.length && names.length + one.length > MOST_PATTERN)
                deny_names(sbpl, dir, &names, &paths->writable);
            buffer_addf(&names, "%s%s", names.length ? "|" : "", buffer_text(&one));
        }
    }
    if (names.length)
        deny_names(sbpl, dir, &names, &paths->writable);
}

void spellings_deny_any_case(struct sbpl *sbpl, const struct spellings_paths *paths)
{
    auto_strset struct strset dirs = {0};
    const struct strv *const lists[] = {&paths->whole, &paths->starts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        strv_foreach (path, lists[i]) {
            auto_free char *dir = path_parent(path);
            if (strset_add(&dirs, dir))
                deny_in(sbpl, dir, paths);
        }
    }
}

void spellings_paths_free(struct spellings_paths *paths)
{
    strv_free(&paths->whole);
    strv_free(&paths->starts);
    strv_free(&paths->writable);
}
