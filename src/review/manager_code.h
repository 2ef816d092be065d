/* The code that a project's files have its manager run with no jail: hooks, plugins, or another program. */
#pragma once

#include "base/json.h"
#include "base/strv.h"

/* Start from {0}. Paths are from the top of the repository. */
struct manager_code {
    json_t *settings; /* {FILE: {KEY: {VALUE: true}}}. A list has a value for each item */
    struct strv
        files; /* sorted: those that a manager looks for, or that a setting may name. They need not exist */
};

#define auto_manager_code AUTO(manager_code_free)

/* `root` is the project's path from `top`, or "". */
void manager_code_find(const char *top, const char *root, struct manager_code *code);
void manager_code_free(struct manager_code *code);
