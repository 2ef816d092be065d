#include "managers/npm/npm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/read/reading.h"
#include "managers/settings.h"
#include "os/json_file.h"

#include <string.h>

#define STORE "node_modules/.store"

static bool refuse_linked(struct error *err)
{
    return error_input(
        err, "with install-strategy=linked, this npm keeps no record of which package lies where in " STORE
             ". Unset install-strategy or use npm 12, remove node_modules, then run: stockade install");
}

bool npm_check_layout(const struct project *project, bool frozen, struct error *err)
{
    if (str_equal(json_string_value(manager_setting(project, "install-strategy")), "linked") &&
        manager_satisfies(project, "<11"))
        return refuse_linked(err);
    return npm_check(project, frozen, err);
}

bool npm_read_layout(struct reading *reading, struct error *err)
{
    auto_free char *path = path_join(reading->tree->root, NPM_INSTALLED_LOCKFILE);
    auto_buffer struct buffer record = {0};
    struct error unreadable; /* npm_read reports that */
    if (npm_read(reading, err))
        return true;
    if (!reading->on_disk || !manager_has_file(reading->tree->root, STORE))
        return false;
    file_read(AT_FDCWD, path, JSON_MOST_BYTES, &record, &unreadable);
    return !strstr(buffer_text(&record), "\"" STORE "/") && refuse_linked(err);
}
