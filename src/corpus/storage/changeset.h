/* One change to a corpus: its new queue, and the only other paths that the change may touch. */
#pragma once

#include "base/strset.h"
#include "corpus/queue/queue.h"

struct changeset {
    struct queue queue;
    struct buffer queue_before[LAYOUT_TREES]; /* each file, printed before the change */
    struct strset files;     /* the paths to write, relative to the corpus, in the order of writing */
    struct buffer *contents; /* one for each of `files` */
    struct strv removed;     /* directories to remove, except for the files that are written into them */
    char *message;           /* a commit's subject. NULL means that nothing has changed */
};

#define auto_changeset AUTO(changeset_free)

void changeset_free(struct changeset *changeset);
/* Call the first when the queue has been read. The second then puts each of its files that has changed. */
void changeset_note_queue(struct changeset *changeset);
void changeset_put_queue(struct changeset *changeset);
void changeset_set_message(struct changeset *changeset, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Replaces the corpus's directory `place` by the record and the journal in the directory `from`. */
bool changeset_put_record(struct changeset *changeset, const char *place, const char *from,
                          struct error *err);
void changeset_put_key(struct changeset *changeset, const char *key);
/*
 * Applies the change to a plain directory. After a crash at any point, no row is closed without its record.
 */
bool changeset_apply(const struct changeset *changeset, const char *corpus, struct error *err);
