/* Settings in YAML, less their credentials: .yarnrc.yml, pnpm-workspace.yaml and pnpm's config.yaml. */
#pragma once

#include "scripts/credentials/filtered.h"

/* A value that an alias shares with a credential goes everywhere. Bad syntax leaves nothing. */
settings_filter yaml_filter;
