/* What this Mac offers. It answers the back end's part of jail/host.h, and backend_probe. */
#pragma once

#define TIER_SEATBELT "seatbelt"
