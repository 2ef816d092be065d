#include "cli/help.h"

#include "base/str.h"

#include <ctype.h>

void help_overview(FILE *out, const struct command *const *commands)
{
    fputs("Stockade runs each npm dependency's install scripts in a jail of its own.\n\n"
          "Usage: stockade COMMAND [OPTIONS]\n\n",
          out);
    for (; *commands; commands++)
        fprintf(out, "  %-9s %c%s\n", (*commands)->name, toupper((unsigned char)(*commands)->summary[0]),
                (*commands)->summary + 1);
    fputs("\nStart with `stockade install`. `stockade COMMAND --help` has options and examples.\n", out);
}

void help_command(FILE *out, const struct command *command)
{
    auto_strv struct strv forms = {0}, examples = {0};
    fprintf(out, "%c%s.\n\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
    strv_split(&forms, command->usage, '\n');
    for (size_t i = 0; i == 0 || i < forms.count; i++)
        fprintf(out, "%s stockade %s%s%s\n", i ? "      " : "Usage:", command->name, forms.count ? " " : "",
                forms.count ? forms.items[i] : "");
    if (command->options)
        fputs("\nOptions:\n", out);
    for (const struct option_spec *option = command->options; option && option->name; option++) {
        auto_free char *form = str_format("%s%s %s", option->name[1] ? "--" : "-", option->name,
                                          option->value ? option->value : "");
        fprintf(out, "  %-24s %s\n", form, option->help);
    }
    fputs("\nExamples:\n", out);
    strv_split(&examples, command->examples, '\n');
    strv_foreach (example, &examples)
        fprintf(out, "  %s\n", example);
}
