#include "jail/capability.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

bool capability_drop_all(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    const struct __user_cap_data_struct none[2] = {0};
    return syscall(SYS_capset, &header, none) == 0;
}

bool capability_swap_effective(uint64_t *effective)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    if (syscall(SYS_capget, &header, sets) < 0)
        return false;
    const uint64_t wanted = *effective;
    *effective = sets[0].effective | (uint64_t)sets[1].effective << 32;
    sets[0].effective = (uint32_t)wanted;
    sets[1].effective = (uint32_t)(wanted >> 32);
    return wanted == *effective || syscall(SYS_capset, &header, sets) == 0;
}
