#include "kernels/traffic/field.h"

#include "common/numbers.h"

bool field_connect(struct field *field, int64_t words, int rank, int ranks, struct error *error)
{
    int64_t rows = 1;
    for (int64_t side = 2; side * side <= words; side++)
        rows = words % side == 0 ? side : rows;
    field->shape[0] = rows;
    field->shape[1] = words / rows;
    const int cut = field->leads ? 0 : 1;
    field->box = (intercube_box){{0}, {field->shape[0], field->shape[1]}};
    field->box.start[cut] = part_start(field->shape[cut], ranks, rank);
    field->box.count[cut] = part_size(field->shape[cut], ranks, rank);
    return intercube_interface_create(field->partner, 2, field->shape, sizeof(uint64_t),
                                      &field->box, 1, &field->interface) == INTERCUBE_OK ||
           FAIL(error, "%s", intercube_error(field->program));
}

/* Word k of this rank's part, as one of the two programs sends it in this round. */
static uint64_t word_at(const struct field *field, bool of_leader, int64_t k)
{
    const intercube_box *const box = &field->box;
    const int64_t index =
        (box->start[0] + k / box->count[1]) * field->shape[1] + box->start[1] + k % box->count[1];
    uint64_t state = ((2 * field->round + of_leader) << 40) + (uint64_t)index;
    return random_next(&state);
}

/* Fresh data goes back as it came, so both programs then receive the leader's. */
static bool receives_leaders(const struct field *field)
{
    return !field->leads || field->data == DATA_FRESH;
}

void field_reset(struct field *field)
{
    field->round++;
    field->has_received = false;
    for (int64_t k = 0; k < field->box.count[0] * field->box.count[1]; k++) {
        field->out[k] = word_at(field, field->leads, k);
        field->in[k] = ~word_at(field, receives_leaders(field), k);
    }
}

/* As in traffic_run, the last round trip uses the part of the buffers that is checked. */
bool field_run(struct field *field, int64_t iterations, struct error *error)
{
    const int64_t bytes = field->box.count[0] * field->box.count[1] * (int64_t)sizeof(uint64_t);
    for (int64_t move = 0; move < 2 * iterations; move++) {
        const int64_t at = move / 2 == iterations - 1 ? 0 : cold_offset(field->pool, bytes) / 8;
        const bool sends = field->leads == (move % 2 == 0);
        const uint64_t *const out =
            field->data == DATA_FRESH && field->has_received ? field->in : field->out + at;
        if (intercube_exchange(field->interface, sends ? out : NULL,
                               sends ? NULL : field->in + at) != INTERCUBE_OK)
            return FAIL(error, "%s", intercube_error(field->program));
        field->has_received |= !sends;
    }
    return true;
}

int64_t field_wrong_words(const struct field *field)
{
    int64_t wrong = 0;
    for (int64_t k = 0; k < field->box.count[0] * field->box.count[1]; k++)
        wrong += field->in[k] != word_at(field, receives_leaders(field), k);
    return wrong;
}
