#include "managers/formats/settings_text.h"

#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"

#include <ctype.h>
#include <string.h>

void settings_text_read_lines(const char *dir, const char *name, struct strv *lines)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer content = {0};
    struct error absent;
    if (!file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, &absent))
        return;
    /* A manager reads on after a NUL. */
    for (size_t i = 0; i < content.length; i++)
        if (content.data[i] == '\r' || content.data[i] == '\0')
            content.data[i] = '\n';
    strv_split(lines, str_after(buffer_text(&content), "\xef\xbb\xbf") ?: buffer_text(&content), '\n');
}

bool settings_text_key_among(const char *key, const char *names)
{
    auto_buffer struct buffer letters = {0};
    buffer_adds(&letters, " ");
    for (const char *at = key; *at; at++)
        if (isalpha((unsigned char)*at))
            buffer_addf(&letters, "%c", tolower((unsigned char)*at));
    buffer_adds(&letters, " ");
    return strstr(names, buffer_text(&letters)) != NULL;
}
