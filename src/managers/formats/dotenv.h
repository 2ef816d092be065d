/* Files of variables, such as .env. */
#pragma once

#include "base/strv.h"

struct dotenv_rules {
    bool bare_names; /* $NAME is filled in, as ${NAME} and ${NAME:-DEFAULT} always are */
    bool overrides;  /* a line replaces a variable that this process has */
};

/* Sets what the text says. A line that is no NAME=VALUE is passed over. */
void dotenv_parse(const char *text, const struct dotenv_rules *rules, struct strv *env);
/* The same for a file, which may be missing. */
void dotenv_read(const char *dir, const char *name, const struct dotenv_rules *rules, struct strv *env);
