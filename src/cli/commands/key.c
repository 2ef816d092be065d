#include "cli/command.h"
#include "cli/output/say.h"
#include "journal/run_files.h"

static int run(const struct arguments *args, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_key struct key key;
    if (!arguments_expect(args, 0, 0, "", err) || !user_dirs_find(&user_dirs, err) ||
        !run_files_key(&user_dirs, arguments_value(args, "signing-key"), &key, err))
        return -1;
    auto_free char *text = key_public_text(&key.public);
    say_data(text);
    return 0;
}

const struct command command_key = {
    .name = "key",
    .usage = "[--signing-key FILE]",
    .summary = "print the public key that verifies your runs",
    .examples = "stockade key >stockade.pub",
    .options =
        (const struct option_spec[]){
            {"signing-key", "FILE", "print that private key's public half, not your own"},
            {0},
        },
    .run = run,
};
