/* One step of a corpus: its new queue, and the only other paths that the step may touch. */
#pragma once

#include "corpus/queue.h"

struct step {
    struct queue queue;
    json_t *files;       /* the text of each file to write, by its path in the corpus */
    struct strv removed; /* directories to remove, but for the files that are written into them */
    char *message;       /* a commit's subject. NULL: nothing has changed */
};

#define auto_step AUTO(step_free)

void step_free(struct step *step);
void step_describe(struct step *step, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts the record and the journal of the directory `from` in place of whatever `place` holds. */
bool step_put_record(struct step *step, const char *place, const char *from, struct error *err);
void step_put_key(struct step *step, const char *key);
/* Makes it in a plain directory. After a crash at any point, no row is closed without its record. */
bool step_apply(const struct step *step, const char *corpus, struct error *err);
