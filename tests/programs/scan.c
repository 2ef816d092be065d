/* scan PID FILE: exits with 0 if the file's bytes are in the process's memory, 1 if not, and 2 if it cannot
 * tell. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A sanitizer reserves terabytes. */
enum {
    MOST_MAPPING = 1 << 28
};

int main(int argc, char **argv)
{
    char path[64], needle[4096], line[4096];
    if (argc != 3)
        return 2;
    const ssize_t length = read(open(argv[2], O_RDONLY), needle, sizeof needle);
    snprintf(path, sizeof path, "/proc/%s/mem", argv[1]);
    const int memory = open(path, O_RDONLY);
    snprintf(path, sizeof path, "/proc/%s/maps", argv[1]);
    FILE *maps = fopen(path, "r");
    bool read_any = false;
    while (length > 0 && maps && fgets(line, sizeof line, maps)) {
        char *rest;
        const unsigned long start = strtoul(line, &rest, 16), size = strtoul(rest + 1, NULL, 16) - start;
        char *bytes = size <= MOST_MAPPING ? malloc(size) : NULL;
        const ssize_t got = bytes ? pread(memory, bytes, size, (off_t)start) : -1;
        const bool found = got > 0 && memmem(bytes, (size_t)got, needle, (size_t)length);
        free(bytes);
        if (found)
            return 0;
        read_any |= got > 0;
    }
    return read_any ? 1 : 2;
}
