/* Moves a field from M ranks to N, with one message between each two ranks whose boxes overlap. */
#include "libintercube/collective.h"
#include "libintercube/decomposition.h"
#include "libintercube/element_type.h"
#include "libintercube/messages.h"

#include <stdlib.h>
#include <string.h>

enum { OUT, IN };

/* Cells that one of this rank's boxes shares with one of the partner's. */
struct part {
    intercube_box cells, holder;
    size_t holder_offset; /* bytes into the field */
};

struct neighbour {
    int rank;
    struct part *parts;
    size_t part_count, bytes;
    char *staging[2]; /* made when first needed */
    intercube_request requests[2];
    bool active[2];
    bool staged; /* the receive goes to the staging buffer */
};

struct intercube_interface {
    LIST_ENTRY(intercube_interface) next;
    intercube_partner *partner;
    int context;
    int type;
    size_t element_bytes;
    int64_t cells; /* of this rank */
    struct neighbour *neighbours;
    size_t neighbour_count;
};

/* One rank's boxes within a decomposition. */
struct owned_boxes {
    const struct owned_box *first;
    int64_t count;
};

static struct owned_boxes owned_boxes_from(const struct decomposition *decomposition, int64_t index,
                                           int64_t rank)
{
    struct owned_boxes run = {decomposition->owned_boxes + index, 0};
    while (index + run.count < decomposition->count && run.first[run.count].rank == rank)
        run.count++;
    return run;
}

/* Both ends must list the parts in the same order, which is that of the boxes of the program whose
 * name sorts first. While neighbour->parts is NULL, this only counts them. */
static void find_parts(const intercube_interface *it, struct owned_boxes own, const size_t *offsets,
                       struct owned_boxes other, struct neighbour *neighbour)
{
    const bool leads = strcmp(it->partner->program->name, it->partner->name) < 0;
    neighbour->part_count = neighbour->bytes = 0;
    for (int64_t k = 0; k < own.count * other.count; k++) {
        const int64_t i = leads ? k / other.count : k % own.count;
        const int64_t j = leads ? k % other.count : k / own.count;
        struct part part = {.holder = own.first[i].box, .holder_offset = offsets[i]};
        if (!box_overlap(&part.holder, &other.first[j].box, &part.cells))
            continue;
        if (neighbour->parts != NULL)
            neighbour->parts[neighbour->part_count] = part;
        neighbour->part_count++;
        neighbour->bytes += (size_t)box_cells(&part.cells) * it->element_bytes;
    }
}

static bool add_neighbour(intercube_interface *it, struct owned_boxes own, const size_t *offsets,
                          struct owned_boxes other)
{
    struct neighbour neighbour = {.rank = (int)other.first->rank};
    find_parts(it, own, offsets, other, &neighbour);
    if (neighbour.part_count == 0)
        return true;
    struct neighbour *const neighbours =
        realloc(it->neighbours, (it->neighbour_count + 1) * sizeof neighbour);
    it->neighbours = neighbours != NULL ? neighbours : it->neighbours;
    if (neighbours == NULL ||
        (neighbour.parts = calloc(neighbour.part_count, sizeof *neighbour.parts)) == NULL)
        return false;
    find_parts(it, own, offsets, other, &neighbour);
    it->neighbours[it->neighbour_count++] = neighbour;
    return true;
}

static bool find_neighbours(intercube_interface *it, const struct decomposition *ours,
                            const struct decomposition *theirs)
{
    const int rank = it->partner->program->rank;
    int64_t first = 0;
    while (first < ours->count && ours->owned_boxes[first].rank < rank)
        first++;
    const struct owned_boxes own = owned_boxes_from(ours, first, rank);
    size_t *const offsets = calloc((size_t)own.count + 1, sizeof *offsets);
    bool good = offsets != NULL;
    for (int64_t i = 0; good && i < own.count; i++)
        offsets[i + 1] = offsets[i] + (size_t)box_cells(&own.first[i].box) * it->element_bytes;
    it->cells = good ? (int64_t)(offsets[own.count] / it->element_bytes) : 0;
    for (int64_t index = 0; good && index < theirs->count;) {
        const struct owned_boxes other =
            owned_boxes_from(theirs, index, theirs->owned_boxes[index].rank);
        good = add_neighbour(it, own, offsets, other);
        index += other.count;
    }
    free(offsets);
    return good;
}

static int create(intercube_partner *partner, int type, const struct declaration *declaration,
                  intercube_interface **interface)
{
    if (interface != NULL)
        *interface = NULL;
    if (partner == NULL || interface == NULL)
        return INTERCUBE_INVALID;
    intercube_program *const program = partner->program;
    if (CONTEXT_FIRST_INTERFACE + partner->interface_count >= MAX_CONTEXTS)
        return REFUSE(program, INTERCUBE_INVALID, "two programs can make only %d interfaces",
                      partner->interface_count);
    struct decomposition *ours = NULL;
    struct decomposition *theirs = NULL;
    int code = element_type_agree(partner, type);
    if (code == INTERCUBE_OK)
        code = decomposition_gather(partner, declaration, &ours, &theirs);
    if (code == INTERCUBE_OK) {
        intercube_interface *const it = calloc(1, sizeof *it);
        if (it != NULL) {
            *it =
                (intercube_interface){.partner = partner,
                                      .context = CONTEXT_FIRST_INTERFACE + partner->interface_count,
                                      .type = type,
                                      .element_bytes = declaration->element_bytes};
            LIST_INSERT_HEAD(&partner->interfaces, it, next);
        }
        partner->interface_count++;
        code = collective_agree_across(partner,
                                       it != NULL && find_neighbours(it, ours, theirs)
                                           ? INTERCUBE_OK
                                           : REFUSE(program, INTERCUBE_SYSTEM, "out of memory"));
        if (code == INTERCUBE_OK)
            *interface = it;
        else
            intercube_interface_free(it);
    }
    collective_free(program, ours);
    collective_free(program, theirs);
    return code;
}

int intercube_interface_create(intercube_partner *partner, int dimensions, const int64_t *shape,
                               size_t element_bytes, const intercube_box *boxes, int box_count,
                               intercube_interface **interface)
{
    const struct declaration declaration = {.dimensions = dimensions,
                                            .shape = shape,
                                            .element_bytes = element_bytes,
                                            .boxes = boxes,
                                            .box_count = box_count};
    return create(partner, INTERCUBE_UNTYPED, &declaration, interface);
}

int intercube_interface_create_typed(intercube_partner *partner, int dimensions,
                                     const int64_t *shape, int type, const intercube_box *boxes,
                                     int box_count, intercube_interface **interface)
{
    const struct declaration declaration = {.dimensions = dimensions,
                                            .shape = shape,
                                            .element_bytes = element_type_bytes(type),
                                            .boxes = boxes,
                                            .box_count = box_count};
    return create(partner, type, &declaration, interface);
}

static void copy_parts(const intercube_interface *it, const struct neighbour *neighbour,
                       char *field, int direction)
{
    char *packed = neighbour->staging[direction];
    for (const struct part *part = neighbour->parts;
         part < neighbour->parts + neighbour->part_count; part++) {
        box_copy(&part->cells, &part->holder, it->element_bytes, field + part->holder_offset,
                 packed, direction == OUT);
        packed += (size_t)box_cells(&part->cells) * it->element_bytes;
    }
}

/* A message that is contiguous in the field needs no staging buffer. A receive that is posted
 * without a field always uses one. */
static int start(intercube_interface *it, struct neighbour *neighbour, char *field, int direction)
{
    const struct part *const part = neighbour->parts;
    const bool direct =
        field != NULL && neighbour->part_count == 1 && box_is_run(&part->cells, &part->holder);
    if (!direct && neighbour->staging[direction] == NULL &&
        (neighbour->staging[direction] = malloc(neighbour->bytes)) == NULL)
        return REFUSE(it->partner->program, INTERCUBE_SYSTEM, "out of memory");
    char *const data = direct
                           ? field + part->holder_offset +
                                 (size_t)box_offset(&part->cells, &part->holder) * it->element_bytes
                           : neighbour->staging[direction];
    const struct envelope envelope = {it->context, neighbour->rank, 0};
    if (direction == IN)
        neighbour->staged = !direct;
    else if (!direct)
        copy_parts(it, neighbour, field, OUT);
    const int code = direction == IN ? request_receive(&neighbour->requests[IN], it->partner, data,
                                                       neighbour->bytes, envelope)
                                     : request_send(&neighbour->requests[OUT], it->partner, data,
                                                    neighbour->bytes, envelope);
    neighbour->active[direction] = code == INTERCUBE_OK;
    return code;
}

static int finish(const intercube_interface *it, struct neighbour *neighbour, char *field,
                  int direction)
{
    intercube_status status;
    const int code = request_finish(&neighbour->requests[direction], &status);
    neighbour->active[direction] = false;
    if (code == INTERCUBE_OK && status.bytes != neighbour->bytes)
        return REFUSE(it->partner->program, INTERCUBE_INVALID,
                      "rank %d of %s sent too little of a field", neighbour->rank,
                      it->partner->name);
    if (code == INTERCUBE_OK && direction == IN && neighbour->staged)
        copy_parts(it, neighbour, field, IN);
    return code;
}

static void abandon_all(intercube_interface *it)
{
    for (size_t i = 0; i < 2 * it->neighbour_count; i++) {
        struct neighbour *const neighbour = &it->neighbours[i / 2];
        if (neighbour->active[i % 2])
            request_abandon(&neighbour->requests[i % 2]);
        neighbour->active[i % 2] = false;
    }
}

/* Receives are posted even by a call that only sends, and stay posted. Otherwise two programs that
 * both send first would deadlock. */
int intercube_exchange(intercube_interface *interface, const void *out, void *in)
{
    if (interface == NULL)
        return INTERCUBE_INVALID;
    const size_t count = interface->neighbour_count;
    const size_t first =
        (size_t)interface->partner->program->rank; /* so that ranks start on different peers */
    int code = INTERCUBE_OK;
    for (size_t i = 0; code == INTERCUBE_OK && (out != NULL || in != NULL) && i < count; i++)
        code = interface->neighbours[i].active[IN]
                   ? code
                   : start(interface, &interface->neighbours[i], in, IN);
    for (size_t i = 0; code == INTERCUBE_OK && out != NULL && i < count; i++)
        code = start(interface, &interface->neighbours[(first + i) % count], (char *)out, OUT);
    for (size_t i = 0; code == INTERCUBE_OK && in != NULL && i < count; i++)
        code = finish(interface, &interface->neighbours[(first + i) % count], in, IN);
    for (size_t i = 0; code == INTERCUBE_OK && out != NULL && i < count; i++)
        code = finish(interface, &interface->neighbours[i], NULL, OUT);
    if (code != INTERCUBE_OK)
        abandon_all(interface);
    return code;
}

int intercube_exchange_checked(intercube_interface *interface, int type, const void *out,
                               int64_t out_count, void *in, int64_t in_count)
{
    if (interface == NULL)
        return INTERCUBE_INVALID;
    intercube_program *const program = interface->partner->program;
    if (interface->type != INTERCUBE_UNTYPED ? type != interface->type
                                             : element_type_bytes(type) != interface->element_bytes)
        return REFUSE(program, INTERCUBE_INVALID,
                      "a field of %s is given to an interface of %s with %zu bytes an element",
                      element_type_name(type), element_type_name(interface->type),
                      interface->element_bytes);
    const int64_t count = out_count >= 0 && out_count != interface->cells ? out_count : in_count;
    if (count >= 0 && count != interface->cells)
        return REFUSE(program, INTERCUBE_INVALID,
                      "a field has %lld elements, but the boxes of rank %d have %lld",
                      (long long)count, program->rank, (long long)interface->cells);
    return intercube_exchange(interface, out_count >= 0 ? out : NULL, in_count >= 0 ? in : NULL);
}

void intercube_interface_free(intercube_interface *interface)
{
    if (interface == NULL)
        return;
    abandon_all(interface);
    for (size_t i = 0; i < interface->neighbour_count; i++) {
        free(interface->neighbours[i].parts);
        free(interface->neighbours[i].staging[OUT]);
        free(interface->neighbours[i].staging[IN]);
    }
    LIST_REMOVE(interface, next);
    free(interface->neighbours);
    free(interface);
}
