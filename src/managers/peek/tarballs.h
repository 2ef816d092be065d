/* Answers from the tarballs, which each side's manager fetches in a scratch project. */
#pragma once

#include "managers/peek/peek.h"

/* Leaves no release open. */
void peek_tarballs(const struct peek_request *request, struct peek *peeks, size_t count);
