#include "os/program.h"

#include "base/auto.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/system.h"

/* Looks beside the running program, then in `installed`, which is relative to its directory. */
static char *find(const char *name, const char *installed, struct error *err)
{
    auto_free char *self = system_program_path();
    if (!self) {
        error_errno(err, "find %s: the path of this program", name);
        return NULL;
    }
    auto_free char *dir = path_parent(self);
    auto_free char *beside = path_join(dir, name);
    auto_free char *apart = str_format("%s/%s/%s", dir, installed, name);
    path_clean(apart);
    if (path_exists(beside))
        return TAKE(beside);
    if (path_exists(apart))
        return TAKE(apart);
    error_set(err, "%s is missing: it belongs at %s. Install the whole of Stockade, as `make install` does",
              name, apart);
    return NULL;
}

char *program_helper(const char *command, struct error *err)
{
    auto_free char *name = str_format("stockade-%s", command);
    return find(name, "../libexec/stockade", err);
}

char *program_stockade(struct error *err)
{
    return find("stockade", "../../bin", err);
}
