#include "stage/rescue.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/jailed.h"
#include "stage/delta.h"

#include <string.h>

/* Beside a directory of saved files: a link to the project, until the user has been told. */
#define UNTOLD ".untold"

bool rescue_is_worth_retrying(int code)
{
    return code == ENOSPC || code == EDQUOT || code == EIO || code == EROFS || code == EMFILE ||
           code == ENFILE || code == ENOMEM || code == EINTR;
}

static bool open_directory(const struct txn *txn, struct error *err)
{
    auto_free char *parent = path_parent(txn->rescue_dir), *untold = str_format("%s" UNTOLD, txn->rescue_dir);
    return dir_make_all(parent, 0700, err) &&
           (symlink(txn->metadata->project, untold) == 0 || errno == EEXIST ||
            error_errno(err, "write %s", untold)) &&
           dir_make_all(txn->rescue_dir, 0700, err);
}

struct saving {
    const struct txn *txn;
    const struct rescue *rescue;
    struct walk walk;
    bool opened;
};

static bool is_passed_over(const struct saving *saving, const struct error *err)
{
    return saving->rescue->lenient && !rescue_is_worth_retrying(err->code);
}

/* A hard link takes no room, and the stage never writes to a file that it replaces. */
static bool save_file(struct saving *saving, const char *from, struct error *err)
{
    const char *path = buffer_text(&saving->walk.path);
    auto_free char *twin = saving->rescue->twin ? path_join(saving->rescue->twin, path) : NULL;
    if (twin && delta_is_same_content(from, twin))
        return true;
    if (!saving->opened && !(saving->opened = open_directory(saving->txn, err)))
        return false;
    auto_free char *real = path_join(saving->rescue->real, path);
    auto_buffer struct buffer to = {0};
    for (buffer_addf(&to, "%s%s", saving->txn->rescue_dir, real); path_exists(to.data); buffer_adds(&to, "~"))
        if (delta_is_same_content(from, to.data))
            return true;
    const struct replace_options replace = {.temp_name = saving->txn->temp_name, .link = true};
    return (nofollow_make_parents(to.data, err) && dir_copy_over(from, to.data, &replace, err)) ||
           is_passed_over(saving, err);
}

static bool save_entry(struct saving *saving, struct error *err)
{
    auto_free char *from = path_join(saving->rescue->from, buffer_text(&saving->walk.path));
    struct stat status;
    auto_strv struct strv names = {0};
    if (!nofollow_stat_or_absent(from, &status, err) ||
        (S_ISDIR(status.st_mode) && !dir_list(AT_FDCWD, from, &names, err)))
        return is_passed_over(saving, err);
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
        return file_time_is_before(status.st_mtim, saving->rescue->since) || save_file(saving, from, err);
    strv_foreach (name, &names) {
        if (walk_enter(&saving->walk, name, err) ? !save_entry(saving, err) : !is_passed_over(saving, err))
            return false;
        walk_leave(&saving->walk);
    }
    return true;
}

bool rescue_save(const struct txn *txn, const struct rescue *rescue, struct error *err)
{
    struct saving saving = {txn, rescue, {.root = rescue->real, .limits = &stage_rollback_limits}, false};
    const bool saved = save_entry(&saving, err);
    walk_free(&saving.walk);
    return saved || error_wrap(err, "keep a copy in %s", txn->rescue_dir);
}

bool rescue_batch_save(struct rescue_batch *batch, const char *path, struct error *err)
{
    if (jailed_here())
        return error_set(err, "%s stays, since no copy of it can be saved from inside a jail", path);
    if (!batch->txn.metadata) {
        auto_free char *id = hash_random_hex(sizeof batch->txn.id);
        metadata_free(&batch->metadata);
        if (!metadata_find(&batch->metadata, batch->project, err))
            return false;
        txn_init(&batch->txn, &batch->metadata, batch->user_dirs, strtoull(id, NULL, 16));
    }
    return rescue_save(&batch->txn, &(struct rescue){.from = path, .real = path}, err);
}

void rescue_batch_free(struct rescue_batch *batch)
{
    txn_free(&batch->txn);
    metadata_free(&batch->metadata);
}

void rescue_take_untold(const struct user_dirs *user_dirs, const char *project, struct strv *dirs)
{
    auto_free char *parent = path_join(user_dirs->state, TXN_RESCUED);
    auto_strv struct strv names = {0};
    struct error ignored; /* a later run tells of them */
    dir_list(AT_FDCWD, parent, &names, &ignored);
    strv_foreach (name, &names) {
        auto_free char *untold = path_join(parent, name);
        auto_free char *owner = str_ends(name, UNTOLD) ? nofollow_read_link(AT_FDCWD, untold) : NULL;
        if (!str_equal(owner, project))
            continue;
        auto_free char *dir = str_copy_n(untold, strlen(untold) - strlen(UNTOLD));
        if (path_exists(dir))
            strv_add(dirs, dir);
        unlink(untold);
    }
}

void rescue_mark_told(const char *dir)
{
    auto_free char *untold = str_format("%s" UNTOLD, dir);
    unlink(untold); /* if it stays, the user is only told again */
}
