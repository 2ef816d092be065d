/* Notes the clues of jail/result.h. */
#pragma once

#include "jail/linux/supervisor/resolve_path.h"

/* The command has looked for a name, which may be absent. */
void clues_note_lookup(struct supervisor *supervisor, const struct resolved_path *resolved);
/* A link that lies on a path's way. */
void clues_note_link(struct supervisor *supervisor, const char *path);
void clues_note_read(struct supervisor *supervisor, const struct resolved_path *resolved);
/* For an execveat. */
void clues_note_start(struct supervisor *supervisor, const struct notification *notification);
