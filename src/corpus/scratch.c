#include "corpus/scratch.h"

#include "base/dir.h"

char *scratch_make(const struct places *places, struct error *err)
{
    return dir_make_temporary(places->temporary, "stockade-corpus.", err);
}

void scratch_remove(char **dir)
{
    struct error left;
    if (*dir)
        dir_remove(AT_FDCWD, *dir, &left);
    free(*dir);
}
