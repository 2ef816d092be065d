/* How a compiled program starts, on any system. */
#pragma once

#include <stdbool.h>

enum {
    COMPILED_PROGRAM_BYTES = 8
};

/* ELF, Mach-O, or a universal file of those. A shorter file's start is filled with zeros. */
bool compiled_program_starts(const char start[static COMPILED_PROGRAM_BYTES]);
