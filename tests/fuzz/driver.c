/*
 * Runs a fuzz target on its seeds, then on RUNS mutations of them. The same arguments give the same inputs,
 * and no compiler support is needed. Each input is first written to LAST, where a crash leaves it.
 *
 *   NAME_fuzz SEED RUNS LAST FILE...
 */
#include "base/mem.h"
#include "base/str.h"
#include "fuzz/fuzz.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_SEED_BYTES = 1 << 20,
    MOST_CHANGES = 4,
    MOST_SPAN = 32,
};

struct run {
    uint64_t random;
    struct buffer *seeds;
    size_t seed_count;
    int last;
};

/* A number below `bound`, or 0 if there is none. */
static size_t pick(struct run *run, size_t bound)
{
    run->random = run->random * 6364136223846793005U + 1442695040888963407U;
    return bound ? (run->random >> 33) % bound : 0;
}

static void replace(struct buffer *input, size_t at, size_t length, const void *bytes, size_t count)
{
    const size_t end = at + length < input->length ? at + length : input->length;
    struct buffer changed = {0};
    buffer_add(&changed, buffer_text(input), at);
    buffer_add(&changed, bytes, count);
    buffer_add(&changed, buffer_text(input) + end, input->length - end);
    buffer_free(input);
    *input = changed;
}

static void mutate(struct run *run, struct buffer *input)
{
    static const char edges[] = "\x00\x01\x7f\x80\xc0\xff\r\n\t \"\\/.:,-09{}[]";
    const struct buffer *other = &run->seeds[pick(run, run->seed_count)];
    const size_t at = pick(run, input->length + 1), from = pick(run, other->length);
    const size_t span = pick(run, other->length - from + 1);
    const uint8_t any = (uint8_t)pick(run, 256);
    const uint8_t near = (uint8_t)((uint8_t)buffer_text(input)[at] + pick(run, 5) - 2);
    const size_t overwritten = pick(run, 2), edge = pick(run, sizeof edges - 1), gap = pick(run, MOST_SPAN);
    const struct {
        size_t length;
        const void *bytes;
        size_t count;
    } changes[] = {
        {overwritten, &any, 1},
        {overwritten, &edges[edge], 1},
        {1, &near, 1},
        {gap, "", 0},
        {input->length, "", 0},
        {0, buffer_text(other) + from, span},
        {span % MOST_SPAN, buffer_text(other) + from, span % MOST_SPAN},
    };
    const size_t kind = pick(run, COUNT_OF(changes));
    replace(input, at, changes[kind].length, changes[kind].bytes, changes[kind].count);
}

/* The target gets an allocation of the exact size, so that a sanitizer sees a read past its end. */
static void feed(const struct run *run, const struct buffer *input)
{
    auto_free uint8_t *exact = mem_alloc(input->length ? input->length : 1, 1);
    memcpy(exact, buffer_text(input), input->length);
    FUZZ_REQUIRE(pwrite(run->last, exact, input->length, 0) == (ssize_t)input->length);
    FUZZ_REQUIRE(ftruncate(run->last, (off_t)input->length) == 0);
    LLVMFuzzerTestOneInput(exact, input->length);
}

int main(int argc, char **argv)
{
    struct run run = {0};
    uint64_t runs;
    if (argc < 5 || !str_to_number(argv[1], UINT32_MAX, &run.random) ||
        !str_to_number(argv[2], UINT32_MAX, &runs)) {
        fprintf(stderr, "usage: %s SEED RUNS LAST FILE...\n", argv[0]);
        return 2;
    }
    run.last = open(argv[3], O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    FUZZ_REQUIRE(run.last >= 0);
    for (int i = 4; i < argc; i++) {
        struct error err;
        struct buffer *seed = MEM_APPEND(run.seeds, run.seed_count);
        FUZZ_REQUIRE(file_read(AT_FDCWD, argv[i], MOST_SEED_BYTES, seed, &err));
        feed(&run, seed);
    }
    while (runs--) {
        const struct buffer *seed = &run.seeds[pick(&run, run.seed_count)];
        auto_buffer struct buffer input = {0};
        buffer_add(&input, buffer_text(seed), seed->length);
        for (size_t changes = 1 + pick(&run, MOST_CHANGES); changes; changes--)
            mutate(&run, &input);
        feed(&run, &input);
    }
    for (size_t i = 0; i < run.seed_count; i++)
        buffer_free(&run.seeds[i]);
    free(run.seeds);
    return 0;
}
