/* Whether a script was denied the download of a prebuilt addon, and what it did instead. */
#pragma once

#include "call/call.h"
#include "call/outcome.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"

/* It owns nothing. */
struct download_scene {
    const struct script_context *context;
    const struct tree_package *package;
    const struct call *call;
    const struct outcome *outcome;
    const struct jail_events *denials; /* those that are to be mended */
};

/*
 * Fills in `missed->download`, and adds the variables of a mirror that the script did not get. The manifest
 * only says which denial was the download: it adds no host.
 */
void download_find(struct missed *missed, const struct download_scene *scene);
/* Whether the denial is of a host that the script would not ask for if it had the user's mirror. */
bool download_is_replaced(const struct missed_download *download, const struct jail_event *denial);
