#include "cli/shim/shell.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "os/file.h"
#include "os/platform.h"

#include <string.h>

/* The last stands for any other. */
static const struct shim_shell shells[] = {
    {"bash", {"~/.bashrc", "~/.profile (or ~/.bash_profile, if you have one)"}, false},
    {"zsh", {"~/.zshrc", "~/.zshenv"}, false},
    {"fish", {"~/.config/fish/config.fish"}, true},
    {"sh", {"~/.profile"}, false},
};

/* On a Mac, /etc/zprofile puts the system's directories first after ~/.zshenv, also where no ~/.zshrc
 * follows. */
static const struct shim_shell macos_zsh = {"zsh", {"~/.zshrc", "~/.zshenv", "~/.zlogin"}, false};

/*
 * A version manager may put its own directory first again at any prompt or `cd`. A Mac's bash, 3.2, has no
 * negative subscripts. %s is the directory.
 */
#define POSIX_FILE                                                                                           \
    "# Written by `stockade shims install`. Keeps the shims first in PATH.\n"                                \
    "_stockade_shims() {\n"                                                                                  \
    "    set -- \"$?\" %s \":$PATH:\"\n"                                                                     \
    "    while case $3 in *:\"$2\":*) true ;; *) false ;; esac; do\n"                                        \
    "        set -- \"$1\" \"$2\" \"${3%%%%:\"$2\":*}:${3#*:\"$2\":}\"\n"                                    \
    "    done\n"                                                                                             \
    "    [ \"$PATH\" = \"$2${3%%:}\" ] || export PATH=\"$2${3%%:}\"\n"                                       \
    "    return \"$1\"\n"                                                                                    \
    "}\n"                                                                                                    \
    "_stockade_shims || true\n"                                                                              \
    "if [ -n \"${ZSH_VERSION-}\" ]; then\n"                                                                  \
    "    _stockade_shims_hook() { _stockade_shims || true; }\n"                                              \
    "    eval 'precmd_functions=(${precmd_functions:+${precmd_functions:#_stockade_shims_hook}} "            \
    "_stockade_shims_hook)\n"                                                                                \
    "        chpwd_functions=(${chpwd_functions:+${chpwd_functions:#_stockade_shims_hook}} "                 \
    "_stockade_shims_hook)'\n"                                                                               \
    "elif [ -n \"${BASH_VERSION-}\" ] && [ -n \"${PS1-}\" ]; then\n"                                         \
    "    eval '[[ ${PROMPT_COMMAND[*]-} == *_stockade_shims* ]] ||\n"                                        \
    "        PROMPT_COMMAND[BASH_VERSINFO < 5 ? 0 : ${PROMPT_COMMAND+-1}+0]+=\"\n"                           \
    "! declare -F _stockade_shims >/dev/null || _stockade_shims\"'\n"                                        \
    "fi\n"

#define FISH_FILE                                                                                            \
    "# Written by `stockade shims install`. Keeps the shims first in PATH.\n"                                \
    "function _stockade_shims --on-variable PATH\n"                                                          \
    "    set -l shims %s\n"                                                                                  \
    "    test \"$PATH[1]\" = $shims; and return\n"                                                           \
    "    set -l others\n"                                                                                    \
    "    for dir in $PATH\n"                                                                                 \
    "        test \"$dir\" = $shims; or set -a others $dir\n"                                                \
    "    end\n"                                                                                              \
    "    set -gx PATH $shims $others\n"                                                                      \
    "end\n"                                                                                                  \
    "_stockade_shims\n"

const struct shim_shell *shim_shell_find(const char *name, struct error *err)
{
    const char *wanted = name ?: path_name(getenv("SHELL") ?: "");
    if (str_equal(this_platform.name, "macos") && str_equal(wanted, macos_zsh.name))
        return &macos_zsh;
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (str_equal(shells[i].name, wanted))
            return &shells[i];
    if (!name)
        return &shells[COUNT_OF(shells) - 1];
    error_input(err, "--shell takes bash, zsh, fish or sh, not \"%s\"", name);
    return NULL;
}

/* Between fish's single quotes, a backslash is special too. */
static char *quote(const char *word, bool fish)
{
    auto_buffer struct buffer text = {0};
    for (; *word; word++)
        buffer_addf(&text, "%s%c", fish && *word == '\\' ? "\\" : "", *word);
    return text_shell_word(buffer_text(&text));
}

static char *file_path(const char *dir, bool fish)
{
    return str_format("%s.%s", dir, fish ? "fish" : "sh");
}

char *shim_shell_line(const struct shim_shell *shell, const char *dir)
{
    auto_free char *path = file_path(dir, shell->fish), *word = quote(path, shell->fish);
    return shell->fish ? str_format("not test -f %s; or source %s", word, word)
                       : str_format("[ ! -f %s ] || . %s", word, word);
}

bool shim_shell_check(const char *dir, struct error *err)
{
    auto_free char *shown = text_escape(dir, strlen(dir), TEXT_LINE);
    return (!strchr(dir, ':') && str_equal(shown, dir)) ||
           error_input(err,
                       "%s has a colon or an unprintable character, and cannot go in PATH. Set XDG_DATA_HOME",
                       shown);
}

static bool write_file(const char *dir, bool fish, struct error *err)
{
    auto_free char *path = file_path(dir, fish), *word = quote(dir, fish);
    auto_free char *text = fish ? str_format(FISH_FILE, word) : str_format(POSIX_FILE, word);
    return file_replace(path, text, strlen(text), 0644, FILE_SYNCED, err);
}

bool shim_shell_write_files(const char *dir, struct error *err)
{
    return write_file(dir, false, err) && write_file(dir, true, err);
}

static bool remove_file(const char *dir, bool fish, struct error *err)
{
    auto_free char *path = file_path(dir, fish);
    return unlink(path) == 0 || errno == ENOENT || error_errno(err, "remove %s", path);
}

bool shim_shell_remove_files(const char *dir, struct error *err)
{
    return remove_file(dir, false, err) && remove_file(dir, true, err);
}
