/* A corpus that others may be changing: in the same directory, or through a git remote. */
#pragma once

#include "corpus/storage/changeset.h"
#include "corpus/storage/git.h"

enum corpus_mode {
    CORPUS_SHARED,  /* through the remote, if there is one */
    CORPUS_LOCAL,   /* in the directory, whatever git says */
    CORPUS_DRY_RUN, /* nothing is fetched or written */
};

struct corpus {
    char *dir; /* absolute */
    enum corpus_mode mode;
    bool may_be_new; /* a missing queue is an empty one */
    struct git git;
};

#define auto_corpus AUTO(corpus_free)

bool corpus_open(struct corpus *corpus, const char *dir, enum corpus_mode mode, struct error *err);
void corpus_free(struct corpus *corpus);

/*
 * Fills a changeset from the newest queue and the files of corpus->dir. If another runner pushes first, the
 * edit is called again, so it must start by resetting whatever it wrote to `context`.
 */
typedef bool corpus_edit(struct changeset *changeset, void *context, struct error *err);

/* Applies the edit whole, or not at all. */
bool corpus_update(const struct corpus *corpus, corpus_edit *edit, void *context, struct error *err);
