/* Settings that pass give a pool with a worker in it, and their text, masked, no longer holds a secret. */
#include "fuzz/fuzz.h"

#include "call/secrets.h"
#include "call/settings.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *json = json_parse("s", (const char *)data, size, 0, &err);
    auto_settings struct settings settings = {0};
    if (!json)
        return 0;
    if (settings_from_json("s", json, &settings, &err))
        FUZZ_REQUIRE(settings.workers > 0 && (!settings.pool.cpus || settings.call.cpus > 0));

    auto_strv struct strv secrets = {0};
    strv_add(&secrets, "/sys/fs");
    auto_json json_t *masked = secrets_mask(json, &secrets);
    const char *path = json_text(json_object_get(masked, "pool"), "cgroup");
    FUZZ_REQUIRE(!path || !strstr(path, "/sys/fs"));
    return 0;
}
