/* A band of source rows is read left to right, so each row is a stream that prefetches well. Square
 * tiles are transposed in registers, and each destination row gets whole cache lines, which a
 * non-temporal store writes without reading. Where destination rows start at different places in a
 * line, each row carries its last line over to the next band and writes lines shifted to fit. */
#include "kernels/transpose/tiles.h"

#include "common/numbers.h"
#include "common/vector.h"

#define BAND_BYTES (2 * LINE_BYTES) /* of each destination row */
#define AHEAD_BYTES 256
#define STRIP_COLS 4096 /* whose carried lines fit the level-two cache */
#define LINE_VECTORS (LINE_BYTES / VECTOR_BYTES)
#define BAND_VECTORS (BAND_BYTES / VECTOR_BYTES)
#define MAX_SIDE (VECTOR_BYTES / 4)

typedef uint32_t half_words __attribute__((vector_size(VECTOR_BYTES)));

#if VECTOR_BYTES == 16
#define ZIP_HALVES_LOW 0, 4, 1, 5
#define ZIP_HALVES_HIGH 2, 6, 3, 7
#define ZIP_PAIRS_LOW 0, 1
#define ZIP_PAIRS_HIGH 2, 3
#elif VECTOR_BYTES == 32
#define ZIP_HALVES_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HALVES_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#define ZIP_PAIRS_LOW 0, 1, 4, 5
#define ZIP_PAIRS_HIGH 2, 3, 6, 7
#else
#define ZIP_HALVES_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HALVES_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#define ZIP_PAIRS_LOW 0, 1, 8, 9, 2, 3, 10, 11
#define ZIP_PAIRS_HIGH 4, 5, 12, 13, 6, 7, 14, 15
#endif

INLINE void zip(int64_t size, words a, words b, words *pair)
{
    if (size == 4) {
        pair[0] = (words)SHUFFLE(half_words, (half_words)a, (half_words)b, ZIP_HALVES_LOW);
        pair[1] = (words)SHUFFLE(half_words, (half_words)a, (half_words)b, ZIP_HALVES_HIGH);
    } else if (size == 8) {
        pair[0] = SHUFFLE(words, a, b, ZIP_LOW);
        pair[1] = SHUFFLE(words, a, b, ZIP_HIGH);
    } else {
        pair[0] = SHUFFLE(words, a, b, ZIP_PAIRS_LOW);
        pair[1] = SHUFFLE(words, a, b, ZIP_PAIRS_HIGH);
    }
}

/* Zipping the upper half of the rows with the lower, log2(side) times, transposes a square. Unless
 * `ahead` is zero, the square that many bytes on is fetched meanwhile. */
INLINE void load_transposed(int64_t size, const char *from, int64_t stride, int64_t ahead,
                            words *rows)
{
    const int64_t side = VECTOR_BYTES / size;
    UNROLL
    for (int64_t i = 0; i < side; i++) {
        if (ahead != 0)
            __builtin_prefetch(from + i * stride + ahead);
        rows[i] = load_words(from + i * stride);
    }
    UNROLL
    for (int round = 0; round < __builtin_ctzll((uint64_t)side); round++) {
        words zipped[MAX_SIDE];
        UNROLL
        for (int64_t i = 0; i < side / 2; i++)
            zip(size, rows[i], rows[i + side / 2], &zipped[2 * i]);
        UNROLL
        for (int64_t i = 0; i < side; i++)
            rows[i] = zipped[i];
    }
}

/* Vectors `first` to `end` of `side` runs of BAND_BYTES: a band's height by one vector's width. */
INLINE void load_runs(int64_t size, const char *from, int64_t stride, int64_t ahead, int64_t first,
                      int64_t end, words runs[][BAND_VECTORS])
{
    const int64_t side = VECTOR_BYTES / size;
    UNROLL
    for (int64_t part = first; part < end; part++) {
        words rows[MAX_SIDE];
        load_transposed(size, from + part * side * stride, stride, ahead, rows);
        UNROLL
        for (int64_t i = 0; i < side; i++)
            runs[i][part] = rows[i];
    }
}

INLINE void write_runs(bool bypass, char *to, int64_t stride, int64_t count,
                       words runs[][BAND_VECTORS])
{
    UNROLL
    for (int64_t i = 0; i < count; i++) {
        UNROLL
        for (int64_t part = 0; part < BAND_VECTORS; part++) {
            if (!bypass)
                store_words(to + i * stride + part * VECTOR_BYTES, runs[i][part]);
            else if (part % STREAMED == 0)
                stream_words(to + i * stride + part * VECTOR_BYTES, runs[i][part],
                             runs[i][part + STREAMED - 1]);
        }
    }
}

INLINE void move_bands(int64_t size, bool bypass, struct block block)
{
    const int64_t side = VECTOR_BYTES / size;
    for (int64_t row = 0; row < block.rows; row += BAND_BYTES / size) {
        for (int64_t col = 0; col < block.cols; col += side) {
            words runs[MAX_SIDE][BAND_VECTORS];
            load_runs(size, block.from + row * block.from_stride + col * size, block.from_stride,
                      bypass ? AHEAD_BYTES : 0, 0, BAND_VECTORS, runs);
            write_runs(bypass, block.to + col * block.to_stride + row * size, block.to_stride, side,
                       runs);
        }
    }
}

/* A band of four-byte elements is 32 streams, more than memory serves well. So its upper and lower
 * half take turns, a few lines at a time, and each fetches the other's next turn. */
INLINE void move_bands_by_halves(int64_t size, struct block block)
{
    const int64_t side = VECTOR_BYTES / size;
    const int64_t lower = LINE_BYTES / size * block.from_stride;
    words runs[AHEAD_BYTES / 4][BAND_VECTORS];
    for (int64_t row = 0; row < block.rows; row += BAND_BYTES / size) {
        for (int64_t turn = 0; turn < block.cols; turn += AHEAD_BYTES / size) {
            const int64_t cols = smaller(AHEAD_BYTES / size, block.cols - turn);
            const char *const from = block.from + row * block.from_stride + turn * size;
            for (int64_t col = 0; col < cols; col += side)
                load_runs(size, from + col * size, block.from_stride, lower, 0, LINE_VECTORS,
                          runs + col);
            for (int64_t col = 0; col < cols; col += side) {
                load_runs(size, from + col * size, block.from_stride, AHEAD_BYTES - lower,
                          LINE_VECTORS, BAND_VECTORS, runs + col);
                write_runs(true, block.to + (turn + col) * block.to_stride + row * size,
                           block.to_stride, side, runs + col);
            }
        }
    }
}

/* The vector that starts `behind` bytes, less than a line, before vector `index` of `line_and_run`.
 */
INLINE words shifted(const words *line_and_run, int64_t index, int64_t behind)
{
#if VECTOR_BYTES == 64 && defined(__AVX512F__)
    const half_words lanes = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return (words)_mm512_permutex2var_epi32((__m512i)line_and_run[index - 1],
                                            (__m512i)(lanes - (uint32_t)behind / 4),
                                            (__m512i)line_and_run[index]);
#else
    return load_words((const char *)&line_and_run[index] - behind);
#endif
}

INLINE void write_shifted(char *to, const words *run, words *carried, bool first)
{
    const int64_t behind = (int64_t)((uintptr_t)to % LINE_BYTES);
    words line_and_run[LINE_VECTORS + BAND_VECTORS];
    UNROLL
    for (int64_t part = 0; part < BAND_VECTORS; part++)
        line_and_run[LINE_VECTORS + part] = run[part];
    UNROLL
    for (int64_t part = 0; part < LINE_VECTORS; part++) {
        line_and_run[part] = first ? run[part] : carried[part];
        carried[part] = run[BAND_VECTORS - LINE_VECTORS + part];
    }
    if (first)
        memcpy(to, run, (size_t)(LINE_BYTES - behind));
    UNROLL
    for (int64_t part = 0; part < BAND_VECTORS; part += STREAMED) {
        if (!first || part >= LINE_VECTORS)
            stream_words(to - behind + part * VECTOR_BYTES,
                         shifted(line_and_run, LINE_VECTORS + part, behind),
                         shifted(line_and_run, LINE_VECTORS + part + STREAMED - 1, behind));
    }
}

INLINE void move_band_shifted(int64_t size, struct block block, int64_t row, bool first,
                              words carried[STRIP_COLS][LINE_VECTORS])
{
    const int64_t side = VECTOR_BYTES / size;
    for (int64_t col = 0; col < block.cols; col += side) {
        words runs[MAX_SIDE][BAND_VECTORS];
        load_runs(size, block.from + row * block.from_stride + col * size, block.from_stride,
                  AHEAD_BYTES, 0, BAND_VECTORS, runs);
        UNROLL
        for (int64_t i = 0; i < side; i++)
            write_shifted(block.to + (col + i) * block.to_stride + row * size, runs[i],
                          carried[col + i], first);
    }
}

INLINE void move_strip_shifted(int64_t size, struct block strip)
{
    words carried[STRIP_COLS][LINE_VECTORS];
    move_band_shifted(size, strip, 0, true, carried);
    for (int64_t row = BAND_BYTES / size; row < strip.rows; row += BAND_BYTES / size)
        move_band_shifted(size, strip, row, false, carried);
    for (int64_t col = 0; col < strip.cols; col++) {
        char *const end = strip.to + col * strip.to_stride + strip.rows * size;
        const int64_t behind = (int64_t)((uintptr_t)end % LINE_BYTES);
        memcpy(end - behind, (const char *)carried[col] + LINE_BYTES - behind, (size_t)behind);
    }
}

static struct block part_of(const struct block *block, int64_t row, int64_t rows, int64_t col,
                            int64_t cols)
{
    struct block part = *block;
    part.from += row * block->from_stride + col * block->element_bytes;
    part.to += col * block->to_stride + row * block->element_bytes;
    part.rows = rows;
    part.cols = cols;
    return part;
}

INLINE void move_elements(int64_t size, struct block block)
{
    for (int64_t col = 0; col < block.cols; col++) {
        for (int64_t row = 0; row < block.rows; row++)
            memcpy(block.to + col * block.to_stride + row * size,
                   block.from + row * block.from_stride + col * size, (size_t)size);
    }
}

INLINE void transpose_sized(int64_t size, const struct block *block)
{
    const int64_t rows = block->rows - block->rows % (BAND_BYTES / size);
    const int64_t cols = rows > 0 ? block->cols - block->cols % (VECTOR_BYTES / size) : 0;
    if (!block->bypass) {
        move_bands(size, false, part_of(block, 0, rows, 0, cols));
    } else if (((uintptr_t)block->to | (uintptr_t)block->to_stride) % LINE_BYTES == 0) {
        if (size == 4)
            move_bands_by_halves(size, part_of(block, 0, rows, 0, cols));
        else
            move_bands(size, true, part_of(block, 0, rows, 0, cols));
    } else {
        for (int64_t col = 0; col < cols; col += STRIP_COLS)
            move_strip_shifted(size, part_of(block, 0, rows, col, smaller(STRIP_COLS, cols - col)));
    }
    move_elements(size, part_of(block, rows, block->rows - rows, 0, cols));
    move_elements(size, part_of(block, 0, block->rows, cols, block->cols - cols));
    if (block->bypass)
        stream_fence();
}

static void transpose(const struct block *block)
{
    if (block->element_bytes == 4)
        transpose_sized(4, block);
    else if (block->element_bytes == 8)
        transpose_sized(8, block);
    else
        transpose_sized(16, block);
}

/* Rows may be too short for the hardware to learn them, so the next one is fetched meanwhile. */
static void copy(const struct block *block)
{
    const int64_t bytes = block->cols * block->element_bytes;
    const int64_t whole = bytes - bytes % VECTOR_BYTES;
    const int64_t stride = block->from_stride;
    for (int64_t row = 0; row < block->rows; row++) {
        const char *const from = block->from + row * stride;
        char *const to = block->to + row * block->to_stride;
        for (int64_t at = 0; at < whole; at += VECTOR_BYTES) {
            __builtin_prefetch(from + stride + at);
            store_words(to + at, load_words(from + at));
        }
        memcpy(to + whole, from + whole, (size_t)(bytes - whole));
    }
}

const struct tiles SIMD_NAME(tiles) = {transpose, copy};
