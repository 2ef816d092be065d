/*
 * What a script may need beside its effects and its hosts, for a jail that cannot tell what it read or was
 * denied: to read what the project and the home hold, and to write where a control left only a change time.
 */
#pragma once

#include "measure/experiment.h"

enum {
    GUESSES_MOST_FILES = 100 /* of the project, and as many of the home; a whole scope stands for the rest */
};

/*
 * Adds the guesses, each once, the most modest first: reads before writes, secrets last among those, and a
 * file before what holds it. The testbed must be as it was before the runs.
 */
void guesses_list(const struct experiment *experiment, struct needs *guesses);
