/*
 * For struct manager: whether it runs scripts for a git dependency that it would not run for a tarball.
 * `has_main` is whether the repository has the package's main file.
 */
#pragma once

#include "base/json.h"

#define GIT_NPM_INSTALL_EVENTS "preinstall install postinstall prepublish preprepare prepare postprepare"
#define GIT_BUN_EVENTS "preprepare prepare postprepare"

bool git_triggers_npm(const json_t *manifest, bool has_main);
bool git_triggers_pnpm(const json_t *manifest, bool has_main);
bool git_triggers_yarn1(const json_t *manifest, bool has_main);
bool git_triggers_bun(const json_t *manifest, bool has_main);
