#include "libintercube/decomposition.h"

#include "libintercube/collective.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BOXES (1 << 24) /* of one program */

static int64_t decomposition_bytes(int64_t count)
{
    return (int64_t)sizeof(struct decomposition) + count * (int64_t)sizeof(struct owned_box);
}

static int check_own(intercube_program *program, const struct declaration *it, intercube_box *whole)
{
    if (it->dimensions < 1 || it->dimensions > DIMENSIONS || it->shape == NULL)
        return REFUSE(program, INTERCUBE_INVALID, "an interface has from 1 to %d dimensions",
                      DIMENSIONS);
    if (it->box_count < 0 || (it->boxes == NULL && it->box_count > 0))
        return REFUSE(program, INTERCUBE_INVALID, "rank %d of %s gives no list of %d boxes",
                      program->rank, program->name, it->box_count);
    if (it->element_bytes == 0)
        return REFUSE(program, INTERCUBE_INVALID,
                      "an interface's element needs a size above zero, or a type that has one");
    double bytes = (double)it->element_bytes;
    for (int d = 0; d < it->dimensions; d++) {
        whole->count[d] = it->shape[d];
        bytes *= it->shape[d] > 0 ? (double)it->shape[d] : 0;
    }
    if (bytes < 1 || bytes > (double)MAX_MESSAGE_BYTES)
        return REFUSE(program, INTERCUBE_INVALID, "an interface's array has from 1 to 2^48 bytes");
    *whole = box_widened(whole, it->dimensions);
    for (int i = 0; i < it->box_count; i++) {
        const intercube_box box = box_widened(&it->boxes[i], it->dimensions);
        if (!box_is_inside(&box, whole))
            return REFUSE(program, INTERCUBE_INVALID,
                          "the box %s of rank %d of %s is not inside the array %s",
                          box_format(&box, it->dimensions).text, program->rank, program->name,
                          box_format(whole, it->dimensions).text);
    }
    return INTERCUBE_OK;
}

/* `sizes` has room for each rank's bytes, and then each rank's offset. */
static int gather_owned_boxes(intercube_program *program, const struct declaration *it, int *sizes,
                              struct decomposition **ours)
{
    int *const offsets = sizes + program->size;
    MPI_Request request;
    sizes[program->rank] = it->box_count;
    int code = collective_await(
        program,
        MPI_Iallgather(MPI_IN_PLACE, 0, MPI_INT, sizes, 1, MPI_INT, program->comm, &request),
        &request);
    int64_t count = 0;
    for (int rank = 0; code == INTERCUBE_OK && rank < program->size; rank++) {
        if (count + sizes[rank] > MAX_BOXES)
            return REFUSE(program, INTERCUBE_INVALID,
                          "a program has at most %d boxes in an interface", MAX_BOXES);
        offsets[rank] = (int)(count * (int64_t)sizeof(struct owned_box));
        count += sizes[rank];
        sizes[rank] *= (int)sizeof(struct owned_box);
    }
    if (code == INTERCUBE_OK && (*ours = calloc(1, (size_t)decomposition_bytes(count))) == NULL)
        code = REFUSE(program, INTERCUBE_SYSTEM, "out of memory");
    code = collective_agree(program, code);
    if (code != INTERCUBE_OK || *ours == NULL)
        return code;
    (*ours)->count = count;
    struct owned_box *const own = (*ours)->owned_boxes + offsets[program->rank] / (int)sizeof *own;
    for (int i = 0; i < it->box_count; i++)
        own[i] = (struct owned_box){program->rank, box_widened(&it->boxes[i], it->dimensions)};
    return collective_await(program,
                            MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, (*ours)->owned_boxes, sizes,
                                            offsets, MPI_BYTE, program->comm, &request),
                            &request);
}

/* Each rank tries its own boxes against the later ones. */
static int check_overlaps(intercube_program *program, const struct decomposition *it)
{
    const struct owned_box *const end = it->owned_boxes + it->count;
    for (const struct owned_box *own = it->owned_boxes; own < end; own++) {
        intercube_box shared;
        for (const struct owned_box *other = own + 1; own->rank == program->rank && other < end;
             other++) {
            if (box_overlap(&own->box, &other->box, &shared))
                return REFUSE(program, INTERCUBE_INVALID,
                              "the boxes of ranks %d and %d of %s overlap in %s", program->rank,
                              (int)other->rank, program->name,
                              box_format(&shared, (int)it->dimensions).text);
        }
    }
    return INTERCUBE_OK;
}

static int64_t cells_uncovered(const struct decomposition *it, const intercube_box *region)
{
    int64_t cells = box_cells(region);
    intercube_box shared;
    for (int64_t i = 0; i < it->count; i++)
        cells -= box_overlap(&it->owned_boxes[i].box, region, &shared) ? box_cells(&shared) : 0;
    return cells;
}

/* With no overlaps, counting finds a gap, and halving finds its first cell. */
static int check_gaps(intercube_program *program, const struct decomposition *it)
{
    const int64_t missing = cells_uncovered(it, &it->whole);
    if (missing == 0)
        return INTERCUBE_OK;
    intercube_box region = it->whole;
    for (int d = 0; d < DIMENSIONS; d++) {
        while (region.count[d] > 1) {
            const int64_t count = region.count[d];
            region.count[d] = count / 2;
            if (cells_uncovered(it, &region) == 0) {
                region.start[d] += count / 2;
                region.count[d] = count - count / 2;
            }
        }
    }
    return REFUSE(program, INTERCUBE_INVALID,
                  "the boxes of %s leave a gap of %lld cells, the first of them %s", program->name,
                  (long long)missing, box_format(&region, (int)it->dimensions).text);
}

static int check_theirs(intercube_partner *partner, const struct decomposition *ours,
                        const struct decomposition *theirs, int64_t bytes)
{
    intercube_program *const program = partner->program;
    bool sound = bytes >= decomposition_bytes(0) && theirs->count >= 0 &&
                 theirs->count <= MAX_BOXES && bytes == decomposition_bytes(theirs->count);
    if (sound && memcmp(ours, theirs, offsetof(struct decomposition, count)) != 0)
        return REFUSE(
            program, INTERCUBE_INVALID,
            "rank %d of %s declares %s of %lld bytes each, and %s declares %s of %lld",
            program->rank, program->name, box_format(&ours->whole, (int)ours->dimensions).text,
            (long long)ours->element_bytes, partner->name,
            box_format(&theirs->whole, theirs->dimensions >= 1 && theirs->dimensions < DIMENSIONS
                                           ? (int)theirs->dimensions
                                           : DIMENSIONS)
                .text,
            (long long)theirs->element_bytes);
    for (int64_t i = 0; sound && i < theirs->count; i++) {
        const struct owned_box *const owned_box = &theirs->owned_boxes[i];
        sound = owned_box->rank >= (i > 0 ? owned_box[-1].rank : 0) &&
                owned_box->rank < partner->directory.size &&
                box_is_inside(&owned_box->box, &ours->whole);
    }
    return sound ? INTERCUBE_OK
                 : REFUSE(program, INTERCUBE_INVALID, "%s sent a damaged list of boxes",
                          partner->name);
}

static int decomposition_own(intercube_program *program, const struct declaration *declaration,
                             struct decomposition **ours)
{
    intercube_box whole = {{0}, {0}};
    int *const sizes = calloc(2 * (size_t)program->size, sizeof *sizes);
    int code = sizes != NULL ? check_own(program, declaration, &whole)
                             : REFUSE(program, INTERCUBE_SYSTEM, "out of memory");
    code = collective_agree(program, code);
    if (code == INTERCUBE_OK && sizes != NULL)
        code = gather_owned_boxes(program, declaration, sizes, ours);
    collective_free(program, sizes);
    if (code != INTERCUBE_OK || *ours == NULL)
        return code;
    (*ours)->dimensions = declaration->dimensions;
    (*ours)->element_bytes = (int64_t)declaration->element_bytes;
    (*ours)->whole = whole;
    code = collective_agree(program, check_overlaps(program, *ours));
    return code != INTERCUBE_OK ? code : check_gaps(program, *ours);
}

int decomposition_gather(intercube_partner *partner, const struct declaration *declaration,
                         struct decomposition **ours, struct decomposition **theirs)
{
    intercube_program *const program = partner->program;
    *ours = *theirs = NULL;
    int code = collective_agree_across(partner, decomposition_own(program, declaration, ours));
    if (code != INTERCUBE_OK || *ours == NULL)
        return code;
    char *received = NULL;
    int64_t bytes = 0;
    if (program->rank == 0)
        code = collective_exchange(partner, *ours, decomposition_bytes((*ours)->count),
                                   decomposition_bytes(MAX_BOXES), &received, &bytes);
    code = collective_agree(program, code);
    if (code == INTERCUBE_OK)
        code = collective_broadcast_copy(program, &received, &bytes);
    *theirs = (struct decomposition *)received;
    return code != INTERCUBE_OK || *theirs == NULL
               ? code
               : collective_agree_across(partner, check_theirs(partner, *ours, *theirs, bytes));
}
