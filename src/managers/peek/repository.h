/* Answers for a git dependency from its locked commit, of which git shows single files. */
#pragma once

#include "managers/peek/peek.h"

void peek_repository(const struct peek_request *request, struct peek *peek);
