/* Running git in a corpus, and finding the branch that its runners share. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

#define GIT_AUTHOR "Stockade"
#define GIT_EMAIL "corpus@stockade.invalid"

struct git {
    const char *dir;
    char *program;
    struct strv env;
    char *common;          /* the checkout's git directory */
    char *prefix;          /* from the top of the checkout to the corpus: "", or with a final slash */
    char *remote, *branch; /* "origin", "refs/heads/main". NULL if the corpus is not shared through git */
};

/* A corpus is shared if its checkout has a remote, and it is the checkout's top or git tracks its queue. */
bool git_open(struct git *git, const char *dir, struct error *err);
void git_free(struct git *git);

#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * `input` and `output` may be NULL. The output loses its last newline. If git ran and failed, err->code is
 * minus its status, and the error has the end of git's standard error.
 */
bool git_run(const struct git *git, const char *const *words, const struct buffer *input,
             struct buffer *output, struct error *err);
/* git's output, or NULL if git fails. The caller frees. */
char *git_output(const struct git *git, const char *const *words, struct error *err);
bool git_succeeds(const struct git *git, const char *const *words);
