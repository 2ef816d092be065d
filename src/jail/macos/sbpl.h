/*
 * Writes a Seatbelt profile's text. Each path or name that is not a constant goes in as a parameter, so none
 * needs quoting, and none can add a rule.
 */
#pragma once

#include "base/strset.h"
#include "os/macos/seatbelt.h"

enum sbpl_verdict {
    SBPL_ALLOW,
    SBPL_DENY,
    SBPL_DENY_FILE, /* with EACCES, as on Linux. Programs take EPERM on a file as fatal */
    SBPL_ABSENT,    /* with ENOENT, and no tag */
    SBPL_ELSEWHERE, /* with EXDEV, and no tag */
};

/* Start it as {.profile, .tag}. */
struct sbpl {
    struct seatbelt_profile *profile;
    const char *tag; /* letters, digits, '.' and '-'. The log has it in each denial's record */
    struct strset values;
    /* The rule that the next filter may join. */
    const char *operations;
    enum sbpl_verdict verdict;
    size_t filters;
    const char *too_long; /* NULL, or a value that no profile can hold */
};

struct sbpl_parameter {
    char text[32];
};

#define auto_sbpl AUTO(sbpl_free)

/* The expression that stands for the value. */
struct sbpl_parameter sbpl_parameter(struct sbpl *sbpl, const char *value);
/* Whole rules, as they are. */
void sbpl_add_text(struct sbpl *sbpl, const char *text);
/* A rule for all that the operations may be done to. */
void sbpl_add_all(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations);
/* A rule for one filter. `operations` outlives the writer. */
void sbpl_add(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations, const char *filter, ...)
    __attribute__((format(printf, 4, 5)));
/* The same for (KIND PATH): "literal", "subpath" or "prefix". */
void sbpl_add_path(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations, const char *kind,
                   const char *path);
/* ERROR_REFUSED if a value was too long. */
bool sbpl_finish(struct sbpl *sbpl, struct error *err);
void sbpl_free(struct sbpl *sbpl);
