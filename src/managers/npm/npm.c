#include "managers/npm/npm.h"

#include "managers/git/triggers.h"

const struct manager npm_manager = {
    .command = "npm",
    .name = "npm",
    .lockfiles = {"npm-shrinkwrap.json", "package-lock.json"},
    .traits = {.drops_failed = true},
    .install = {"install"},
    .frozen = {"ci"},
    .add = {"install"},
    .scripts_off = {"--ignore-scripts", "--script-shell=/bin/true"},
    .restrained = true,
    .unpack_again.records = {"node_modules/.package-lock.json"},
    .overrides = {.nested = true},
    .init = {.npmrc = true,
             .side_effect = "`npm run NAME` now also leaves out the scripts preNAME and postNAME.",
             .bypass = "npm install --ignore-scripts=false"},
    .prepares = git_triggers_npm,
    .check = npm_check,
    .read = npm_read,
};
