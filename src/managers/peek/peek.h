/*
 * The install scripts of releases that a lockfile names, whether or not they are installed. No code of a
 * package's or of the working tree's runs, and the project is left as it is. docs/review.md has the sources.
 */
#pragma once

#include "managers/project.h"
#include "policy/catalog.h"
#include "tree/tree.h"

/* Where an answer comes from. */
enum peek_source {
    PEEK_UNKNOWN,
    PEEK_DIRECTORY, /* the package is a directory of the project's */
    PEEK_CATALOG,
    PEEK_CACHE, /* an earlier PEEK_TARBALL */
    PEEK_INSTALLED,
    PEEK_LOCKFILE, /* it says that there is no script. A binding.gyp that it omits would still run */
    PEEK_TARBALL,
    PEEK_REPOSITORY,
};

/* One release. The caller zeroes it and sets the first two members. */
struct peek {
    const struct tree_package *package; /* of one of the two locked trees */
    bool of_base;                       /* of the base's, and not of the working tree's */

    enum peek_source source;
    /*
     * What the manager would run, `node-gyp rebuild` included; NULL for an event with no command. A git
     * dependency has under TREE_PREPARE what packing it runs, as "EVENT: COMMAND" unless that is only
     * `prepare`.
     */
    char *scripts[TREE_EVENTS];
    char *why; /* with PEEK_UNKNOWN: a clause, which may quote a package */
};

/* A project, found with `untrusted` set, and its tree in TREE_LOCKED mode. */
struct peek_side {
    const struct project *project;
    const struct tree *locked;
};

struct peek_request {
    struct peek_side work;
    /*
     * May be {0}. Its root holds its lockfile, package.json, .npmrc, .yarnrc, .yarnrc.yml, bunfig.toml and
     * pnpm-workspace.yaml. These are trusted, and a fetch goes by them.
     */
    struct peek_side base;
    const char *commit; /* the base's, in the working tree's repository, for its yarnPath. May be NULL */
    const struct catalog *catalog; /* one that the working tree has not chosen. May be NULL */
    bool offline;                  /* fetch nothing */
    bool thorough;                 /* fetch rather than take PEEK_LOCKFILE */
};

/*
 * Answers each release, or says why not. Any of them may be fetched, so leave out those that are blocked. It
 * fails only if it is interrupted.
 */
bool peek_scripts(const struct peek_request *request, struct peek *peeks, size_t count, struct error *err);
bool peek_has_scripts(const struct peek *peek);
/* "installed", "tarball", and so on. */
const char *peek_source_name(enum peek_source source);
void peek_free(struct peek *peek);
