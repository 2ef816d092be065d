/* The records of a corpus, ours and nub's, reduced to what the corpus asks of them. */
#pragma once

#include "base/strset.h"
#include "corpus/notify.h"
#include "measure/record.h"
#include "policy/expected.h"
#include "policy/grant.h"

/* Where a MINIMUM's need was found. */
enum need_source {
    NEED_NONE, /* it has another verdict */
    NEED_GRANT,
    NEED_LABEL,        /* an early record, which has no "grant" */
    NEED_CONTRADICTED, /* its "grant" is less than its label: the need is both */
};

struct result {
    char *dir;   /* relative to the corpus */
    char *fault; /* if it cannot be used: why, with its path. `record` may then be NULL */
    bool own;    /* Stockade made it. Any other was copied in */
    json_t *record;
    const char *name, *version; /* the record's */
    enum verdict verdict;       /* VERDICT_COUNT for one that only nub knows */
    enum grant_os os;           /* by provenance.platform */
    struct grant need;
    enum need_source source;
};

/* Those with a fault last; the rest by name, then Stockade's before those copied in, then by directory. */
struct results {
    struct result *items;
    size_t count;
    struct strv unread; /* a sentence for each thing that looks like a record, and is not read */
};

enum results_detail {
    RESULTS_BRIEF, /* a record keeps its identity, verdict, provenance, "hosts" and "ignore" */
    RESULTS_WHOLE,
};

#define auto_result AUTO(result_free)
#define auto_results AUTO(results_free)
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare */
#define results_foreach(item, results)                                                                       \
    for (const struct result *item = (results)->items; item && item < (results)->items + (results)->count;   \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Takes the reference to the record. */
void result_of_record(json_t *record, const char *dir, struct result *result);
void result_read(const char *corpus, const char *dir, struct result *result);
void result_free(struct result *result);
/* Whether the record says something about the package. A HARNESS-* record does not. */
bool result_is_finding(const struct result *result);
/* NAME/VERSION, as the directory of a record for that row ends. The caller frees. */
char *result_release(const json_t *row) __attribute__((returns_nonnull));
/* Where Stockade puts its record of that platform, relative to the corpus. The caller frees. */
char *result_directory(const char *platform, const json_t *row) __attribute__((returns_nonnull));

/* Reads the records of both trees, on all processors. Fails only if it cannot open the corpus. */
bool results_read(const char *corpus, enum results_detail detail, struct results *results, struct error *err);
/* The same, less those in the directory of one of these releases: see result_release. */
bool results_read_except(const char *corpus, enum results_detail detail, const struct strset *releases,
                         struct results *results, struct error *err);
/* Fails, as ERROR_INPUT, with the first fault of a record of Stockade's. Warns of each fault of any other. */
bool results_check_usable(const struct results *results, notify_function *notify, struct error *err);
/* The warnings alone, and those of `unread`. */
void results_warn_of_copied(const struct results *results, notify_function *notify);
/* Drops the records that were copied in. */
void results_keep_own(struct results *results);
/* The consecutive usable results of one package, from the index `first`. The list owns nothing. */
struct results results_of_package(const struct results *results, size_t first);
void results_free(struct results *results);
