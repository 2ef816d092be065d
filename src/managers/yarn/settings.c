#include "managers/yarn/lifecycle.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/settings.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_BYTES = 1 << 20
};

/* The directories whose settings count, the weakest first: the home, then each from the top down to the root.
 */
static void list_dirs(const struct project *project, struct strv *dirs)
{
    const char *root = project->root;
    strv_add(dirs, getenv("HOME") ?: root);
    path_list_parents(root, dirs);
    strv_add(dirs, root);
}

/* Takes a word, which may be in double quotes, off the start of a line. The caller frees. */
static char *take_word(const char **line)
{
    const char *start = *line + strspn(*line, " \t");
    const bool quoted = *start == '"';
    const size_t length = strcspn(start + quoted, quoted ? "\"" : " \t\r");
    *line = start + quoted + length + (quoted && start[length + 1]);
    return str_copy_n(start + quoted, length);
}

/* A line is a name and a value. The name may be a flag for every command, or for one: "--install.production".
 */
static void add_yarnrc(json_t *settings, const char *dir)
{
    auto_free char *path = path_join(dir, ".yarnrc");
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    struct error absent;
    if (file_read(AT_FDCWD, path, MOST_BYTES, &text, &absent))
        strv_split(&lines, str_after(buffer_text(&text), "\xef\xbb\xbf") ?: buffer_text(&text), '\n');
    strv_foreach (line, &lines) {
        const char *rest = line;
        auto_free char *name = take_word(&rest), *value = take_word(&rest);
        if (name[0] != '#' && value[0])
            settings_add(settings, str_after(name, "--install.") ?: str_after(name, "--*.") ?: str_after(name, "--") ?: name, value);
    }
}

void yarn1_read_settings(const struct project *project, json_t *settings)
{
    auto_strv struct strv dirs = {0};
    list_dirs(project, &dirs);
    settings_add_npmrc(settings, project);
    strv_foreach (dir, &dirs)
        add_yarnrc(settings, dir);
    settings_add_variables(settings, "yarn_");
}

void yarn4_read_settings(const struct project *project, json_t *settings)
{
    auto_strv struct strv dirs = {0};
    list_dirs(project, &dirs);
    strv_foreach (dir, &dirs)
        settings_add_yaml(settings, dir, getenv("YARN_RC_FILENAME") ?: ".yarnrc.yml");
    settings_add_variables(settings, "yarn_");
}
