#include "stage/write_log.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/system.h"
#include "os/walk.h"

#include <string.h>

enum {
    MOST_WRITTEN_BYTES = 16 << 20, /* by one process */
    MOST_READ_BYTES = 64 << 20,
};

static const char *const file_names[WRITE_LOG_PARTS] = {
    [WRITE_LOG_SURE] = "written", [WRITE_LOG_SEEN] = "seen"};

/* The first NUL shows up a record before it that a full disk has cut short. */
static bool append(int fd, enum write_kind kind, const char *path, const char *detail)
{
    auto_buffer struct buffer record = {0};
    buffer_addf(&record, "%c%c%s%c%s", '\0', kind, path, '\0', detail);
    return file_write_fd(fd, record.data, record.length + 1);
}

bool write_logger_add(struct write_logger *logger, enum write_kind kind, const char *path, const char *detail)
{
    if (logger->bytes > MOST_WRITTEN_BYTES ||
        (kind != WRITE_SCRATCH && !walk_is_excluded(logger->paths, path)))
        return true;
    auto_free char *key = str_format("%c%zu %s%s", kind, strlen(path), path, detail ?: "");
    if (strset_has(&logger->seen, key))
        return true;
    const size_t bytes = logger->bytes + strlen(key);
    if (!append(logger->fd, bytes > MOST_WRITTEN_BYTES ? WRITE_OVERFLOW : kind, path, detail ?: ""))
        return false;
    logger->bytes = bytes;
    strset_add(&logger->seen, key);
    return true;
}

int write_log_create(const char *dir, enum write_log_part part, const char *project, struct error *err)
{
    auto_free char *file = path_join(dir, file_names[part]);
    auto_fd int fd = open(file, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    auto_free char *boot = system_boot_id();
    if (fd >= 0 && append(fd, WRITE_HEADER, project, boot))
        return fd_take(&fd);
    error_errno(err, "write %s", file);
    return -1;
}

/* The log is not synced, so after a power cut it may lack a write that reached the disk. */
static bool is_current(const char *path, const char *detail, const char *project)
{
    auto_free char *boot = system_boot_id();
    return str_equal(path, project) && str_equal(detail, boot);
}

static bool take_record(struct write_log *log, enum write_kind kind, const char *path, const char *detail)
{
    if (kind == WRITE_BYTES || kind == WRITE_MOVED)
        *MEM_APPEND(log->sources, log->source_count) =
            (struct write_source){kind, str_copy(path), str_copy(detail)};
    else if (kind == WRITE_ENTRY || kind == WRITE_TREE)
        strset_add(kind == WRITE_TREE ? &log->trees : &log->entries, path);
    else if (kind == WRITE_SCRATCH)
        strset_add(&log->scratch_writers, path);
    else
        return false;
    return path[0] == '/' && (!detail[0] || detail[0] == '/');
}

static bool read_part(struct write_log *log, const char *file, const char *project)
{
    auto_buffer struct buffer bytes = {0};
    struct error ignored; /* the log is then not complete */
    if (!file_read(AT_FDCWD, file, MOST_READ_BYTES, &bytes, &ignored) || !bytes.length)
        return false;
    const char *end = bytes.data + bytes.length;
    for (const char *at = bytes.data, *detail; at < end; at = detail + strlen(detail) + 1) {
        if (at[0] || !at[1])
            return false;
        const char *path = at + 2;
        detail = path + strlen(path) + 1;
        if (detail >= end || detail + strlen(detail) == end)
            return false;
        if (at == bytes.data ? at[1] != WRITE_HEADER || !is_current(path, detail, project)
                             : !take_record(log, (enum write_kind)at[1], path, detail))
            return false;
    }
    return true;
}

void write_log_read(struct write_log *log, const char *dir, const char *project)
{
    log->complete = true;
    for (enum write_log_part part = 0; log->complete && part < WRITE_LOG_PARTS; part++) {
        auto_free char *file = path_join(dir, file_names[part]);
        log->complete = read_part(log, file, project);
    }
}

void write_log_free(struct write_log *log)
{
    strset_free(&log->entries);
    strset_free(&log->trees);
    strset_free(&log->scratch_writers);
    for (size_t i = 0; i < log->source_count; i++) {
        free(log->sources[i].path);
        free(log->sources[i].detail);
    }
    free(log->sources);
    *log = (struct write_log){0};
}

bool write_log_has_tree(const struct write_log *log, const char *path)
{
    /* The stage and the broker make their temporary files under such names. */
    if (!log->complete || str_starts(path_name(path), ".stockade-"))
        return true;
    auto_free char *above = str_copy(path);
    for (char *slash = strchr(above, '\0'); slash && log->trees.list.count; slash = strrchr(above, '/')) {
        *slash = '\0';
        if (strset_has(&log->trees, above))
            return true;
    }
    return false;
}

bool write_log_has(const struct write_log *log, const char *path)
{
    return strset_has(&log->entries, path) || write_log_has_tree(log, path);
}
