#include "kernels/operations/data.h"

#include "common/clock.h"
#include "kernels/operations/run.h"

#include <math.h>
#include <string.h>

#define POISON 0xff /* a NaN or -1, and no byte of the data */
#define LATE_SECONDS 2e-3

enum { WORD_BYTES = 8, TERM_PERIOD = 7 };

/* A block's label tells it from its sender's other blocks: the rank that it is for, or its place in
 * a window. */
static uint64_t word_of(const struct mpi_call *it, int sender, int label, int64_t index)
{
    uint64_t state = (uint64_t)index + ((uint64_t)sender << 32) +
                     (uint64_t)label * UINT64_C(0xd1b54a32d192ed03) + (it->round << 56);
    return random_next(&state) & UINT64_C(0x7f7f7f7f7f7f7f7f);
}

/* A term of a reduction is a base that all ranks share, plus the rank's own part. Both are small
 * whole numbers, so a sum is exact in any order. The own part repeats with the index, so that the
 * expected results take no loop over the ranks for each element. */
static double base_of(const struct mpi_call *it, int label, int64_t index)
{
    return (double)(1 + word_of(it, 0, label, index) % 8);
}

static double own_part_of(const struct mpi_call *it, int rank, int64_t index)
{
    return (double)(((uint64_t)rank + (uint64_t)index + it->round) % TERM_PERIOD);
}

union element {
    uint64_t word;
    int32_t as_int;
    int64_t as_long;
    float as_float;
    double as_double;
};

static union element element_of(enum element_type type, double value)
{
    if (type == TYPE_INT)
        return (union element){.as_int = (int32_t)value};
    if (type == TYPE_LONG)
        return (union element){.as_long = (int64_t)value};
    return type == TYPE_FLOAT ? (union element){.as_float = (float)value}
                              : (union element){.as_double = value};
}

static bool holds_numbers(const struct mpi_call *it)
{
    return it->operation->reduces || it->operation->updates;
}

/* What a block should hold: one rank's data, or the reduction over `count` ranks `step` apart. */
struct content {
    int first, count, step;
    int label;
};

static struct content data_of(int rank, int label)
{
    return (struct content){.first = rank, .count = 1, .label = label};
}

static void reduce_own_parts(const struct mpi_call *it, const struct content *content,
                             double *parts)
{
    for (int index = 0; index < TERM_PERIOD; index++) {
        parts[index] = own_part_of(it, content->first, index);
        for (int i = 1; i < content->count; i++) {
            const double part = own_part_of(it, content->first + i * content->step, index);
            parts[index] = it->reduction == REDUCTION_SUM   ? parts[index] + part
                           : it->reduction == REDUCTION_MAX ? fmax(parts[index], part)
                                                            : fmin(parts[index], part);
        }
    }
}

static int64_t differing_bytes(const unsigned char *found, const void *expected, int bytes)
{
    if (bytes == WORD_BYTES ? memcmp(found, expected, WORD_BYTES) == 0
                            : bytes == 4 && memcmp(found, expected, 4) == 0)
        return 0; /* constant lengths compile to one comparison */
    int64_t wrong = 0;
    for (int i = 0; i < bytes; i++)
        wrong += found[i] != ((const unsigned char *)expected)[i];
    return wrong;
}

/* Writes a block's content, or else compares the block with it and returns the wrong bytes. It goes
 * number by number, or eight bytes at a time. The gaps of a strided type must keep their poison. */
static int64_t visit_block(const struct mpi_call *it, unsigned char *block, int elements,
                           const struct content *content, bool writes)
{
    const int64_t bytes = (int64_t)elements * element_bytes(it->type);
    const int unit = holds_numbers(it) ? element_bytes(it->type) : WORD_BYTES;
    const bool has_gaps = it->type == TYPE_STRIDED;
    const double bases = it->reduction == REDUCTION_SUM ? content->count : 1;
    double parts[TERM_PERIOD];
    reduce_own_parts(it, content, parts);
    int64_t wrong = 0;
    for (int64_t index = 0; index * unit < bytes; index++) {
        unsigned char *const at = block + index * unit * (has_gaps ? 2 : 1);
        const int length = (int)smaller(unit, bytes - index * unit);
        const union element expected =
            holds_numbers(it)
                ? element_of(it->type, bases * base_of(it, content->label, index) +
                                           parts[index % TERM_PERIOD])
                : (union element){.word = word_of(it, content->first, content->label, index)};
        if (writes)
            memcpy(at, &expected, (size_t)length);
        else
            wrong += differing_bytes(at, &expected, length) +
                     (has_gaps ? differing_bytes(at + unit, &(uint64_t){UINT64_MAX}, unit) : 0);
    }
    return wrong;
}

void call_reset(struct mpi_call *it)
{
    const int rank = it->group.rank;
    it->round++;
    unsigned char *block = it->out;
    for (int i = 0; i < it->out_blocks.count; i++) {
        const struct content content =
            data_of(rank, it->operation->splits ? call_destination(it, i) : i);
        visit_block(it, block, it->out_blocks.sizes[i], &content, true);
        block += (int64_t)it->out_blocks.sizes[i] * element_extent(it->type);
    }
    memset(it->in, POISON, (size_t)call_bytes(it, true));
    const struct content target = data_of(call_leads(it) ? call_partner(it) : rank, 0);
    if (it->operation->updates && !call_leads(it))
        visit_block(it, it->in, call_elements(it), &target, true);
    if (it->operation->is_atomic)
        visit_block(it, (unsigned char *)&it->compare, 1, &target, true);
    call_sync_window(it);
}

static struct content expected_in(const struct mpi_call *it, int block)
{
    const struct mpi_operation *const operation = it->operation;
    const int rank = it->group.rank;
    const int label = operation->splits ? rank : operation->windowed ? block : 0;
    if (!operation->reduces || (operation->fetches && call_leads(it)))
        return data_of(call_source(it, block), label);
    if (operation->updates)
        return (struct content){.first = call_partner(it), .count = 2, .step = it->group.size / 2};
    const int count = operation->sources == FROM_ALL
                          ? it->group.size
                          : rank + (operation->sources == FROM_LOWER_AND_SELF);
    return (struct content){.count = count, .step = 1, .label = label};
}

/* A barrier has no data to check. Instead, one rank arrives late, and each rank checks that it was
 * held up. The reduction makes sure that every clock has started before the late rank begins to
 * sleep. */
static int64_t left_early(struct mpi_call *it)
{
    const double start = clock_seconds();
    double nothing = 0;
    group_reduce(&it->group, &nothing, 1, MPI_SUM);
    if (it->round % (uint64_t)it->group.size == (uint64_t)it->group.rank)
        sleep_seconds(LATE_SECONDS);
    call_run(it);
    return clock_seconds() - start < LATE_SECONDS / 2;
}

int64_t call_wrong_bytes(struct mpi_call *it)
{
    call_sync_window(it);
    if (it->operation->sources == FROM_NOBODY)
        return left_early(it);
    int64_t wrong = 0;
    unsigned char *block = it->in;
    for (int i = 0; (call_receives(it) || it->operation->fetches) && i < it->in_blocks.count; i++) {
        const struct content content = expected_in(it, i);
        wrong += visit_block(it, block, it->in_blocks.sizes[i], &content, false);
        block += (int64_t)it->in_blocks.sizes[i] * element_extent(it->type);
    }
    return wrong;
}
