#include "scripts/credentials/randomness.h"

#include "base/auto.h"
#include "base/str.h"

#include <ctype.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define HEX DIGITS "abcdefABCDEF"

enum {
    LEAST_MIXED = 20, /* with letters of both cases */
    LEAST_IN_URL = 16,
    LEAST_ONE_CASE = 24,
    LEAST_HEX = 32,
    SHA1_LENGTH = 40,
    SHA256_LENGTH = 64,
    UUID_LENGTH = 36,
    MOST_NUMBERS = 3,    /* in a name with no separator */
    MOST_CONSONANTS = 4, /* in a row, in a word */
};

static bool can_be_said(const char *letters, size_t length)
{
    size_t vowels = 0, consonants = 0;
    for (size_t i = 0; i < length; i++) {
        const bool vowel = strchr("aeiouy", tolower((unsigned char)letters[i]));
        vowels += vowel;
        consonants = vowel ? 0 : consonants + 1;
        if (consonants > MOST_CONSONANTS)
            return false;
    }
    return vowels * (MOST_CONSONANTS + 2) >= length;
}

/* Whether most of it is made of words and numbers, as MyProject-2024_BUILD is. */
static bool is_wordy(const char *word)
{
    size_t said = 0, counted = 0, numbers = 0;
    for (const char *at = word; *at;) {
        const size_t capital = isupper((unsigned char)*at) != 0, lower = strspn(at + capital, LOWER);
        const size_t letters = lower ? capital + lower : strspn(at, UPPER), digits = strspn(at, DIGITS);
        const size_t length = letters + digits;
        said += length >= 4 && (digits || can_be_said(at, letters)) ? length : 0;
        counted += length;
        numbers += digits > 0;
        at += length ?: 1;
    }
    return said * 2 >= counted && (numbers <= MOST_NUMBERS || counted < strlen(word));
}

static bool is_uuid(const char *word)
{
    return strlen(word) == UUID_LENGTH && !word[strspn(word, HEX "-")] && strcspn(word, "-") == 8;
}

static bool is_random(const char *word, size_t least_mixed)
{
    const char *digits = str_after(word, "0x") ?: word;
    const size_t length = strlen(word), hex = strspn(digits, HEX);
    if (!digits[hex])
        return hex >= LEAST_HEX && hex != SHA1_LENGTH && (hex != SHA256_LENGTH || digits != word);
    if (strpbrk(word, LOWER) && strpbrk(word, UPPER))
        return length >= least_mixed && !is_wordy(word);
    return length >= LEAST_ONE_CASE && !strpbrk(word, "/+_-") && strpbrk(word, DIGITS) && !is_wordy(word);
}

static bool is_exempt(const char *word)
{
    static const char *const marks[] = {"://", "sha1-", "sha256-", "sha384-", "sha512-", "/.", "$"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(word, marks[i]))
            return true;
    const bool is_base64 = !word[strspn(word, LOWER UPPER DIGITS "/+=")] && strpbrk(word, "+=");
    return !is_base64 && (strchr("/~.", *word) || strstr(word, "=/") || strstr(word, ":/") ||
                          (*word == '-' && strchr(word, '/')));
}

static bool has_random_part(const char *word)
{
    for (const char *at = word; *at;) {
        const size_t length = strspn(at, LOWER UPPER DIGITS "/+_-");
        auto_free char *part = length >= LEAST_MIXED ? str_copy_n(at, length) : NULL;
        if (part && (is_uuid(part) || is_random(part, LEAST_MIXED)))
            return true;
        at += length ?: 1;
    }
    return false;
}

bool randomness_in_text(const char *text)
{
    for (const char *at = text; *at;) {
        const size_t length = strcspn(at, " \t\r\n\"',");
        auto_free char *word = length >= LEAST_MIXED ? str_copy_n(at, length) : NULL;
        if (word && !is_exempt(word) && has_random_part(word))
            return true;
        at += length ?: 1;
    }
    return false;
}

bool randomness_in_url(const char *url)
{
    for (const char *at = strchr(url, '/'); at; at = strpbrk(at, "/:")) {
        at++;
        auto_free char *part = str_copy_n(at, strcspn(at, "/:?#"));
        if (!part[strspn(part, LOWER UPPER DIGITS "_-")] &&
            is_random(part, strpbrk(part, DIGITS) && !strpbrk(part, "_-") ? LEAST_IN_URL : LEAST_MIXED))
            return true;
    }
    return false;
}
