#include "jail/linux/supervisor/clues.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/supervisor/private_names.h"
#include "os/nofollow.h"

#include <string.h>

enum {
    MOST_WORDS = 6,
    MOST_WORD_BYTES = 1024,
};

static const char *below(const char *path, const char *dir)
{
    const char *rest = dir ? path_below(path, dir) : NULL;
    return rest && *rest ? rest : NULL;
}

void clues_note_link(struct supervisor *supervisor, const char *path)
{
    const char *name = below(path, supervisor->plan->places[JAIL_PLACE_BIN]);
    if (name && !strchr(name, '/'))
        jail_clues_add(&supervisor->log.clues, JAIL_CLUE_PROGRAM, name);
}

void clues_note_lookup(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    char *const *places = supervisor->plan->places;
    if (resolved->type || resolved->is_nameless || !places[JAIL_PLACE_HOME])
        return;
    clues_note_link(supervisor, resolved->path);
    const char *name = below(resolved->path, places[JAIL_PLACE_PRIVATE_HOME]);
    if (!name && private_names_is_redirected(supervisor, resolved))
        name = below(resolved->path, places[JAIL_PLACE_HOME]);
    auto_free char *real = name ? path_join(places[JAIL_PLACE_HOME], name) : NULL;
    struct stat status;
    if (real && (!strchr(name, '/') || stat(real, &status) == 0))
        jail_clues_add(&supervisor->log.clues, JAIL_CLUE_HOME, name);
}

void clues_note_read(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    const char *project = supervisor->plan->places[JAIL_PLACE_PROJECT];
    if (project && resolved->type == S_IFREG &&
        (below(resolved->path, project) || below(resolved->path, supervisor->launch->cwd)))
        jail_clues_add(&supervisor->log.clues, JAIL_CLUE_FILE, resolved->path);
}

void clues_note_start(struct supervisor *supervisor, const struct notification *notification)
{
    const char *project = supervisor->plan->places[JAIL_PLACE_PROJECT];
    auto_free char *link = project ? str_format("/proc/%d/cwd", notification->thread) : NULL;
    auto_free char *cwd = link ? nofollow_read_link(AT_FDCWD, link) : NULL;
    if (!cwd || !str_equal(cwd, project))
        return;
    auto_strv struct strv words = {0};
    char word[MOST_WORD_BYTES];
    for (uint64_t address; words.count < MOST_WORDS; strv_add(&words, word))
        if (!notification_read(notification, notification->args[2] + words.count * sizeof address, &address,
                               sizeof address) ||
            !address || !notification_read_string(notification, address, word, sizeof word))
            break;
    auto_free char *line = strv_join(&words, " ");
    jail_clues_add(&supervisor->log.clues, JAIL_CLUE_COMMAND, line);
}
