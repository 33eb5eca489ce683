#include "kernels/transpose/pattern.h"

/* An odd multiplier maps indices one to one. */
#define ODD UINT64_C(0x9e3779b97f4a7c15)

/* Rows of `length` elements, where element k of row r has the index first + r * down + k * along.
 */
struct walk {
    void *data;
    int64_t rows, length;
    int64_t first, down, along;
};

static uint64_t wide_bits(int64_t index)
{
    return (uint64_t)(index + 1) * ODD;
}

/* One to one within each 2^32 elements, and shifted from one such run to the next. */
static uint32_t narrow_bits(int64_t index)
{
    return (uint32_t)wide_bits(index) + (uint32_t)(index >> 32) * UINT32_C(0x85ebca6b);
}

static void write_rows(const struct transpose *it, struct walk walk, uint64_t flip)
{
    const int64_t size = it->matrix.element_bytes;
#pragma omp parallel for schedule(static) num_threads(it->execution.threads)
    for (int64_t row = 0; row < walk.rows; row++) {
        uint32_t *const narrow = (uint32_t *)walk.data + row * walk.length;
        uint64_t *const wide = (uint64_t *)walk.data + row * walk.length * (size / 8);
        for (int64_t k = 0; k < walk.length; k++) {
            const int64_t index = walk.first + row * walk.down + k * walk.along;
            if (size == 4) {
                narrow[k] = narrow_bits(index) ^ (uint32_t)flip;
            } else if (size == 8) {
                wide[k] = wide_bits(index) ^ flip;
            } else {
                wide[2 * k] = wide_bits(2 * index) ^ flip;
                wide[2 * k + 1] = wide_bits(2 * index + 1) ^ flip;
            }
        }
    }
}

static struct walk result_walk(const struct transpose *it)
{
    const struct patch own = matrix_result_of(&it->matrix, it->execution.group.rank);
    return (struct walk){it->result, own.cols, own.rows, own.col, 1, it->matrix.cols};
}

void pattern_fill_source(const struct transpose *transpose)
{
    const struct patch own = matrix_source_of(&transpose->matrix, transpose->execution.group.rank);
    write_rows(
        transpose,
        (struct walk){transpose->source, own.rows, own.cols, own.row * own.cols, own.cols, 1}, 0);
}

void pattern_poison_result(const struct transpose *transpose)
{
    write_rows(transpose, result_walk(transpose), UINT64_MAX);
}

int64_t pattern_wrong_elements(const struct transpose *transpose)
{
    const struct walk walk = result_walk(transpose);
    const int64_t size = transpose->matrix.element_bytes;
    int64_t wrong = 0;
#pragma omp parallel for schedule(static) num_threads(transpose->execution.threads) reduction(+ : wrong)
    for (int64_t row = 0; row < walk.rows; row++) {
        const uint32_t *const narrow = (const uint32_t *)walk.data + row * walk.length;
        const uint64_t *const wide = (const uint64_t *)walk.data + row * walk.length * (size / 8);
        for (int64_t k = 0; k < walk.length; k++) {
            const int64_t index = walk.first + row * walk.down + k * walk.along;
            if (size == 4)
                wrong += narrow[k] != narrow_bits(index);
            else if (size == 8)
                wrong += wide[k] != wide_bits(index);
            else
                wrong += wide[2 * k] != wide_bits(2 * index) ||
                         wide[2 * k + 1] != wide_bits(2 * index + 1);
        }
    }
    return wrong;
}
