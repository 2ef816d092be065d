#include "os/jailed.h"

#include "os/macos/seatbelt.h"

#include <unistd.h>

bool jailed_here(void)
{
    const pid_t self = getpid();
    return seatbelt_confines(self) && seatbelt_permits_service(self, SEATBELT_JAIL_SERVICE) &&
           !seatbelt_permits_service(self, SEATBELT_DECOY_SERVICE);
}
