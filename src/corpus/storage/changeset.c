#include "corpus/storage/changeset.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "corpus/records/keyring.h"
#include "os/dir.h"
#include "os/json_file.h"

void changeset_free(struct changeset *changeset)
{
    queue_free(&changeset->queue);
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++)
        buffer_free(&changeset->queue_before[tree]);
    for (size_t i = 0; i < changeset->files.list.count; i++)
        buffer_free(&changeset->contents[i]);
    free(changeset->contents);
    strset_free(&changeset->files);
    strv_free(&changeset->removed);
    free(changeset->message);
    *changeset = (struct changeset){0};
}

void changeset_set_message(struct changeset *changeset, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    free(changeset->message);
    changeset->message = str_vformat(format, args);
    va_end(args);
}

static void put_file(struct changeset *changeset, const char *path, const struct buffer *content)
{
    size_t count = changeset->files.list.count;
    if (strset_add(&changeset->files, path))
        *MEM_APPEND(changeset->contents, count) = (struct buffer){0};
    struct buffer *copy = &changeset->contents[strset_find(&changeset->files, path)];
    buffer_free(copy);
    buffer_add(copy, buffer_text(content), content->length);
}

void changeset_note_queue(struct changeset *changeset)
{
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++)
        queue_print(&changeset->queue, tree, &changeset->queue_before[tree]);
}

void changeset_put_queue(struct changeset *changeset)
{
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++) {
        auto_buffer struct buffer text = {0};
        queue_print(&changeset->queue, tree, &text);
        if (!str_equal(buffer_text(&text), buffer_text(&changeset->queue_before[tree])))
            put_file(changeset, layouts[tree].queue, &text);
    }
}

bool changeset_put_record(struct changeset *changeset, const char *place, const char *from, struct error *err)
{
    /* The journal is written first, so that a record is never visible without it. */
    static const char *const names[] = {RECORD_JOURNAL, RECORD_FILE};
    strv_add(&changeset->removed, place);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        auto_free char *source = path_join(from, names[i]), *target = path_join(place, names[i]);
        auto_buffer struct buffer content = {0};
        if (file_read(AT_FDCWD, source, JSON_MOST_BYTES, &content, err))
            put_file(changeset, target, &content);
        else if (err->code != ENOENT || str_equal(names[i], RECORD_FILE))
            return false;
    }
    return true;
}

void changeset_put_key(struct changeset *changeset, const char *key)
{
    auto_free char *place = keyring_key_path(key);
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "%s\n", key);
    put_file(changeset, place, &line);
}

/* Removes the directories that get a new record if `replaced`, and otherwise the rest. */
static bool remove_directories(const struct changeset *changeset, const char *corpus, bool replaced,
                               struct error *err)
{
    strv_foreach (place, &changeset->removed) {
        auto_free char *record = path_join(place, RECORD_FILE), *path = path_join(corpus, place);
        auto_free char *parent = path_parent(path);
        if (replaced != strset_has(&changeset->files, record))
            continue;
        if (!dir_remove(AT_FDCWD, path, err))
            return false;
        (void)rmdir(parent); /* succeeds only if that was the package's last version */
    }
    return true;
}

bool changeset_apply(const struct changeset *changeset, const char *corpus, struct error *err)
{
    if (!remove_directories(changeset, corpus, true, err))
        return false;
    for (size_t i = 0; i < changeset->files.list.count; i++) {
        const struct buffer *content = &changeset->contents[i];
        auto_free char *path = path_join(corpus, changeset->files.list.items[i]), *parent = path_parent(path);
        if (!dir_make_all(parent, 0777, err) ||
            !file_replace(path, buffer_text(content), content->length, 0666, FILE_SYNCED, err))
            return false;
    }
    return remove_directories(changeset, corpus, false, err);
}
