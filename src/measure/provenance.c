#include "measure/provenance.h"

#include "base/path.h"
#include "base/str.h"
#include "measure/measure.h"
#include "measurer.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "os/program.h"
#include "os/system.h"
#include "version.h"

#include <string.h>
#include <sys/utsname.h>

const char *measure_harness_hash(void)
{
    return MEASURER_SHA256;
}

/* In a helper program too, it is the hash of `stockade`. */
static json_t *binary_hash(void)
{
    struct error ignored; /* without `stockade` beside it, the helper hashes itself */
    auto_free char *self = system_program_path();
    auto_free char *program =
        self && str_starts(path_name(self), "stockade-") ? program_stockade(&ignored) : NULL;
    auto_fd int fd = program ? open(program, O_RDONLY | O_CLOEXEC) : system_program_open();
    struct hash hash;
    return fd >= 0 && hash_fd(fd, &hash) ? json_string(hash.hex) : json_null();
}

json_t *provenance_new(void)
{
    struct utsname system = {0};
    uname(&system);
    return json_pack("{ss ss ss ss? so ss so}", "platform", record_platform(), "at", clock_timestamp().text,
                     "stockade", STOCKADE_VERSION, "commit", *MEASURER_COMMIT ? MEASURER_COMMIT : NULL,
                     "binarySha256", binary_hash(), "harnessSha256", MEASURER_SHA256, "kernel",
                     json_from_bytes(system.release));
}

static json_t *version_of(const char *program)
{
    auto_strv struct strv argv = {0};
    auto_buffer struct buffer output = {0};
    struct error ignored; /* a tool that cannot run is recorded with "" as its version */
    int status;
    if (!program)
        return json_null();
    strv_add(&argv, program);
    strv_add(&argv, "--version");
    process_run(&(struct process){.argv = &argv, .output = &output, .quiet = true}, &status, &ignored);
    auto_free char *line = str_copy_n(buffer_text(&output), strcspn(buffer_text(&output), "\n"));
    return json_from_bytes(line);
}

static json_t *version_in_user_agent(const char *user_agent, const char *name)
{
    const char *found = strstr(user_agent, name);
    auto_free char *version =
        found ? str_copy_n(found + strlen(name), strcspn(found + strlen(name), " ")) : NULL;
    return json_from_bytes(version);
}

void provenance_add_tools(json_t *provenance, const struct toolchain *toolchain, const char *user_agent)
{
    auto_free char *path = strv_join(&toolchain->path, ":");
    auto_free char *compiler = process_find("cc", path), *make = process_find("make", path);
    json_object_set_new(provenance, "node", version_in_user_agent(user_agent, "node/"));
    json_object_set_new(provenance, "toolchain",
                        json_pack("{so so so so ss}", "npm", version_in_user_agent(user_agent, "npm/"), "cc",
                                  version_of(compiler), "make", version_of(make), "python",
                                  version_of(toolchain->python), "glibc", system_libc_version()));
}
