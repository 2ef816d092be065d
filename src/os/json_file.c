#include "os/json_file.h"

#include "base/mem.h"
#include "base/str.h"

#include <string.h>

json_t *json_read(const char *path, size_t flags, struct error *err)
{
    auto_buffer struct buffer content = {0};
    if (file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, err))
        return json_parse(path, buffer_text(&content), content.length, flags, err);
    error_as(err, ERROR_INPUT);
    return NULL;
}

bool json_write(const char *path, const json_t *value, size_t flags, enum file_sync sync, struct error *err)
{
    auto_free char *text = mem_check(json_dumps(value, flags));
    auto_free char *line = str_format("%s\n", text);
    return file_replace(path, line, strlen(line), 0666, sync, err);
}
