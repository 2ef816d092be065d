/* One step of a corpus: its new queue, and the only other paths that the step may touch. */
#pragma once

#include "corpus/queue/queue.h"

struct changeset {
    struct queue queue;
    json_t *files;       /* the text of each file to write, by its path in the corpus */
    struct strv removed; /* directories to remove, but for the files that are written into them */
    char *message;       /* a commit's subject. NULL: nothing has changed */
};

#define auto_changeset AUTO(changeset_free)

void changeset_free(struct changeset *changeset);
void changeset_set_message(struct changeset *changeset, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Puts the record and the journal of the directory `from` in place of whatever `place` holds. */
bool changeset_put_record(struct changeset *changeset, const char *place, const char *from,
                          struct error *err);
void changeset_put_key(struct changeset *changeset, const char *key);
/* Makes it in a plain directory. After a crash at any point, no row is closed without its record. */
bool changeset_apply(const struct changeset *changeset, const char *corpus, struct error *err);
