#include "managers/formats/inflate.h"

#include "base/auto.h"

#include <stdint.h>
#include <string.h>

enum {
    MOST_BITS = 15,
    END_OF_BLOCK = 256,
    LITERAL_SYMBOLS = 288,
    LENGTH_SYMBOLS = 29,
    DISTANCE_SYMBOLS = 30,
    LONGEST_MATCH = 258,
};

struct stream {
    const unsigned char *in;
    size_t bits, bits_read;
    char *out;
    size_t size, written;
    bool broken;
};

/* A canonical Huffman code: how many words it has of each length, and the symbols in the words' order. */
struct code {
    uint16_t counts[MOST_BITS + 1];
    uint16_t symbols[LITERAL_SYMBOLS];
};

static unsigned take_bits(struct stream *stream, unsigned count)
{
    unsigned value = 0;
    stream->broken |= stream->bits - stream->bits_read < count;
    for (unsigned i = 0; !stream->broken && i < count; i++, stream->bits_read++)
        value |= (stream->in[stream->bits_read / 8] >> stream->bits_read % 8 & 1U) << i;
    return value;
}

static struct code make_code(const uint8_t *lengths, size_t count)
{
    struct code code = {0};
    size_t placed = 0;
    for (unsigned length = 1; length <= MOST_BITS; length++) {
        for (size_t symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            code.symbols[placed++] = (uint16_t)symbol;
            code.counts[length]++;
        }
    }
    return code;
}

/* `rank` is the place of the bits so far among the words of their length. */
static unsigned take_symbol(struct stream *stream, const struct code *code)
{
    unsigned rank = 0, shorter = 0;
    for (unsigned length = 1; length <= MOST_BITS; length++) {
        rank = rank * 2 + take_bits(stream, 1);
        if (rank < code->counts[length])
            return code->symbols[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    stream->broken = true;
    return 0;
}

/* Lengths and distances come in groups of symbols, and each group after the second has one more extra bit. */
static size_t take_offset(struct stream *stream, unsigned symbol, unsigned group)
{
    if (symbol < group)
        return symbol;
    const unsigned extra = symbol / group - 1;
    return ((size_t)(group + symbol % group) << extra) + take_bits(stream, extra);
}

static void put_byte(struct stream *stream, unsigned byte)
{
    stream->broken |= stream->written == stream->size;
    if (!stream->broken)
        stream->out[stream->written++] = (char)byte;
}

static void repeat_match(struct stream *stream, unsigned symbol, const struct code *distances)
{
    const size_t length = symbol == LENGTH_SYMBOLS - 1 ? LONGEST_MATCH : 3 + take_offset(stream, symbol, 4);
    const unsigned far = take_symbol(stream, distances);
    const size_t distance = 1 + take_offset(stream, far, 2);
    stream->broken |= symbol >= LENGTH_SYMBOLS || far >= DISTANCE_SYMBOLS || distance > stream->written;
    for (size_t i = 0; !stream->broken && i < length; i++)
        put_byte(stream, (unsigned char)stream->out[stream->written - distance]);
}

/* `lengths` has those of the literals' code, and then those of the distances'. */
static void take_coded(struct stream *stream, const uint8_t *lengths, size_t literal_count,
                       size_t distance_count)
{
    const struct code literals = make_code(lengths, literal_count),
                      distances = make_code(lengths + literal_count, distance_count);
    for (unsigned symbol; !stream->broken && (symbol = take_symbol(stream, &literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK)
            put_byte(stream, symbol);
        else
            repeat_match(stream, symbol - END_OF_BLOCK - 1, &distances);
    }
}

static void take_stored_block(struct stream *stream)
{
    take_bits(stream, (unsigned)(-stream->bits_read % 8));
    const unsigned length = take_bits(stream, 16);
    const unsigned complement = take_bits(stream, 16);
    stream->broken |= (length ^ complement) != UINT16_MAX;
    for (unsigned i = 0; !stream->broken && i < length; i++)
        put_byte(stream, take_bits(stream, 8));
}

static void take_fixed_block(struct stream *stream)
{
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS];
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        lengths[i] = i >= LITERAL_SYMBOLS ? 5 : i < 144 || i >= 280 ? 8 : i < END_OF_BLOCK ? 9 : 7;
    take_coded(stream, lengths, LITERAL_SYMBOLS, DISTANCE_SYMBOLS);
}

static void take_dynamic_block(struct stream *stream)
{
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    /* For the symbols 16, which repeats a length, and 17 and 18, which stand for zeros. */
    static const struct {
        unsigned least, bits;
    } runs[] = {{3, 2}, {3, 3}, {11, 7}};
    const size_t literal_count = 257 + take_bits(stream, 5);
    const size_t total = literal_count + 1 + take_bits(stream, 5);
    uint8_t header[COUNT_OF(order)] = {0}, lengths[LITERAL_SYMBOLS + 32] = {0};
    for (size_t i = 0, count = 4 + take_bits(stream, 4); i < count; i++)
        header[order[i]] = (uint8_t)take_bits(stream, 3);
    const struct code code = make_code(header, COUNT_OF(header));
    for (size_t at = 0; !stream->broken && at < total;) {
        const unsigned symbol = take_symbol(stream, &code);
        const size_t run =
            symbol < 16 ? 1 : runs[symbol - 16].least + take_bits(stream, runs[symbol - 16].bits);
        stream->broken |= run > total - at || (symbol == 16 && !at);
        if (!stream->broken)
            memset(lengths + at, symbol < 16 ? (int)symbol : symbol == 16 ? lengths[at - 1] : 0, run);
        at += run;
    }
    take_coded(stream, lengths, literal_count, total - literal_count);
}

bool inflate_exactly(const char *in, size_t length, char *out, size_t size)
{
    static void (*const blocks[])(struct stream *) = {take_stored_block, take_fixed_block,
                                                      take_dynamic_block};
    struct stream stream = {.in = (const unsigned char *)in, .bits = length * 8, .size = size};
    stream.out = out;
    for (bool last = false; !last && !stream.broken;) {
        last = take_bits(&stream, 1);
        const unsigned type = take_bits(&stream, 2);
        if (type >= COUNT_OF(blocks))
            return false;
        blocks[type](&stream);
    }
    return !stream.broken && stream.written == size;
}
