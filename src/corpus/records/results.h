/* The records of a corpus, ours and nub's, reduced to what the corpus asks of them. */
#pragma once

#include "measure/record.h"
#include "policy/expected.h"
#include "policy/grant.h"

#define RESULTS_DIR "records"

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
    json_t *record;
    const char *name, *version; /* the record's */
    enum verdict verdict;       /* VERDICT_COUNT for one that only nub knows */
    enum grant_os os;           /* by provenance.platform */
    struct grant need;
    enum need_source source;
};

/* Those with a fault last; the rest by name, then by directory. */
struct results {
    struct result *items;
    size_t count;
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
/* Whether the record lies as deep as PLATFORM/NAME/VERSION, and so has a directory to itself. */
bool result_is_at_depth(const struct result *result);
/* Where a record of that platform belongs, relative to the corpus. The caller frees. */
char *result_directory(const char *platform, const json_t *row) __attribute__((returns_nonnull));

/*
 * Reads every results.json below CORPUS/records/runs, on all processors. Fails only if it cannot list them.
 */
bool results_read(const char *corpus, enum results_detail detail, struct results *results, struct error *err);
/* Fails, as ERROR_INPUT, with the first fault. */
bool results_check_usable(const struct results *results, struct error *err);
/* The consecutive usable results of one package, from the index `first`. The list owns nothing. */
struct results results_of_package(const struct results *results, size_t first);
void results_free(struct results *results);
