/*
 * Names as a file system that ignores case compares them. On a Mac ".SSH" is ".ssh", and so is the same with
 * a long s. Whatever returns `char *` returns memory that the caller frees.
 */
#pragma once

/*
 * In lower case, with each character that such a file system takes for ASCII replaced by that, and without
 * those that it skips. So the result equals an ASCII name exactly if the text names the same file.
 */
char *fold_name(const char *text) __attribute__((returns_nonnull));
/*
 * The same for all spellings of a path, in any script and Unicode normal form. Different paths may share one:
 * every component that is not ASCII once it is folded becomes "?".
 */
char *fold_coarsely(const char *path) __attribute__((returns_nonnull));
