/* Setting one key in a file of settings, with every other byte left as it is. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum rcfile_syntax {
    RCFILE_INI,   /* key=value */
    RCFILE_WORDS, /* key value, as in .yarnrc */
    RCFILE_YAML,  /* key: value, at the top level */
    RCFILE_TOML,  /* key = value, in a table */
};

struct rcfile_setting {
    const char *file;
    enum rcfile_syntax syntax;
    const char *table; /* for TOML; else NULL */
    const char *key, *value;
};

/* Fills `edited` with the text, changed if need be. Fails on syntax that it cannot change safely. */
bool rcfile_set(const struct rcfile_setting *setting, const char *text, size_t length, struct buffer *edited,
                struct error *err);
/* The setting as its file spells it. The caller frees. */
char *rcfile_line(const struct rcfile_setting *setting);
