#include "toolchain/programs.h"

#include "base/compiled_program.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/nofollow.h"
#include "os/system_dirs.h"
#include "toolchain/libraries.h"
#include "toolchain/screen.h"
#include "toolchain/system_links.h"
#include "toolchain/table.h"
#include "toolchain/tools.h"

#include <string.h>

enum {
    MOST_SCRIPT_BYTES = 256 << 10, /* that is read of a script. One with more stays closed */
    MOST_LONE_PROGRAMS = 1024,     /* of one directory: each is a rule of the jail's */
};

static bool is_bin(const char *dir)
{
    return str_equal(path_name(dir), "bin") || str_equal(path_name(dir), "sbin");
}

/* A bin with nothing beside it is no prefix, but a place where somebody keeps programs. */
static void open_parts(struct search *search, const char *prefix)
{
    auto_strv struct strv parts = {0};
    table_foreach (part, NULL, ROW_PART)
        search_glob(search, prefix, part, &parts);
    bool has_more = false;
    strv_foreach (part, &parts)
        has_more |= !is_bin(part);
    if (!has_more)
        return;
    strv_foreach (part, &parts) {
        if ((path_is_directory(part) || !strstr(path_name(part), "-linux-")) && search_open(search, part) &&
            is_bin(part))
            search_follow(search, LEAD_PROGRAMS, part);
    }
    strv_add(&search->toolchain->unlisted, prefix);
}

static bool is_compiled(int fd)
{
    char start[COMPILED_PROGRAM_BYTES] = "";
    return pread(fd, start, sizeof start, 0) > 0 && compiled_program_starts(start);
}

static bool is_script(int fd)
{
    char start[sizeof "#!"] = "";
    return pread(fd, start, sizeof start - 1, 0) > 0 && str_equal(start, "#!");
}

static bool has_compiled_program(const char *bin)
{
    auto_strv struct strv links = {0}, files = {0};
    dir_list_types(bin, &(struct dir_types){.links = &links, .files = &files});
    strv_foreach (name, &files) {
        auto_free char *program = path_join(bin, name);
        auto_fd int fd = open(program, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
        if (is_compiled(fd))
            return true;
    }
    return false;
}

/* Deeper in a repository, what has been built or installed is a prefix, and a bin of scripts is not. */
static bool is_sources(const struct search *search, const char *prefix)
{
    auto_free char *bin = path_join(prefix, "bin"), *include = path_join(prefix, "include"),
                   *repository = search_find_repository(search->home, prefix);
    return screen_has_any(prefix, ROW_CHECKOUT) || (repository && !screen_has_any(prefix, ROW_ENVIRONMENT) &&
                                                    !path_exists(include) && !has_compiled_program(bin));
}

void programs_follow_prefix(struct search *search, const char *prefix)
{
    if (system_dirs_cover(prefix) || !search_is_new(search, "prefix", prefix))
        return;
    screen_prefix(search, prefix);
    libraries_note_searches(search, prefix);
    if (search_holds_too_much(search, prefix))
        return;
    const bool covered = search_covers(search, prefix);
    tools_recognise(search, prefix);
    if (!covered && !is_sources(search, prefix))
        open_parts(search, prefix);
}

/* Programs lie in a prefix's bin, in a version manager's shims, or at the top of their own directory. */
static void follow_installation(struct search *search, const char *dir)
{
    auto_free char *parent = path_parent(dir);
    if (is_bin(dir)) {
        programs_follow_prefix(search, parent);
    } else if (!search_holds_too_much(search, parent) && !search_covers(search, parent)) {
        tools_recognise_entry(search, dir);
        tools_recognise(search, parent);
    }
    if (!search_covers(search, dir))
        programs_follow_prefix(search, dir);
}

/* A wrapper leads to its interpreter, and to the program that it hands over to. */
static void follow_wrapper(struct search *search, const char *text)
{
    auto_strv struct strv lines = {0};
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        const char *rest = str_after(line, "#!") ?: str_after(line + strspn(line, " \t"), "exec ");
        rest = rest ? rest + strspn(rest, " \t\"'") : "";
        auto_free char *program = *rest == '/' ? str_copy_n(rest, strcspn(rest, " \t\r\"'")) : NULL;
        if (program)
            search_follow(search, LEAD_PROGRAM, program);
    }
}

/*
 * Whether it is a compiled program, or a script that has no credential in it. The mode alone does not tell:
 * some file systems give every file the same.
 */
static bool examine(struct search *search, const char *program)
{
    auto_fd int fd = open(program, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (!is_script(fd))
        return is_compiled(fd);
    auto_buffer struct buffer text = {0};
    /* A script with an archive after it has its text before the first NUL. */
    if (!file_read_fd(fd, MOST_SCRIPT_BYTES, &text) && !memchr(buffer_text(&text), '\0', text.length))
        return false;
    if (search->request->has_credential(buffer_text(&text)))
        return false;
    follow_wrapper(search, buffer_text(&text));
    return true;
}

void programs_follow_program(struct search *search, const char *program)
{
    struct stat status;
    if (search_covers(search, program) || stat(program, &status) < 0 || !S_ISREG(status.st_mode) ||
        access(program, X_OK) < 0 || !examine(search, program))
        return;
    auto_free char *dir = path_parent(program);
    if (search_is_new(search, "installation", dir))
        follow_installation(search, dir);
    search_open(search, program);
}

static void follow_system_directory(struct search *search, const char *dir)
{
    auto_strv struct strv links = {0}, all = {0}, files = {0};
    system_links_list(dir, search->request->user_dirs, &links);
    strv_foreach (name, &links) {
        auto_free char *link = path_join(dir, name);
        search_follow(search, LEAD_PROGRAM, link);
    }
    /* What the administrator has put here by hand is often a wrapper for a program elsewhere. */
    if (path_below(dir, "/usr/local"))
        dir_list_types(dir, &(struct dir_types){.links = &all, .files = &files});
    strv_foreach (name, &files) {
        auto_free char *file = path_join(dir, name);
        examine(search, file);
    }
}

void programs_follow_directory(struct search *search, const char *dir)
{
    if (system_links_covers(dir))
        return follow_system_directory(search, dir);
    if (!search_covers(search, dir) && search_is_new(search, "installation", dir))
        follow_installation(search, dir);
    const bool covered = search_covers(search, dir);
    auto_strv struct strv links = {0}, files = {0};
    dir_list_types(dir, &(struct dir_types){.links = &links, .files = covered ? NULL : &files});
    strv_foreach (name, &links) {
        auto_free char *link = path_join(dir, name), *target = nofollow_read_link(AT_FDCWD, link);
        if (target && (!covered || strchr(target, '/')))
            search_follow(search, LEAD_PROGRAM, link);
    }
    for (size_t i = 0; i < files.count && i < MOST_LONE_PROGRAMS; i++) {
        auto_free char *file = path_join(dir, files.items[i]);
        search_follow(search, LEAD_PROGRAM, file);
    }
    if (!covered && strv_has(&search->toolchain->path, dir))
        strv_add(&search->toolchain->unlisted, dir);
}

/* A Python or conda environment that the user has made in the project, and has in PATH. */
static void trust_environment(struct search *search, const char *dir)
{
    auto_free char *prefix = path_parent(dir);
    if (search->project && path_below(prefix, search->project) && !str_equal(prefix, search->project) &&
        !strstr(dir, "/node_modules/") && screen_has_any(prefix, ROW_ENVIRONMENT))
        strv_add(&search->trusted, prefix);
}

void programs_add_to_path(struct search *search, const char *dir)
{
    struct toolchain *toolchain = search->toolchain;
    auto_free char *real = realpath(dir, NULL);
    if (!real || !path_is_directory(real) || access(real, X_OK) < 0 || strstr(real, "/node_modules/.bin"))
        return;
    trust_environment(search, real);
    auto_free char *opened = search_resolve(search, dir);
    if (system_dirs_cover(real))
        strv_add_once(&toolchain->path, system_dirs_cover(dir) ? dir : real);
    else if (opened)
        strv_add_once(&toolchain->path, opened);
    else if (!strstr(real, "/node_modules/"))
        strv_add_once(&toolchain->closed_path, real);
    if (opened)
        search_follow(search, LEAD_PROGRAMS, opened);
}
