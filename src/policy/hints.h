/* The lines of catalog/remedies.txt. Only `mirror` and `module` bear on a grant. The rest shape a report. */
#pragma once

#include "base/strv.h"

enum hint {
    /* Lists of words. */
    HINT_REGISTRY,
    HINT_OPEN,
    HINT_REFUSAL,
    HINT_VAULT,
    HINT_EXECUTOR,
    HINT_UNNAMED,
    HINT_AMBIENT,
    HINT_CACHE,
    HINT_RUNNER,
    HINT_OFFLINE,
    HINT_QUIET,
    HINT_BUILDER,
    HINT_LOCAL,
    HINT_MODULE,
    HINT_TEMPORARY,
    HINT_HOOKS,
    /* A pattern, and what holds for a text that it matches. */
    HINT_LEADS,
    HINT_ROUTINE,
    HINT_LOGIN,
    HINT_PREBUILT,
    HINT_MIRROR,
    HINT_PROBE,
};

void hints_list(enum hint kind, struct strv *words);
/* Adds the first word of each line. */
void hints_keys(enum hint kind, struct strv *keys);
/* Whether a word of the list, as a pattern, matches the text. */
bool hints_match(enum hint kind, const char *text);
/* Adds the other words of each line whose first matches the key. False if there is no such line. */
bool hints_about(enum hint kind, const char *key, struct strv *words);
