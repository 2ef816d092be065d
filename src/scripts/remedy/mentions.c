#include "scripts/remedy/mentions.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_FILE_BYTES = 8 << 20,
    MOST_BYTES = 32 << 20,
};

/* A binary file is left out. The script may have left a link or a pipe under the name. */
static void add_file(struct buffer *code, const char *path)
{
    auto_fd int fd = path_open_nofollow(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    auto_buffer struct buffer text = {0};
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MOST_FILE_BYTES &&
        file_read_fd(fd, MOST_FILE_BYTES, &text) && strlen(buffer_text(&text)) == text.length)
        buffer_addf(code, "%s\n", buffer_text(&text));
}

void mentions_gather(struct buffer *code, const struct tree *tree, const struct tree_package *package,
                     const struct jail_result *result)
{
    buffer_addf(code, "\n");
    buffer_add(code, buffer_text(&result->output), result->output.length);
    for (char *nul = code->data; (nul = memchr(nul, '\0', code->length - (size_t)(nul - code->data)));)
        *nul = ' ';
    auto_buffer struct buffer commands = {0};
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        buffer_addf(&commands, "\n%s\n", package->scripts[event] ?: "");
    /* Its other scripts are mostly for its authors, and count only where one of these names them. */
    const char *name;
    const json_t *command;
    json_object_foreach (json_object_get(package->manifest, "scripts"), name, command) {
        auto_free char *started = str_format("run %s", name);
        if (json_is_string(command) && strstr(commands.data, started))
            buffer_addf(code, "\n%s\n", json_string_value(command));
    }
    buffer_adds(code, commands.data);
    auto_free char *own = tree_path(tree, package);
    strv_foreach (path, &result->clues.of[JAIL_CLUE_FILE].list)
        if (code->length < MOST_BYTES && !str_ends(path, ".json") &&
            (path_below(path, tree->root) || path_below(path, own)))
            add_file(code, path);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool follows_sigil(const char *text, const char *at)
{
    static const char *const sigils[] = {"$", "${", "$(", "env.", "env['", "env[\"", "env('", "env(\""};
    for (size_t i = 0; i < COUNT_OF(sigils); i++) {
        const size_t length = strlen(sigils[i]);
        if ((size_t)(at - text) >= length && strncmp(at - length, sigils[i], length) == 0)
            return true;
    }
    return false;
}

bool mentions_variable(const char *text, const char *name)
{
    const size_t length = strlen(name);
    const bool stands_out = strchr(name, '_') || (length > 2 && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"));
    for (const char *at = text; length && (at = strstr(at, name)); at += length)
        if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[length]) &&
            (stands_out || follows_sigil(text, at)))
            return true;
    return false;
}
