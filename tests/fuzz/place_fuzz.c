/* Any spec has a place, and any settings have registries. No login gets into either. */
#include "fuzz/fuzz.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/tempdir.h"
#include "review/manager_code.h"
#include "review/place.h"

#include <string.h>

#define LOGIN "me:hidden-word"

static void check_settings(const char *text)
{
    static const char *const names[] = {".npmrc", "bunfig.toml", ".yarnrc.yml"};
    struct error err;
    auto_tempdir struct tempdir dir = {0};
    auto_strv struct strv registries = {0};
    FUZZ_REQUIRE(tempdir_make(&dir, "/tmp", "stockade-fuzz-place.", &err));
    auto_free char *path = path_join(dir.path, names[strlen(text) % COUNT_OF(names)]);
    FUZZ_REQUIRE(file_replace(path, text, strlen(text), 0600, FILE_UNSYNCED, &err));
    place_list_registries(dir.path, &registries);
    strv_foreach (registry, &registries)
        FUZZ_REQUIRE(strchr(registry, ' '));
    auto_manager_code struct manager_code code = {0};
    manager_code_find(dir.path, "", &code);
    strv_foreach (file, &code.files)
        FUZZ_REQUIRE(path_stays_inside(file));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_free char *url = str_format("https://" LOGIN "@%s", text), *clone = str_format("git+%s", url);
    auto_free char *place = place_of_spec(text, "a"), *host = place_host(url);
    auto_free char *tarball = place_of_spec(url, ""), *repository = place_of_spec(clone, "");
    FUZZ_REQUIRE(place[0] && host);
    FUZZ_REQUIRE(strstr(text, LOGIN) ||
                 !(strstr(host, LOGIN) || strstr(tarball, LOGIN) || strstr(repository, LOGIN)));
    check_settings(text);
    return 0;
}
