#include "measure/compilers.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/process.h"

#define MARK "ran"

enum {
    SECONDS_TO_COMPILE = 3
};

static const char *const names[] = {"cc",      "c++",  "gcc",   "g++",   "clang",
                                    "clang++", "make", "cmake", "cargo", "go"};
/* Each takes a compiler's name, and runs the first other one in PATH, which would be the wrapper again. */
static const char *const go_betweens[] = {"ccache", "distcc", "icecc", "sccache"};

static void watch_programs(struct compilers *compilers, bool stop, struct call *call)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        auto_free char *program = process_find(names[i], strv_getenv(&call->env, "PATH"));
        char *real = program ? realpath(program, NULL) : NULL;
        if (real)
            strv_take(&compilers->programs, real);
    }
    strv_add_all(&call->plan.watched, &compilers->programs);
    call->plan.limits.watched_seconds = stop ? SECONDS_TO_COMPILE : 0;
}

/* The program that a script gets by this name; NULL if there is none, or it is a package's bin. */
static char *find_tool(const struct testbed *testbed, const struct call *call, const char *name)
{
    const char *linked = strv_getenv(&call->links, name) ?: strv_getenv(&call->spare_links, name);
    if (linked)
        return path_below(linked, testbed->project) ? NULL : str_copy(linked);
    auto_strv struct strv dirs = {0};
    strv_split(&dirs, strv_getenv(&call->env, "PATH") ?: "", ':');
    strv_foreach (dir, &dirs) {
        auto_free char *program = process_find(name, dir);
        auto_free char *real = program ? realpath(program, NULL) : NULL;
        if (real && !str_among(path_name(real), go_betweens, COUNT_OF(go_betweens)))
            return TAKE(program);
    }
    return NULL;
}

static bool wrap_programs(struct compilers *compilers, const struct testbed *testbed, bool stop,
                          struct call *call, struct error *err)
{
    compilers->marks = path_join(testbed->live, "compilers");
    if (!dir_remove(AT_FDCWD, compilers->marks, err) || !dir_make_all(compilers->marks, 0700, err))
        return false;
    jail_plan_add(&call->plan, JAIL_WRITE, compilers->marks);
    auto_free char *marks = text_shell_word(compilers->marks);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        auto_free char *program = find_tool(testbed, call, names[i]);
        auto_free char *word = program ? text_shell_word(program) : NULL;
        if (word)
            strv_addf(&call->wrappers, "%s=#!/bin/sh\n: >>%s/" MARK "\n%sexec %s \"$@\"\n", names[i], marks,
                      stop ? "exit 1\n" : "", word);
    }
    return true;
}

bool compilers_watch(struct compilers *compilers, const struct testbed *testbed, bool stop, struct call *call,
                     struct error *err)
{
    if (testbed->lacks & JAIL_CAN_TRACE)
        return wrap_programs(compilers, testbed, stop, call, err);
    watch_programs(compilers, stop, call);
    return true;
}

bool compilers_ran(const struct compilers *compilers, const struct jail_result *result)
{
    for (size_t i = 0; i < result->uses.count; i++)
        if (strv_has(&compilers->programs, result->uses.items[i].target))
            return true;
    auto_free char *mark = compilers->marks ? path_join(compilers->marks, MARK) : NULL;
    return mark && path_exists(mark);
}

void compilers_free(struct compilers *compilers)
{
    strv_free(&compilers->programs);
    free(TAKE(compilers->marks));
}
