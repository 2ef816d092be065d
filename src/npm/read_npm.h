/* npm's part of struct manager. */
#pragma once

#include "npm/reading.h"

void npm_restrain(struct strv *env);
bool npm_check(const struct project *project, bool frozen, struct error *err);
bool npm_read(struct reading *reading, struct error *err);
