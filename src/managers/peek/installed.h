/* Answers from the working tree's installed packages, where one is provably the locked release. */
#pragma once

#include "managers/peek/peek.h"

void peek_installed(const struct peek_request *request, struct peek *peeks, size_t count);
