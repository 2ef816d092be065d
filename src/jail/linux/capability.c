#include "jail/linux/capability.h"

#include "base/auto.h"
#include "base/mem.h"
#include "base/str.h"

#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool capability_keep_only(uint32_t kept)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    const struct __user_cap_data_struct sets[2] = {{.effective = kept, .permitted = kept}};
    return syscall(SYS_capset, &header, sets) == 0;
}

uint32_t capability_over_files(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    if (syscall(SYS_capget, &header, sets) < 0)
        return 0;
    return sets[0].effective & (1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER);
}

static void join(gid_t group)
{
    const int count = getgroups(0, NULL);
    if (count < 0 || group_member(group))
        return;
    auto_free gid_t *groups = mem_alloc((size_t)count + 1, sizeof *groups);
    groups[count] = group;
    if (getgroups(count, groups) == count)
        setgroups((size_t)count + 1, groups);
}

void capability_join_groups(const char *dir)
{
    auto_free char *above = capability_over_files() ? str_copy(dir) : NULL;
    for (char *slash = above ? strchr(above, '\0') : NULL; slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        struct stat status;
        if (stat(above, &status) == 0 && status.st_uid != geteuid() &&
            (status.st_mode & (S_IXGRP | S_IXOTH)) == S_IXGRP)
            join(status.st_gid);
    }
}
