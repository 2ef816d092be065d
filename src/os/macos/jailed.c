#include "os/jailed.h"

#include "os/macos/seatbelt.h"

#include <unistd.h>

bool jailed_here(void)
{
    return seatbelt_has_tag(getpid(), SEATBELT_JAIL_SERVICE);
}
