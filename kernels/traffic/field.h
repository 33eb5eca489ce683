/* A checked field that goes back and forth across an interface. One program owns runs of its rows
 * and the other runs of its columns, so every rank has something for every rank of the other. */
#ifndef KERNELS_TRAFFIC_FIELD_H
#define KERNELS_TRAFFIC_FIELD_H

#include "common/error.h"
#include "kernels/traffic/data_state.h"
#include "libintercube/intercube.h"

/* The caller sets the members up to `in`. */
struct field {
    intercube_program *program;
    intercube_partner *partner;
    bool leads;
    enum data_state data;
    struct cold_pool *pool;
    uint64_t *out, *in; /* each with cold_buffer_bytes for this rank's part */

    intercube_interface *interface;
    int64_t shape[2];
    intercube_box box;
    uint64_t round;
    bool has_received; /* since the reset */
};

/* Collective over both programs. The field is as near a square as `words` allows. */
bool field_connect(struct field *field, int64_t words, int rank, int ranks, struct error *error);
void field_reset(struct field *field);
/* Round trips. */
bool field_run(struct field *field, int64_t iterations, struct error *error);
int64_t field_wrong_words(const struct field *field);

#endif
