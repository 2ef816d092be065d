/* Places of the system's that a grant treats apart. Each table ends with NULL. */
#pragma once

/* The kernel's own: processes, devices and settings. No jail opens them further than its base profile does.
 */
extern const char *const system_kernel_dirs[];
/* Where every program keeps its temporary files. */
extern const char *const system_temporary_dirs[];
/* What programs keep there that is a credential, and that they later run. A final '*' is any ending. */
extern const char *const system_temporary_secrets[];
extern const char *const system_temporary_code[];
/* The users' homes. A path that ends in '/' holds them. */
extern const char *const system_homes[];
/* Passwords and keys. A final '*' stands for any ending. */
extern const char *const system_secrets[];
/* Where the system finds what to run by itself, beside its program directories. */
extern const char *const system_startup_dirs[];
