/* The package manager's own program, as the project would start it. It is looked up once for each project. */
#pragma once

#include "managers/project.h"

/* How to tell what a manager's command leads to. */
struct program_rules {
    const char *known;   /* the range of versions whose ways Stockade knows */
    const char *assumed; /* the one to go by where the manager is not installed */
    const char *remedy;  /* for any other version: a sentence */
    bool must_answer;    /* else one that tells no version is left to fail in the fetch, in its own words */
    const char *native;  /* the range of versions that are no Node program; or NULL */
    /* Arguments with which those print npm_execpath and npm_config_user_agent as NAME=VALUE, and run nothing.
     */
    const char *describe[6];
    const char *describe_variable; /* NAME=VALUE that they need for that; or NULL */
};

/* The strings belong to the project. Each is NULL if it is not known. */
struct manager_program {
    const char *version;
    const char *entry;        /* the script or program behind every shim, with links resolved: npm_execpath */
    const char *node;         /* the Node that runs `entry`; NULL if that is native */
    const char *node_version; /* "v22.1.0"; NULL too if `node` is the one in PATH and was not started */
    const char *user_agent;   /* only of a native one */
};

/* This may run the manager. The answer is cached until a file or a variable that chooses versions changes. */
struct manager_program manager_program(const struct project *project);
/* "10.26.1", or NULL if the program is missing or does not start. */
const char *manager_version(const struct project *project);
/* For an untrusted project that names no version: takes that of the manager as it starts outside any. */
void manager_find_version_outside(const struct project *project);
/* With no program, these two go by "packageManager", else by the assumed version. */
bool manager_satisfies(const struct project *project, const char *range);
/* `version` has three parts. */
bool manager_is_at_least(const struct project *project, const char *version);
/* Fails with ERROR_INPUT if the program is missing, or has a version that is not known. */
bool manager_check_version(const struct project *project, struct error *err);
/* For after code that may have chosen another version. What manager_program has given is no longer valid. */
void manager_forget_program(struct project *project);
/* Runs `COMMAND --version` in the project's root, and gives the major version; 0 if that fails. */
int manager_major(const char *command, const char *root);
