/* What the road shares with call_recover. */
#pragma once

#include <stdint.h>

/* A stage_reaper. */
void recover_reap(uint64_t tag, void *context);
