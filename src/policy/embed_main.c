/* Run by the build: checks a catalog, and writes it as the tables that policy/catalog.c describes. */
#include "base/mem.h"
#include "os/json_file.h"
#include "policy/catalog.h"
#include "policy/shape.h"

#include <stdio.h>
#include <string.h>

/* Writes a string and its NUL as one literal, and gives its size. */
static size_t put_text(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            printf("\\%03o", *at);
        else
            putchar(*at);
    puts("\\000\"");
    return strlen(text) + 1;
}

static size_t put_json(const json_t *value)
{
    auto_free char *text = mem_check(json_dumps(value, JSON_COMPACT));
    return put_text(text);
}

int main(int argc, char **argv)
{
    struct error err = {.text = "usage: embed CATALOG"};
    auto_json json_t *root = argc == 2 ? json_read(argv[1], JSON_REJECT_DUPLICATES, &err) : NULL;
    if (!root || !catalog_check(root, argv[1], &err)) {
        fprintf(stderr, "%s\n", err.text);
        return ERROR_INPUT;
    }
    const json_t *packages = json_object_get(root, "packages");
    auto_json json_t *top = json_pack("{s:{}, s:O*, s:O*}", "packages", "baseline",
                                      json_object_get(root, "baseline"), "env", json_object_get(root, "env"));
    auto_strv struct strv names = {0};
    shape_list_keys(packages, &names);
    strv_sort_unique(&names);

    auto_buffer struct buffer offsets = {0};
    puts("static const char built_in_text[] =");
    size_t offset = put_json(top);
    strv_foreach (name, &names) {
        buffer_addf(&offsets, "%zu,\n", offset);
        offset += put_text(name);
        offset += put_json(json_object_get(packages, name));
    }
    printf(";\nstatic const unsigned built_in_names[] = {\n%s0};\n", buffer_text(&offsets));
    return fflush(stdout) != 0 || ferror(stdout);
}
