#include "toolchain/shim_trail.h"

#include "base/compiled_program.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/process.h"

#include <string.h>

#define VARIABLE "STOCKADE_SHIM_TRAIL"

/* Past this many wrappers, one is taken to be changing the context on each round, and that no longer counts.
 */
enum {
    MOST_DEPTH = 24
};

static const char *const script_variables[] = {"npm_command", "npm_config_user_agent", "npm_execpath",
                                               "npm_lifecycle_event", "npm_lifecycle_script"};

static struct hash context_of(const struct strv *env)
{
    auto_buffer struct buffer text = {0};
    auto_free char *cwd = getcwd(NULL, 0);
    buffer_addf(&text, "%s\n", cwd ?: "");
    for (size_t i = 0; i < COUNT_OF(script_variables); i++)
        buffer_addf(&text, "%s\n", strv_getenv(env, script_variables[i]) ?: "");
    /* A script that runs itself again differs only in how many of these it has. */
    for (const char *at = strv_getenv(env, "PATH") ?: ""; (at = strstr(at, "/node_modules/.bin")); at++)
        buffer_adds(&text, "+");
    return hash_text(buffer_text(&text));
}

/* The variable is DEPTH:CONTEXT:PROGRAM..., where DEPTH counts the wrappers of earlier trails too. Gives
 * that. */
static unsigned read_trail(struct strv *programs)
{
    auto_strv struct strv parts = {0}, env = {0};
    strv_split(&parts, getenv(VARIABLE) ?: "", ':');
    uint64_t depth;
    if (parts.count < 2 || !str_to_number(parts.items[0], UINT16_MAX, &depth))
        return 0;
    process_environment(&env);
    const bool holds = depth >= MOST_DEPTH || str_equal(parts.items[1], context_of(&env).hex);
    for (size_t i = 2; holds && i < parts.count; i++)
        strv_add(programs, parts.items[i]);
    return (unsigned)depth;
}

void shim_trail_read(struct strv *programs)
{
    read_trail(programs);
}

/* A manager is a script for Node, or a binary with a manager's name. */
static bool is_wrapper(const char *program, const char *manager)
{
    char start[128] = "";
    auto_fd int fd = open(program, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || read(fd, start, sizeof start - 1) < 0)
        return true;
    start[strcspn(start, "\r\n")] = '\0';
    if (str_starts(start, "#!"))
        return !str_ends(start, " node") && !str_ends(start, "/node");
    auto_free char *real = realpath(program, NULL);
    return !compiled_program_starts(start) || !manager || !real || !str_starts(path_name(real), manager);
}

void shim_trail_extend(const char *program, const char *manager, struct strv *env)
{
    if (!is_wrapper(program, manager))
        return;
    auto_strv struct strv programs = {0};
    const unsigned depth = read_trail(&programs);
    strv_add(&programs, program);
    auto_free char *list = strv_join(&programs, ":");
    auto_free char *trail = str_format("%u:%s:%s", depth + 1, context_of(env).hex, list);
    strv_setenv(env, VARIABLE, trail);
}
