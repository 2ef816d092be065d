#include "policy/semver.h"

#include "base/str.h"
#include "base/strv.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define IDENTIFIER DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-"
#define BLANKS " \t\n\v\f\r"

/* The largest integer that JavaScript holds exactly. */
static const uint64_t most_number = (UINT64_C(1) << 53) - 1;

static bool take_number(const char **at, uint64_t *number)
{
    const size_t length = strspn(*at, DIGITS);
    if (!length || (length > 1 && **at == '0'))
        return false;
    *number = strtoull(*at, NULL, 10);
    *at += length;
    return true;
}

/* Passes over identifiers and the dots between them. Only build metadata may have leading zeros. */
static bool take_identifiers(const char **at, bool build)
{
    for (;; ++*at) {
        const size_t length = strspn(*at, IDENTIFIER);
        if (!length || (!build && length > 1 && **at == '0' && strspn(*at, DIGITS) == length))
            return false;
        *at += length;
        if (**at != '.')
            return true;
    }
}

/* "1", "1.x" or "1.2.3-rc.1": the first `given` numbers count, and the others are zero. */
struct partial {
    struct semver version;
    unsigned given;
    bool number_after_wildcard;
};

static bool parse_partial(const char *at, struct partial *partial)
{
    *partial = (struct partial){0};
    uint64_t *const numbers[] = {&partial->version.major, &partial->version.minor, &partial->version.patch};
    unsigned parts = 0;
    for (;; at++) {
        uint64_t number;
        if (*at && strchr("xX*", *at))
            at++;
        else if (!take_number(&at, &number))
            return false;
        else if (partial->given == parts)
            *numbers[partial->given++] = number;
        else
            partial->number_after_wildcard = true;
        if (*numbers[parts] > most_number)
            return false;
        if (++parts == 3 || *at != '.')
            break;
    }
    if (parts == 3 && *at == '-') {
        const char *start = ++at;
        if (!take_identifiers(&at, false) || at - start >= SEMVER_MOST_LENGTH)
            return false;
        if (partial->given == 3)
            memcpy(partial->version.prerelease, start, (size_t)(at - start));
    }
    if (*at != '+')
        return !*at;
    at++;
    return take_identifiers(&at, true) && !*at;
}

bool semver_parse(const char *text, struct semver *version)
{
    if (!text || strlen(text) > SEMVER_MOST_LENGTH)
        return false;
    text += strspn(text, BLANKS);
    const size_t length = strcspn(text, BLANKS);
    if (text[length + strspn(text + length, BLANKS)])
        return false;
    char word[SEMVER_MOST_LENGTH + 1] = "";
    memcpy(word, text, length);
    struct partial partial;
    if (!parse_partial(word + (word[0] == 'v'), &partial) || partial.given != 3)
        return false;
    *version = partial.version;
    return true;
}

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_prereleases(const char *a, const char *b)
{
    if (!*a || !*b)
        return !*a - !*b;
    while (*a && *b) {
        const size_t a_length = strcspn(a, "."), b_length = strcspn(b, ".");
        const bool a_number = strspn(a, DIGITS) == a_length, b_number = strspn(b, DIGITS) == b_length;
        if (a_number != b_number)
            return a_number ? -1 : 1;
        const int by_length = order(a_length, b_length);
        const int by_text = memcmp(a, b, by_length < 0 ? a_length : b_length);
        if (by_length || by_text)
            return by_length && (a_number || !by_text) ? by_length : by_text;
        a += a_length + (a[a_length] == '.');
        b += b_length + (b[b_length] == '.');
    }
    return !*b - !*a;
}

static int compare_numbers(const struct semver *a, const struct semver *b)
{
    return order(a->major, b->major) ?: order(a->minor, b->minor) ?: order(a->patch, b->patch);
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    return compare_numbers(a, b) ?: compare_prereleases(a->prerelease, b->prerelease);
}

static bool admits_prerelease(const struct semver *bound, const struct semver *version)
{
    return bound->prerelease[0] && compare_numbers(version, bound) == 0;
}

bool semver_below(const struct semver *version, const struct semver *bound)
{
    return semver_compare(version, bound) < 0 &&
           (!version->prerelease[0] || admits_prerelease(bound, version));
}

/* Bits: the sides of a bound on which a version may lie. */
enum side {
    BELOW = 1,
    AT = 2,
    ABOVE = 4,
};

/* One version, checked against the bounds of one alternative of a range. */
struct evaluation {
    const struct semver *version;
    bool by_order; /* as `includePrerelease` */
    bool bounded, outside, prerelease_admitted, overflowed;
};

static void require(struct evaluation *evaluation, unsigned sides, const struct semver *bound)
{
    if (sides == (AT | ABOVE) && semver_compare(bound, &(struct semver){0}) == 0)
        return; /* npm reads ">=0.0.0" as "*" */
    const int sign = semver_compare(evaluation->version, bound);
    evaluation->bounded = true;
    evaluation->outside |= !(sides & (sign < 0 ? BELOW : sign > 0 ? ABOVE : AT));
    evaluation->prerelease_admitted |= admits_prerelease(bound, evaluation->version);
    evaluation->overflowed |= (bound->major | bound->minor | bound->patch) > most_number;
}

/* The first release that differs in one of the first `kept` numbers. */
static struct semver next_release(const struct semver *version, unsigned kept)
{
    return (struct semver){.major = version->major + (kept == 1),
                           .minor = kept < 2 ? 0 : version->minor + (kept == 2),
                           .patch = kept < 3 ? 0 : version->patch + 1};
}

/* Below a release and all of its prereleases. */
static void require_before(struct evaluation *evaluation, struct semver release)
{
    memcpy(release.prerelease, "0", sizeof "0");
    require(evaluation, BELOW, &release);
}

/* A bound that was not written whole takes in its prereleases, where they count. */
static void require_from(struct evaluation *evaluation, struct semver bound, bool whole)
{
    if (evaluation->by_order && !whole)
        memcpy(bound.prerelease, "0", sizeof "0");
    require(evaluation, AT | ABOVE, &bound);
}

static void require_span(struct evaluation *evaluation, const struct partial *from, unsigned kept)
{
    if (!kept)
        return;
    require_from(evaluation, from->version, from->given == 3);
    require_before(evaluation, next_release(&from->version, kept));
}

static void require_partial(struct evaluation *evaluation, unsigned sides, const struct partial *partial)
{
    const struct semver *from = &partial->version, next = next_release(from, partial->given);
    if (partial->given == 3)
        require(evaluation, sides, from);
    else if (sides == BELOW || (sides == ABOVE && !partial->given))
        require_before(evaluation, *from);
    else if (sides == AT || !partial->given)
        require_span(evaluation, partial, partial->given);
    else if (sides & BELOW)
        require_before(evaluation, next);
    else
        require_from(evaluation, sides & AT ? *from : next, false);
}

/* Any run of "v" and "=" may stand before a partial version, but only one "v" before a whole one. */
static bool evaluate_comparison(struct evaluation *evaluation, unsigned sides, const char *text, bool hyphen)
{
    const size_t prefix = strspn(text, "v=");
    struct partial partial;
    if (!parse_partial(text + prefix, &partial) || (partial.number_after_wildcard && !hyphen) ||
        (partial.given == 3 && prefix > (text[0] == 'v')))
        return false;
    if (hyphen && (sides & ABOVE) && partial.given == 3)
        require_from(evaluation, partial.version, partial.version.prerelease[0]);
    else
        require_partial(evaluation, sides, &partial);
    return true;
}

static bool evaluate_word(struct evaluation *evaluation, const char *word)
{
    if (*word != '^' && *word != '~') {
        unsigned sides = *word == '<' ? BELOW : *word == '>' ? ABOVE : 0;
        word += sides != 0;
        if (!sides || *word == '=')
            sides |= AT;
        return evaluate_comparison(evaluation, sides, word + (*word == '='), false);
    }
    const char *rest = str_after(word, "~>") ?: word + 1;
    struct partial partial;
    if (!parse_partial(rest + strspn(rest, "v="), &partial))
        return false;
    const struct semver *from = &partial.version;
    const unsigned kept = *word == '~' ? 2 : from->major ? 1 : from->minor ? 2 : 3;
    require_span(evaluation, &partial, kept < partial.given ? kept : partial.given);
    return true;
}

static bool evaluate_alternative(struct evaluation *evaluation, const char *text, size_t length)
{
    static const char *const operators[] = {"<", "<=", ">", ">=", "=", "~", "~>", "^"};
    auto_free char *line = str_copy_n(text, length);
    for (char *at = line; *at; at++)
        if (isspace((unsigned char)*at))
            *at = ' ';
    auto_strv struct strv words = {0};
    strv_split(&words, line, ' ');
    if (words.count == 3 && str_equal(words.items[1], "-"))
        return evaluate_comparison(evaluation, AT | ABOVE, words.items[0], true) &&
               evaluate_comparison(evaluation, AT | BELOW, words.items[2], true);
    for (size_t i = 0; i < words.count; i++) {
        const char *first = words.items[i];
        const bool apart = i + 1 < words.count && str_among(first, operators, COUNT_OF(operators));
        auto_free char *word = str_format("%s%s", first, apart ? words.items[++i] : "");
        if (!evaluate_word(evaluation, word))
            return false;
    }
    return true;
}

/* False if the range is not valid. */
static bool evaluate_range(const struct semver *version, const char *range, bool by_order, bool *satisfied)
{
    bool unbounded = false;
    *satisfied = false;
    for (const char *at = range; at;) {
        const char *end = strstr(at, "||");
        struct evaluation evaluation = {.version = version, .by_order = by_order};
        if (!evaluate_alternative(&evaluation, at, end ? (size_t)(end - at) : strlen(at)) ||
            evaluation.overflowed)
            return false;
        unbounded |= !evaluation.bounded;
        *satisfied |=
            !evaluation.outside && (by_order || !version->prerelease[0] || evaluation.prerelease_admitted);
        at = end ? end + 2 : NULL;
    }
    if (unbounded) /* npm then forgets the other alternatives, and the prereleases that they admit */
        *satisfied = by_order || !version->prerelease[0];
    return range != NULL;
}

bool semver_is_range(const char *range)
{
    bool satisfied;
    return evaluate_range(&(struct semver){0}, range, false, &satisfied);
}

bool semver_satisfies(const char *version, const char *range)
{
    struct semver parsed;
    bool satisfied;
    return semver_parse(version, &parsed) && evaluate_range(&parsed, range, false, &satisfied) && satisfied;
}

bool semver_lies_in(const struct semver *version, const char *range)
{
    bool satisfied;
    return evaluate_range(version, range, true, &satisfied) && satisfied;
}
