#include "base/compiled_program.h"

#include <string.h>

/* A Java class starts as a universal file does, and has its version where that has its count of programs. */
enum {
    OLDEST_JAVA = 45
};

bool compiled_program_starts(const char start[static COMPILED_PROGRAM_BYTES])
{
    if (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "\xcf\xfa\xed\xfe", 4) == 0)
        return true;
    const bool is_universal =
        memcmp(start, "\xca\xfe\xba\xbe\0\0\0", 7) == 0 || memcmp(start, "\xca\xfe\xba\xbf\0\0\0", 7) == 0;
    return is_universal && (unsigned char)start[7] < OLDEST_JAVA;
}
