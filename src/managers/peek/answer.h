/* What the sources of peek.h share. */
#pragma once

#include "managers/peek/peek.h"

/* Whether no source has answered it, or has said why none can. */
static inline bool peek_is_open(const struct peek *peek)
{
    return peek->source == PEEK_UNKNOWN && !peek->why;
}

static inline const struct peek_side *peek_side_of(const struct peek_request *request,
                                                   const struct peek *peek)
{
    return peek->of_base ? &request->base : &request->work;
}

/* The release as it is fetched. Yarn 3 and 4 lock a patched one twice: with and without the patch. */
const struct identity *peek_release_of(const struct peek_request *request, const struct peek *peek);
/* Appends a file of one side's, by its path from the root. The base's may be only in its commit. */
bool peek_read_file(const struct peek_request *request, const struct peek_side *side, const char *path,
                    struct buffer *content);
/* Whether the change under review can have put a file at this absolute path. */
bool peek_is_in_working_tree(const struct peek_request *request, const char *path);

/* Answers from a package.json. `gyp` is whether a binding.gyp lies beside it. */
void peek_answer(struct peek *peek, enum peek_source source, const json_t *manifest, bool gyp);
/* Adds what packing a git dependency runs. */
void peek_add_preparation(struct peek *peek, const json_t *manifest);
void peek_give_up(struct peek *peek, const char *format, ...) __attribute__((format(printf, 2, 3)));
/*
 * The one digest of a checksum that the managers go by: the strongest. NULL if there is none, or if several
 * are equally strong, since any of them would then pass. The caller frees.
 */
char *peek_digest(const char *checksum);
