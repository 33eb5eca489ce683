/* Moves a field from M ranks to N, with one message between each two ranks whose boxes overlap. */
#include "kernels/intercube/collective.h"
#include "kernels/intercube/decomposition.h"
#include "kernels/intercube/messages.h"

#include <stdlib.h>
#include <string.h>

enum { OUT, IN };

/* Cells that one of this rank's boxes shares with one of the partner's. */
struct part {
    intercube_box cells, holder;
    size_t holder_offset; /* bytes into the field */
};

struct leg {
    int rank;
    struct part *parts;
    size_t part_count, bytes;
    char *stages[2]; /* made when first needed */
    intercube_request requests[2];
    bool active[2];
    bool staged; /* the receive goes to its stage */
};

struct intercube_interface {
    LIST_ENTRY(intercube_interface) next;
    intercube_partner *partner;
    int context;
    size_t element_bytes;
    struct leg *legs;
    size_t leg_count;
};

/* A run of a survey's holdings. */
struct holdings {
    const struct holding *first;
    int64_t count;
};

static struct holdings holdings_from(const struct survey *survey, int64_t index, int64_t rank)
{
    struct holdings run = {survey->holdings + index, 0};
    while (index + run.count < survey->count && run.first[run.count].rank == rank)
        run.count++;
    return run;
}

/* Both ends list the parts in one order: by the boxes of the program with the earlier name. With
 * no room for the parts, this only counts them. */
static void find_parts(const intercube_interface *it, struct holdings own, const size_t *offsets,
                       struct holdings other, struct leg *leg)
{
    const bool leads = strcmp(it->partner->program->name, it->partner->name) < 0;
    leg->part_count = leg->bytes = 0;
    for (int64_t k = 0; k < own.count * other.count; k++) {
        const int64_t i = leads ? k / other.count : k % own.count;
        const int64_t j = leads ? k % other.count : k / own.count;
        struct part part = {.holder = own.first[i].box, .holder_offset = offsets[i]};
        if (!box_overlap(&part.holder, &other.first[j].box, &part.cells))
            continue;
        if (leg->parts != NULL)
            leg->parts[leg->part_count] = part;
        leg->part_count++;
        leg->bytes += (size_t)box_cells(&part.cells) * it->element_bytes;
    }
}

static bool add_leg(intercube_interface *it, struct holdings own, const size_t *offsets,
                    struct holdings other)
{
    struct leg leg = {.rank = (int)other.first->rank};
    find_parts(it, own, offsets, other, &leg);
    if (leg.part_count == 0)
        return true;
    struct leg *const legs = realloc(it->legs, (it->leg_count + 1) * sizeof leg);
    it->legs = legs != NULL ? legs : it->legs;
    if (legs == NULL || (leg.parts = calloc(leg.part_count, sizeof *leg.parts)) == NULL)
        return false;
    find_parts(it, own, offsets, other, &leg);
    it->legs[it->leg_count++] = leg;
    return true;
}

static bool find_legs(intercube_interface *it, const struct survey *ours,
                      const struct survey *theirs)
{
    const int rank = it->partner->program->rank;
    int64_t first = 0;
    while (first < ours->count && ours->holdings[first].rank < rank)
        first++;
    const struct holdings own = holdings_from(ours, first, rank);
    size_t *const offsets = calloc((size_t)own.count + 1, sizeof *offsets);
    bool good = offsets != NULL;
    for (int64_t i = 0; good && i < own.count; i++)
        offsets[i + 1] = offsets[i] + (size_t)box_cells(&own.first[i].box) * it->element_bytes;
    for (int64_t index = 0; good && index < theirs->count;) {
        const struct holdings other = holdings_from(theirs, index, theirs->holdings[index].rank);
        good = add_leg(it, own, offsets, other);
        index += other.count;
    }
    free(offsets);
    return good;
}

int intercube_interface_create(intercube_partner *partner, int dimensions, const int64_t *shape,
                               size_t element_bytes, const intercube_box *boxes, int box_count,
                               intercube_interface **interface)
{
    intercube_program *const program = partner->program;
    *interface = NULL;
    if (CONTEXT_FIRST_INTERFACE + partner->interface_count >= MAX_CONTEXTS)
        return REFUSE(program, INTERCUBE_INVALID, "two programs can make only %d interfaces",
                      partner->interface_count);
    struct survey *ours = NULL;
    struct survey *theirs = NULL;
    int code = survey_take(
        partner, &(struct declaration){dimensions, shape, element_bytes, boxes, box_count}, &ours,
        &theirs);
    if (code == INTERCUBE_OK) {
        intercube_interface *const it = calloc(1, sizeof *it);
        if (it != NULL) {
            *it =
                (intercube_interface){.partner = partner,
                                      .context = CONTEXT_FIRST_INTERFACE + partner->interface_count,
                                      .element_bytes = element_bytes};
            LIST_INSERT_HEAD(&partner->interfaces, it, next);
        }
        partner->interface_count++;
        code = collective_agree_across(partner,
                                       it != NULL && find_legs(it, ours, theirs)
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

static void copy_parts(const intercube_interface *it, const struct leg *leg, char *field,
                       int direction)
{
    char *packed = leg->stages[direction];
    for (const struct part *part = leg->parts; part < leg->parts + leg->part_count; part++) {
        box_copy(&part->cells, &part->holder, it->element_bytes, field + part->holder_offset,
                 packed, direction == OUT);
        packed += (size_t)box_cells(&part->cells) * it->element_bytes;
    }
}

/* A message that is one run of the field needs no stage. Without a field, it always has one. */
static int start(intercube_interface *it, struct leg *leg, char *field, int direction)
{
    const struct part *const part = leg->parts;
    const bool direct =
        field != NULL && leg->part_count == 1 && box_is_run(&part->cells, &part->holder);
    if (!direct && leg->stages[direction] == NULL &&
        (leg->stages[direction] = malloc(leg->bytes)) == NULL)
        return REFUSE(it->partner->program, INTERCUBE_SYSTEM, "out of memory");
    char *const data = direct
                           ? field + part->holder_offset +
                                 (size_t)box_offset(&part->cells, &part->holder) * it->element_bytes
                           : leg->stages[direction];
    const struct envelope envelope = {it->context, leg->rank, 0};
    if (direction == IN)
        leg->staged = !direct;
    else if (!direct)
        copy_parts(it, leg, field, OUT);
    const int code =
        direction == IN
            ? request_receive(&leg->requests[IN], it->partner, data, leg->bytes, envelope)
            : request_send(&leg->requests[OUT], it->partner, data, leg->bytes, envelope);
    leg->active[direction] = code == INTERCUBE_OK;
    return code;
}

static int finish(const intercube_interface *it, struct leg *leg, char *field, int direction)
{
    intercube_status status;
    const int code = request_finish(&leg->requests[direction], &status);
    leg->active[direction] = false;
    if (code == INTERCUBE_OK && status.bytes != leg->bytes)
        return REFUSE(it->partner->program, INTERCUBE_INVALID,
                      "rank %d of %s sent too little of a field", leg->rank, it->partner->name);
    if (code == INTERCUBE_OK && direction == IN && leg->staged)
        copy_parts(it, leg, field, IN);
    return code;
}

static void abandon_all(intercube_interface *it)
{
    for (size_t i = 0; i < 2 * it->leg_count; i++) {
        struct leg *const leg = &it->legs[i / 2];
        if (leg->active[i % 2])
            request_abandon(&leg->requests[i % 2]);
        leg->active[i % 2] = false;
    }
}

/* Receives are posted even for a call that only sends, and stay so: the partner may be sending too.
 */
int intercube_exchange(intercube_interface *interface, const void *out, void *in)
{
    const size_t count = interface->leg_count;
    const size_t first =
        (size_t)interface->partner->program->rank; /* so that ranks start on different peers */
    int code = INTERCUBE_OK;
    for (size_t i = 0; code == INTERCUBE_OK && (out != NULL || in != NULL) && i < count; i++)
        code = interface->legs[i].active[IN] ? code : start(interface, &interface->legs[i], in, IN);
    for (size_t i = 0; code == INTERCUBE_OK && out != NULL && i < count; i++)
        code = start(interface, &interface->legs[(first + i) % count], (char *)out, OUT);
    for (size_t i = 0; code == INTERCUBE_OK && in != NULL && i < count; i++)
        code = finish(interface, &interface->legs[(first + i) % count], in, IN);
    for (size_t i = 0; code == INTERCUBE_OK && out != NULL && i < count; i++)
        code = finish(interface, &interface->legs[i], NULL, OUT);
    if (code != INTERCUBE_OK)
        abandon_all(interface);
    return code;
}

void intercube_interface_free(intercube_interface *interface)
{
    if (interface == NULL)
        return;
    abandon_all(interface);
    for (size_t i = 0; i < interface->leg_count; i++) {
        free(interface->legs[i].parts);
        free(interface->legs[i].stages[OUT]);
        free(interface->legs[i].stages[IN]);
    }
    LIST_REMOVE(interface, next);
    free(interface->legs);
    free(interface);
}
