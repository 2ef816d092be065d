/* Puts a package in the throw-away project, with the user's own npm and scripts off. */
#pragma once

#include "managers/tree_read.h"
#include "measure/measure.h"
#include "measure/testbed.h"
#include "tree/tree.h"

/* Start from {0}. */
struct install {
    struct project project;
    struct tree tree;
    json_t *fixture;
    struct buffer log;       /* the output of npm's last run */
    bool without_companions; /* the fixture's dependencies could not be fetched */
    bool any_platform;       /* take a package that is for another system, too. Only for TREE_LOCKED */
};

#define auto_install AUTO(install_free)

/* Writes the fixture and resolves the tree. TREE_ON_DISK unpacks it too; it may follow a TREE_LOCKED. */
bool install_fetch(struct install *install, const struct measure_request *request,
                   const struct testbed *testbed, enum tree_mode mode, struct error *err);
/* After a fetch has failed: adds npm's output to the error. Always false. */
bool install_add_log(const struct install *install, struct error *err);
/* Makes the project a git repository with one commit, without the user's environment or git settings. */
bool install_commit(struct install *install, const struct testbed *testbed, struct error *err);
/* The packages of the tree, as measure_resolve gives them. */
json_t *install_list_packages(const struct install *install);
void install_free(struct install *install);
