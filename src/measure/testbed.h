/*
 * The throw-away directories of one measurement:
 *
 *     TOP/live/{project,home}    what scripts change        TOP/live/tmp   the calls' private directories
 *     TOP/disk                   "/" in the mount view             TOP/pristine   what each cell starts from
 *     TOP/live/compilers         see compilers.h
 */
#pragma once

#include "jail/host.h"
#include "jail/plan.h"
#include "os/tempdir.h"
#include "os/user_dirs.h"

/* How a control is kept from the operator's files. */
enum containment {
    CONTAINED_BY_NAMESPACES,
    CONTAINED_BY_JAIL, /* by the rules of its plan alone */
    CONTAINED_BY_NOTHING,
};

struct testbed {
    struct tempdir top; /* its descriptor still works inside the mount view */
    char *live, *project;
    struct user_dirs user_dirs; /* the throw-away home and TMPDIR, and Stockade's real directories */
    enum containment containment;
    unsigned lacks;        /* of enum jail_ability: see blind_spots_lacking */
    struct jail_plan view; /* the parts of the real disk that a script may see */
};

#define auto_testbed AUTO(testbed_free)

/* Makes the directories, and removes those that a killed measurement left. Free the testbed in every case. */
bool testbed_make(struct testbed *testbed, const struct user_dirs *user_dirs, struct error *err);
/*
 * Removes the links that lead out of `live`. A grant follows links, so such a link could give a cell access
 * to a real file.
 */
bool testbed_remove_escaping_links(const struct testbed *testbed, struct error *err);
/* Removes the directories. */
void testbed_free(struct testbed *testbed);
/* "namespaces", "bare", or the name of the tier that alone contains it. */
const char *containment_name(enum containment containment, const struct jail_host *host);
