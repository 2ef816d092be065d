#include "base/extglob.h"

#include "base/auto.h"
#include "base/mem.h"
#include "base/str.h"

#include <fnmatch.h>
#include <string.h>

/* Each step maps the places in the name that the pattern has reached to those that it reaches next. */
struct subject {
    const char *name;
    size_t length;
    const char *pattern;
    bool **known; /* by a group's offset in the pattern and a place: where one turn of it leads, once asked */
};

static bool *no_places(struct subject subject)
{
    return mem_alloc(subject.length + 1, sizeof(bool));
}

static bool opens_group(const char *at)
{
    return *at && strchr("?*+@!", *at) && at[1] == '(';
}

static const char *end_of_group(const char *group);

/* Past one character, escape, bracket expression or group. */
static const char *skip(const char *at)
{
    const char *end = opens_group(at) ? end_of_group(at) : NULL;
    if (*at == '[') {
        const char *first = at + 1 + (at[1] == '!' || at[1] == '^');
        end = *first ? strchr(first + 1, ']') : NULL;
    }
    return end ? end + 1 : at + 1 + (*at == '\\' && at[1]);
}

/* Its closing parenthesis, or NULL. */
static const char *end_of_group(const char *group)
{
    size_t depth = 0;
    for (const char *at = group; *at; at = opens_group(at) ? at + 2 : skip(at)) {
        depth += opens_group(at);
        if (*at == ')' && !--depth)
            return at;
    }
    return NULL;
}

static void pass_plain(const char *pattern, const char *end, struct subject subject, const bool *from,
                       bool *to)
{
    auto_free char *glob = str_copy_n(pattern, (size_t)(end - pattern)), *name = str_copy(subject.name);
    for (size_t stop = subject.length + 1; stop--;) {
        name[stop] = '\0';
        for (size_t start = 0; start <= stop && !to[stop]; start++)
            to[stop] = from[start] && (start || glob[0] != '*' || subject.name[0] != '.') &&
                       fnmatch(glob, name + start, start ? 0 : FNM_PERIOD) == 0;
    }
}

static void pass(const char *pattern, const char *end, struct subject subject, const bool *from, bool *to);

static void pass_any(const char *group, const char *end, struct subject subject, const bool *from, bool *to)
{
    for (const char *choice = group + 2, *at = choice; choice <= end; at = skip(at))
        if (at >= end || *at == '|') {
            pass(choice, at < end ? at : end, subject, from, to);
            choice = at + 1;
        }
}

/* Remembered, since groups within groups would else take time exponential in their depth. */
static const bool *one_turn(const char *group, const char *end, struct subject subject, size_t start)
{
    bool **known = &subject.known[(size_t)(group - subject.pattern) * (subject.length + 1) + start];
    if (!*known) {
        auto_free bool *one = no_places(subject);
        one[start] = true;
        *known = no_places(subject);
        (*known)[start] = *group == '?' || *group == '*';
        pass_any(group, end, subject, one, *known);
    }
    return *known;
}

static void pass_group(const char *group, const char *end, struct subject subject, const bool *from, bool *to)
{
    const bool repeats = *group == '*' || *group == '+';
    for (size_t start = 0; start <= subject.length; start++) {
        if (!from[start] && !(repeats && to[start]))
            continue;
        const bool *reached = one_turn(group, end, subject, start);
        for (size_t stop = start; stop <= subject.length; stop++)
            to[stop] |= reached[stop] != (*group == '!');
    }
}

/* Adds to `to`. */
static void pass(const char *pattern, const char *end, struct subject subject, const bool *from, bool *to)
{
    const char *group = pattern;
    while (group < end && !(opens_group(group) && end_of_group(group)))
        group = skip(group);
    if (group >= end) {
        pass_plain(pattern, end, subject, from, to);
        return;
    }
    auto_free bool *before = no_places(subject), *after = no_places(subject);
    pass_plain(pattern, group, subject, from, before);
    pass_group(group, end_of_group(group), subject, before, after);
    pass(end_of_group(group) + 1, end, subject, after, to);
}

bool extglob_matches(const char *pattern, const char *name)
{
    if (!strchr(pattern, '('))
        return fnmatch(pattern, name, FNM_PERIOD) == 0;
    const size_t turns = strlen(pattern) * (strlen(name) + 1);
    auto_free bool **known = mem_alloc(turns, sizeof *known);
    const struct subject subject = {name, strlen(name), pattern, known};
    auto_free bool *from = no_places(subject), *to = no_places(subject);
    from[0] = true;
    pass(pattern, strchr(pattern, '\0'), subject, from, to);
    for (size_t i = 0; i < turns; i++)
        free(known[i]);
    return to[subject.length];
}
