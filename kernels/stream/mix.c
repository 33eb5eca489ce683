#include "kernels/stream/mix.h"

#include "common/numbers.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_NEAREST_ARRAYS 8
#define NEAR_ENOUGH 0.04 /* in a kind's share of the data */
#define PAGE_BYTES INT64_C(4096)
#define STAGGERED_BYTES MEBI
#define STAGGER_PAGES 21
#define BLOCK_BYTES (8 * STREAM_BLOCK)

/* Always the widest vectors, because a low peak flatters every result. */
static const struct mix_loops *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(mix_loops)};

/* Load, fill, scale in place, copy, triad and axpy. */
static const struct mix USUAL_MIXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                                         {1, 1, 0}, {2, 1, 0}, {1, 0, 1}};

static int arrays_of(struct mix mix)
{
    return mix.reads + mix.writes + mix.updates;
}

static double distance(struct mix mix, struct traffic traffic)
{
    const double all = traffic.read + traffic.written + traffic.updated;
    const double arrays = arrays_of(mix);
    return fmax(fabs(mix.reads / arrays - traffic.read / all),
                fmax(fabs(mix.writes / arrays - traffic.written / all),
                     fabs(mix.updates / arrays - traffic.updated / all)));
}

struct mix mix_nearest(struct traffic traffic)
{
    struct mix best = {0};
    double least = traffic.read + traffic.written + traffic.updated > 0 ? INFINITY : 0;
    for (int arrays = 1; arrays <= MAX_NEAREST_ARRAYS && least > NEAR_ENOUGH; arrays++) {
        for (int reads = 0; reads <= arrays; reads++) {
            for (int writes = 0; reads + writes <= arrays; writes++) {
                const struct mix mix = {reads, writes, arrays - reads - writes};
                if (distance(mix, traffic) < least - 1e-9)
                    least = distance(best = mix, traffic);
            }
        }
    }
    return best;
}

void mix_name(struct mix mix, char *text, size_t room)
{
    const int counts[] = {mix.reads, mix.writes, mix.updates};
    static const char *const KINDS[] = {"read", "written", "updated"};
    snprintf(text, room, "%s", arrays_of(mix) == 0 ? "any mix" : "");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const size_t used = strlen(text);
        if (counts[i] > 0)
            snprintf(text + used, room - used, "%s%d %s", used > 0 ? ", " : "", counts[i],
                     KINDS[i]);
    }
}

static void add_way(struct mix_probe *probe, struct mix mix, int runs, enum mix_method method)
{
    static const char *const METHODS[] = {"", "; prefetched", "; nontemporal", "; C library"};
    mix = (struct mix){runs * mix.reads, runs * mix.writes, runs * mix.updates};
    if (arrays_of(mix) > MAX_MIX_ARRAYS || (runs > 1 && arrays_of(mix) > MAX_NEAREST_ARRAYS))
        return;
    struct mix_way *const way = &probe->ways[probe->way_count++];
    *way = (struct mix_way){.mix = mix, .method = method};
    mix_name(mix, way->name, sizeof way->name);
    const size_t used = strlen(way->name);
    snprintf(way->name + used, sizeof way->name - used, "%s", METHODS[method]);
}

/* No one loop is fastest everywhere. Several runs side by side keep more lines on their way,
 * non-temporal stores win in memory and lose in cache, and a prefetch helps only where the
 * hardware's own stops short. The ways are tried in this order, round after round. Non-temporal
 * stores empty the caches, so a way that is meant for memory follows them and fills them again. */
static void add_ways(struct mix_probe *probe, struct mix mix)
{
    const int runs = arrays_of(mix) == 1 ? 4 : 2;
    add_way(probe, mix, 1, MIX_PREFETCHED);
    if (mix.writes == 0)
        add_way(probe, mix, runs, MIX_PREFETCHED);
    for (int side_by_side = runs; side_by_side > 0; side_by_side /= 2)
        add_way(probe, mix, side_by_side, MIX_PLAIN);
    if (mix.writes == 1 && mix.reads <= 1 && mix.updates == 0)
        add_way(probe, mix, 1, MIX_LIBRARY);
    if (mix.writes > 0)
        add_way(probe, mix, 1, MIX_NONTEMPORAL);
    if (mix.writes > 0 && mix.reads > 0)
        add_way(probe, mix, runs, MIX_NONTEMPORAL);
}

struct mix_probe mix_plan(struct mix mix, int threads, int64_t working_bytes)
{
    struct mix_probe probe = {.threads = threads, .working_bytes = working_bytes};
    if (arrays_of(mix) > 0)
        add_ways(&probe, mix);
    for (size_t i = 0; arrays_of(mix) == 0 && i < COUNT_OF(USUAL_MIXES); i++)
        add_ways(&probe, USUAL_MIXES[i]);
    return probe;
}

/* Of one array of one thread: at least a block. */
static int64_t array_bytes(const struct mix_probe *probe, struct mix mix)
{
    return larger(1, probe->working_bytes / probe->threads / arrays_of(mix) / BLOCK_BYTES) *
           BLOCK_BYTES;
}

/* Arrays start at the same place in a page: a load then never looks like a store just made. */
static int64_t array_spacing(const struct mix_probe *probe, struct mix mix)
{
    const int64_t bytes = round_up(array_bytes(probe, mix), PAGE_BYTES);
    /* Large arrays lie an odd number of pages apart, or they would meet in the same banks and sets.
     */
    return bytes < STAGGERED_BYTES ? bytes
                                   : round_up(bytes, 2 * PAGE_BYTES) + STAGGER_PAGES * PAGE_BYTES;
}

/* Each thread has one part of a stretch in every way, so that it only meets pages that it placed.
 */
int64_t mix_stretch_bytes(const struct mix_probe *probe, enum stretch stretch)
{
    int64_t most = 0;
    for (const struct mix_way *way = probe->ways; way < probe->ways + probe->way_count; way++) {
        const int64_t arrays = (stretch != STRETCH_TO ? way->mix.reads : 0) +
                               (stretch != STRETCH_FROM ? way->mix.writes + way->mix.updates : 0);
        most = larger(most, arrays * array_spacing(probe, way->mix));
    }
    return most * probe->threads;
}

void mix_place(struct mix_probe *probe, void *memory)
{
    probe->to_bytes = mix_stretch_bytes(probe, STRETCH_LONE);
    const int64_t part = probe->to_bytes / probe->threads;
    probe->to = memory;
    probe->from = NULL;
#pragma omp parallel for schedule(static) num_threads(probe->threads)
    for (int thread = 0; thread < probe->threads; thread++)
        memset(probe->to + thread * part, 1, (size_t)part);
}

double mix_amount(const struct mix_probe *probe)
{
    const struct mix mix = probe->ways[probe->chosen].mix;
    return (double)array_bytes(probe, mix) * probe->threads * (arrays_of(mix) + mix.updates);
}

static void run_library(double *const *arrays, struct mix mix, size_t bytes, int64_t passes)
{
    assert(arrays[0] != NULL && (mix.reads == 0 || arrays[1] != NULL));
    for (int64_t pass = 0; pass < passes; pass++) {
        if (mix.reads > 0)
            memcpy(arrays[1], arrays[0], bytes);
        else
            memset(arrays[0], (unsigned char)MIX_PATTERN, bytes);
        __asm__ volatile("" : : "r"(arrays) : "memory");
    }
}

void mix_run(const struct mix_probe *probe, int64_t passes)
{
    const struct mix_way *const way = &probe->ways[probe->chosen];
    const struct mix_loops *const loops = BUILDS[simd_widest()];
    const int64_t to_part = probe->to_bytes / probe->threads / PAGE_BYTES * PAGE_BYTES;
    const int64_t from_part = probe->from_bytes / probe->threads / PAGE_BYTES * PAGE_BYTES;
    const int64_t bytes = array_bytes(probe, way->mix);
    const int borrowed_reads = probe->from != NULL ? way->mix.reads : 0;
#pragma omp parallel for schedule(static) num_threads(probe->threads)
    for (int thread = 0; thread < probe->threads; thread++) {
        double *arrays[MAX_MIX_ARRAYS] = {0};
        for (int i = 0; i < arrays_of(way->mix); i++)
            arrays[i] = (double *)((i < borrowed_reads ? probe->from + thread * from_part
                                                       : probe->to + thread * to_part) +
                                   (i < borrowed_reads ? i : i - borrowed_reads) *
                                       array_spacing(probe, way->mix));
        if (way->method == MIX_LIBRARY)
            run_library(arrays, way->mix, (size_t)bytes, passes);
        else
            loops->run(arrays, way->mix, way->method, bytes / 8, passes);
    }
}
