#include "support/unit.h"

#include "base/auto.h"
#include "base/path.h"
#include "os/dir.h"
#include "os/file.h"

#include <string.h>

int unit_enter(void **state)
{
    struct error err;
    char *dir = dir_make_temporary("/tmp", "stockade-unit.", &err);
    *state = dir;
    return dir ? chdir(dir) : -1;
}

int unit_leave(void **state)
{
    struct error err;
    auto_free char *dir = *state;
    return chdir("/") == 0 && dir_remove(AT_FDCWD, dir, &err) ? 0 : -1;
}

void unit_write(const char *path, const char *text)
{
    struct error err;
    auto_free char *parent = path_parent(path);
    assert_true(dir_make_all(parent, 0777, &err));
    assert_true(file_replace(path, text, strlen(text), 0666, FILE_UNSYNCED, &err));
}

void unit_assert_file(const char *path, const char *text)
{
    struct error err;
    auto_buffer struct buffer content = {0};
    assert_true(file_read(AT_FDCWD, path, 1 << 20, &content, &err));
    assert_string_equal(buffer_text(&content), text);
}

void unit_assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text);
}
