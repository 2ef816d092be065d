/* Asking for approval on the controlling terminal. Standard input is never read: a pipe cannot approve. */
#pragma once

#include "call/approval.h"

extern const struct approver prompt_approver;
