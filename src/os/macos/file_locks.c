/* The functions of os/file.h that deal with an entry's locks. Its owner may always take those off. */
#include "os/file.h"

#include "base/path.h"

#include <stdio.h>
#include <sys/acl.h>
#include <sys/attr.h>
#include <sys/kauth.h>

enum {
    LOCK_FLAGS = UF_IMMUTABLE | UF_APPEND | SF_IMMUTABLE | SF_APPEND
};

/* An ACL, as getattrlist() gives it and setattrlist() takes it. */
struct acl_attribute {
    attrreference_t reference;
    struct kauth_filesec security;
};

static struct attrlist attribute(attrgroup_t which)
{
    return (struct attrlist){.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = which};
}

static bool acl_denies(int dir, const char *name, enum file_locks which)
{
    struct attrlist list = attribute(ATTR_CMN_EXTENDED_SECURITY);
    struct {
        uint32_t length;
        attrreference_t reference;
        char data[KAUTH_FILESEC_SIZE(KAUTH_ACL_MAX_ENTRIES + 1)];
    } got = {0};
    /* An ACL can forbid that it be read. */
    if (getattrlistat(dir, name, &list, &got, sizeof got, FSOPT_NOFOLLOW) < 0)
        return errno == EACCES;
    const kauth_ace_rights_t spared = which == FILE_INNER_LOCKS ? KAUTH_VNODE_DELETE : 0;
    for (size_t i = 0; i < KAUTH_ACL_MAX_ENTRIES && KAUTH_FILESEC_SIZE(i + 1) <= got.reference.attr_length;
         i++) {
        struct kauth_ace entry;
        memcpy(&entry, got.data + KAUTH_FILESEC_SIZE(i), sizeof entry);
        if ((entry.ace_flags & KAUTH_ACE_KINDMASK) == KAUTH_ACE_DENY && (entry.ace_rights & ~spared))
            return true;
    }
    return false;
}

static bool remove_acl(int dir, const char *name, enum file_locks which)
{
    struct attrlist list = attribute(ATTR_CMN_EXTENDED_SECURITY);
    struct acl_attribute none = {
        .reference = {offsetof(struct acl_attribute, security), KAUTH_FILESEC_SIZE(0)},
        .security = {.fsec_magic = KAUTH_FILESEC_MAGIC, .fsec_acl.acl_entrycount = KAUTH_FILESEC_NOACL},
    };
    return acl_denies(dir, name, which) &&
           setattrlistat(dir, name, &list, &none, sizeof none, FSOPT_NOFOLLOW) == 0;
}

/* The other flags stay, if they can be read: one says that the file is compressed. */
static bool remove_flags(int dir, const char *name)
{
    struct attrlist list = attribute(ATTR_CMN_FLAGS);
    struct stat status = {.st_flags = 0};
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? !(status.st_flags & LOCK_FLAGS)
                                                              : errno != EACCES)
        return false;
    uint32_t flags = status.st_flags & ~(uint32_t)LOCK_FLAGS;
    return setattrlistat(dir, name, &list, &flags, sizeof flags, FSOPT_NOFOLLOW) == 0;
}

/* An ACL can hide the flags, and a flag can keep the ACL from being changed. */
bool file_unlock(int dir, const char *name, enum file_locks which)
{
    const int saved = errno;
    bool removed = remove_acl(dir, name, which);
    if (remove_flags(dir, name)) {
        remove_acl(dir, name, which);
        removed = true;
    }
    errno = saved;
    return removed;
}

/* After a failure: whether it was a refusal, and there was a lock to take off. */
static bool unlock_refused(int dir, const char *name)
{
    if (errno != EPERM && errno != EACCES)
        return false;
    auto_free char *parent = path_parent(name);
    const bool above = file_unlock(dir, parent, FILE_INNER_LOCKS);
    return file_unlock(dir, name, FILE_ALL_LOCKS) || above;
}

bool file_unlink(int dir, const char *name, int flags)
{
    return unlinkat(dir, name, flags) == 0 || (unlock_refused(dir, name) && unlinkat(dir, name, flags) == 0);
}

bool file_rename(int from_dir, const char *from, int to_dir, const char *to, enum file_rename how)
{
    static const unsigned flags[] = {
        [FILE_REPLACE] = 0, [FILE_NO_REPLACE] = RENAME_EXCL, [FILE_EXCHANGE] = RENAME_SWAP};
    if (renameatx_np(from_dir, from, to_dir, to, flags[how]) == 0)
        return true;
    if (errno == ENOTSUP)
        errno = EINVAL;
    const bool source = unlock_refused(from_dir, from), target = unlock_refused(to_dir, to);
    return (source || target) && renameatx_np(from_dir, from, to_dir, to, flags[how]) == 0;
}
