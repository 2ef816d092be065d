#include "managers/npm/npm.h"

#include "managers/mismatch/caches.h"

const struct manager npm_manager = {
    .command = "npm",
    .name = "npm",
    .lockfiles = {"npm-shrinkwrap.json", "package-lock.json"},
    .traits = {.drops_failed = true, .can_prepare = true},
    .install = {"install"},
    .frozen = {"ci"},
    .add = {"install"},
    .scripts_off = {"--ignore-scripts", "--script-shell=/bin/true"},
    .restrained = true,
    .unpack_again.records = {"node_modules/.package-lock.json"},
    .overrides = {.nested = true},
    .manifest_cache = &npm_manifest_cache,
    .init = {.npmrc = true,
             .find_exceptions = npm_find_exceptions,
             .side_effect = "`npm run NAME` now also leaves out the scripts preNAME and postNAME.",
             .bypass = "npm install --ignore-scripts=false"},
    .check = npm_check,
    .set_up_fetch = npm_set_up_fetch,
    .read = npm_read,
    .read_approvals = npm_read_approvals,
};
