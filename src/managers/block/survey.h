/* What lies in a project's node_modules, whatever the manager's records say, and even if it has left none. */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/* Locations, with no link on the way to any. Start from {0}. */
struct block_survey {
    struct strv packages; /* directories in a package's place */
    struct strv links;    /* links in such a place, and all that is in a .bin */
};

#define auto_block_survey AUTO(block_survey_free)

/* `tree` may be NULL. Of npm's global packages, it covers those of the command. It goes on past a failure. */
bool block_survey_take(struct block_survey *survey, const struct project *project, const struct tree *tree,
                       struct error *err);
void block_survey_free(struct block_survey *survey);
