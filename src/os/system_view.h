/*
 * The system as one sees it who has no files of their own there: wider than os/system_dirs.h. Paths are
 * spelled as the kernel resolves them, and each list ends with NULL.
 */
#pragma once

struct system_view {
    const char *const *shown;    /* programs, libraries and settings */
    const char *const *personal; /* the places in those that hold an operator's own settings and files */
    const char *settings;        /* the one of them where secrets are told by their modes */
    const char *const *home;     /* directories that every new account has, relative to its home */
    const char *locale;          /* one with UTF-8 that is always installed */
};

extern const struct system_view system_view;
