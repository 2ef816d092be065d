/* The syntax of git's config files, as git-config(1) gives it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
    GIT_CONFIG_MOST_BYTES = 1 << 20,
    GIT_CONFIG_MOST_SECTION = 4096, /* bytes of a section's name */
};

/* A section's header, or an entry. */
struct git_item {
    size_t header;     /* the index of its section's header, which may be its own */
    char *section;     /* a header's: "core", or "remote.Origin". Else NULL. */
    char *key, *value; /* an entry's. The key is in lower case, and a bare one has no value. */
    char *spelling;    /* the key as it is written */
    size_t start, end; /* in the text, less any comment after it */
};

/* {0} is empty. */
struct git_config {
    struct git_item *items;
    size_t count;
};

#define auto_git_config AUTO(git_config_free)

/* Bad syntax is ERROR_INPUT, "NAME:LINE: cause". The items before it are kept. */
bool git_config_parse(const char *name, const char *text, size_t length, struct git_config *config,
                      struct error *err);
/* SECTION.KEY. The caller frees. */
char *git_config_name(const struct git_config *config, const struct git_item *entry);
/* Each adds text with no newline, which reads back as just that header or entry. */
void git_config_add_header(struct buffer *text, const char *section);
void git_config_add_entry(struct buffer *text, const char *key, const char *value);
void git_config_free(struct git_config *config);
