/* The seccomp filter: calls on the allow-list run, and every other call waits for the supervisor. */
#pragma once

/* Calls that are trapped only in the jails that need it. A filter is built for each combination. */
enum filter_option {
    FILTER_TRAP_LOOKUPS = 1, /* stat and access, so that they see shadows */
    FILTER_TRAP_SIGNALS = 2, /* where neither Landlock nor a pid namespace keeps signals inside */
    FILTER_VARIANTS = 4,
};

/* Confines the calling thread, which has set no_new_privs. Returns the listener. Sets errno. */
int filter_install(unsigned options);
