/*
 * Linked into the static binary alone. The host's NSS modules are made for the host's C library, and would
 * crash this one, so names come from /etc/hosts and DNS, which are built in.
 */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_lookups(void)
{
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
