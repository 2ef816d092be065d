/* Each package manager's part of struct manager. Its reader is read_NAME.c. */
#pragma once

#include "managers/read/reading.h"

bool npm_check(const struct project *project, bool frozen, struct error *err);
bool npm_read(struct reading *reading, struct error *err);

bool pnpm_check(const struct project *project, bool frozen, struct error *err);
bool pnpm_read(struct reading *reading, struct error *err);
bool pnpm_remember(const struct project *project, bool fetching, struct error *err);

bool yarn1_check(const struct project *project, bool frozen, struct error *err);
bool yarn1_read(struct reading *reading, struct error *err);
bool yarn1_remember(const struct project *project, bool fetching, struct error *err);

bool yarn4_check(const struct project *project, bool frozen, struct error *err);
bool yarn4_read(struct reading *reading, struct error *err);

bool bun_check(const struct project *project, bool frozen, struct error *err);
bool bun_read(struct reading *reading, struct error *err);
