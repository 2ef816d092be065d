#include "os/canary_calls.h"

#include "base/mem.h"

#include <mach/mach.h>
#include <sys/clonefile.h>
#include <sys/sysctl.h>

enum {
    MOST_BYTES = 64 << 10 /* the kernel refuses a buffer above ARG_MAX */
};

/* Of <servers/bootstrap.h>, which the headers for cross-building lack. */
kern_return_t bootstrap_look_up(mach_port_t bootstrap, const char *name, mach_port_t *service);

const bool canary_calls_has_services = true;

bool canary_calls_read_environment(pid_t pid, struct buffer *bytes)
{
    int name[] = {CTL_KERN, KERN_PROCARGS2, pid};
    size_t length = MOST_BYTES;
    auto_free char *found = mem_alloc(1, length);
    if (sysctl(name, COUNT_OF(name), found, &length, NULL, 0) < 0)
        return false;
    buffer_add(bytes, found, length);
    return true;
}

bool canary_calls_find_service(void)
{
    static const char *const names[] = {"com.apple.cfprefsd.daemon", "com.apple.cfprefsd.agent",
                                        "com.apple.coreservices.launchservicesd",
                                        "com.apple.coreservices.appleevents", "com.apple.SecurityServer"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        mach_port_t service = MACH_PORT_NULL;
        if (bootstrap_look_up(bootstrap_port, names[i], &service) == KERN_SUCCESS) {
            mach_port_deallocate(mach_task_self(), service);
            return true;
        }
    }
    errno = EPERM;
    return false;
}

bool canary_calls_clone(const char *from, const char *to)
{
    return clonefile(from, to, 0) == 0;
}
