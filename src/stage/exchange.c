#include "stage/exchange.h"

#include "base/str.h"

bool area_may_exchange(const struct area *area)
{
    return area->package && !area->excluded.count;
}

static bool has_identity(const char *path, const struct nofollow_identity *identity)
{
    return str_equal(nofollow_identify(path).text, identity->text);
}

bool area_is_superseded(const struct txn *txn, const struct area *area)
{
    if (!area->package)
        return false;
    const struct nofollow_identity now = nofollow_identify(area->path);
    if (!now.text[0])
        return nofollow_missing(errno);
    return !txn->relocated && !str_equal(now.text, area->was.text) && !str_equal(now.text, area->copy.text);
}

/*
 * The names alone do not show whether an exchange has happened. So the tree is called "moving" meanwhile, and
 * a recovery that finds that name goes by the identity of the original directory.
 */
bool area_exchange(const struct txn *txn, const struct area *area, const char *tree, struct error *err)
{
    auto_free char *moving = txn_file(txn, area, "moving");
    const bool forward = area->method == AREA_BOUND;
    if (!area_may_exchange(area))
        return true;
    const bool resumed = path_exists(moving);
    if (!resumed && !has_identity(forward ? area->path : tree, &area->was))
        return true;
    if (!resumed && !nofollow_rename(tree, moving, FILE_REPLACE))
        return error_errno(err, "rename %s", tree);
    if (!has_identity(forward ? area->path : moving, &area->was))
        return true;
    /* A directory cannot be moved while it is read-only. If chmod fails, the exchange does too. */
    if (!forward && access(area->path, W_OK) < 0)
        chmod(area->path, S_IRWXU);
    if (nofollow_rename(moving, area->path, FILE_EXCHANGE))
        return true;
    return nofollow_rename(moving, tree, FILE_REPLACE) || error_errno(err, "rename %s", moving);
}
