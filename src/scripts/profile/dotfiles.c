#include "scripts/profile/dotfiles.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "os/dir.h"
#include "os/file.h"
#include "scripts/credentials/startup_filter.h"

#include <string.h>

enum {
    MOST_BYTES = 128 << 10,
    MOST_FILES = 512,
};

/* The path in the home that a word names, up to any part that a shell would expand; or NULL. */
static char *path_of_word(const char *word, const char *home)
{
    const char *const starts[] = {"~", "$HOME", "${HOME}", "${ZDOTDIR:-$HOME}", home};
    auto_buffer struct buffer bare = {0};
    for (const char *at = word; *at && *at != ';'; at++)
        if (*at != '"' && *at != '\'')
            buffer_add(&bare, at, 1);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *rest = str_after(buffer_text(&bare), starts[i]);
        if (!rest || rest[0] != '/')
            continue;
        const size_t length = strcspn(rest, "$*?[`{");
        auto_free char *path = str_format("%s%.*s", home, (int)length, rest);
        if (rest[length])
            *strrchr(path, '/') = '\0';
        path_clean(path);
        return TAKE(path);
    }
    return NULL;
}

static void list_sourced(const char *text, const char *home, struct strv *paths)
{
    static const char *const commands[] = {"source", ".", "\\."};
    auto_free char *spaced = str_copy(text);
    for (char *at = spaced; (at = strpbrk(at, "\t\r\n")); at++)
        *at = ' ';
    auto_strv struct strv words = {0};
    strv_split(&words, spaced, ' ');
    for (size_t i = 1; i < words.count; i++) {
        char *path = str_among(words.items[i - 1], commands, COUNT_OF(commands))
                         ? path_of_word(words.items[i], home)
                         : NULL;
        if (path)
            strv_take(paths, path);
    }
}

static void list_files(const char *dir, const char *prefix, struct strset *paths)
{
    auto_strv struct strv names = {0};
    dir_list_types(dir, &(struct dir_types){.links = &names, .files = &names});
    strv_foreach (name, &names) {
        auto_free char *path = str_starts(name, prefix) ? path_join(dir, name) : NULL;
        if (path)
            strset_add(paths, path);
    }
}

/* Only a file that no script can write is believed on what it sources. */
static void show_dotfile(struct profile_scene *scene, const char *path, struct strset *queue)
{
    struct jail_plan *plan = &scene->call->plan;
    const char *home = scene->user_dirs->home;
    auto_free char *real = realpath(path, NULL);
    auto_buffer struct buffer text = {0}, shown = {0};
    struct error unreadable; /* to a script too, or too long for a file that people write */
    if (!real || !carve_leaves_readable(plan, real) || path_below(real, scene->top) ||
        !file_read(AT_FDCWD, real, MOST_BYTES, &text, &unreadable))
        return;
    auto_strv struct strv sourced = {0};
    if (!carve_leaves_writable(plan, path))
        list_sourced(buffer_text(&text), home, &sourced);
    strv_foreach (each, &sourced) {
        if (path_below(home, each) || path_below(scene->top, each) || str_ends(each, "/.cache") ||
            str_ends(each, "/.config") || str_ends(each, "/.local/share"))
            continue;
        carve_out(&scene->carver, SENSITIVE_CODE, each, "");
        strset_add(queue, each);
        list_files(each, "", queue);
    }
    if (!startup_filter(buffer_text(&text), &shown))
        return;
    carve_out_path(&scene->carver, SENSITIVE_SECRET, real);
    if (!carve_leaves_readable(plan, real))
        jail_plan_substitute(plan, real, buffer_text(&shown));
}

void dotfiles_add(struct profile_scene *scene)
{
    static const char *const dirs[] = {".bashrc.d",           ".zshrc.d",
                                       ".config/zsh",         ".config/fish",
                                       ".config/fish/conf.d", ".config/environment.d",
                                       ".oh-my-zsh/custom",   ".config/mise"};
    auto_strset struct strset queue = {0};
    for (size_t i = 0; i < COUNT_OF(dirs); i++) {
        auto_free char *dir = path_join(scene->user_dirs->home, dirs[i]);
        list_files(dir, "", &queue);
    }
    list_files(scene->user_dirs->home, ".", &queue);
    for (size_t i = 0; i < queue.list.count && i < MOST_FILES; i++)
        show_dotfile(scene, queue.list.items[i], &queue);
}
