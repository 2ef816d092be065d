/* What a filter makes of a settings file. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

/* {0} is empty. */
struct filtered {
    struct buffer text;   /* with no credential and no comment */
    bool withholds;       /* a credential went, or something that could not be read for certain */
    struct strv private;  /* the files of credentials that it names, as it spells them */
    struct strv includes; /* the files that it includes, likewise */
};

#define auto_filtered AUTO(filtered_free)

/* The text has no NUL. */
typedef void settings_filter(const char *text, struct filtered *filtered);

/* Notes whether a comment, which is never shown, holds a credential. */
void filtered_drop_comment(struct filtered *filtered, const char *start, size_t length);
/*
 * What may be shown of a package manager's setting, or NULL. Below the top level a key can be a package's
 * name, so it is not guessed from. The caller frees.
 */
char *filtered_value(struct filtered *filtered, const char *key, const char *value, bool top_level);
void filtered_free(struct filtered *filtered);
