/* The supervisor appends to its part of the write log, and may be hostile. It hides none of the broker's
 * writes. */
#include "fuzz/fuzz.h"

#include "os/file.h"
#include "os/tempdir.h"
#include "stage/write_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_tempdir struct tempdir dir = {0};
    auto_strv struct strv paths = {0};
    FUZZ_REQUIRE(tempdir_make(&dir, "/tmp", "stockade-fuzz.", &err));
    strv_add(&paths, "/project");
    auto_fd int sure = write_log_create(dir.path, WRITE_LOG_SURE, "/project", &err);
    auto_fd int seen = write_log_create(dir.path, WRITE_LOG_SEEN, "/project", &err);
    struct write_logger logger = {.fd = sure, .paths = &paths};
    FUZZ_REQUIRE(write_logger_add(&logger, WRITE_ENTRY, "/project/file", NULL) &&
                 file_write_fd(seen, data, size));
    strset_free(&logger.seen);
    auto_write_log struct write_log log = {0};
    write_log_read(&log, dir.path, "/project");
    FUZZ_REQUIRE(write_log_has(&log, "/project/file"));
    return 0;
}
