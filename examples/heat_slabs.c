/* The lower half of the box, cut along x. Start it beside heat_columns, in the same folder:
 *     mpiexec -n 2 heat_slabs & mpiexec -n 3 heat_columns
 * With the argument `alone` it solves the whole box, which gives the same temperatures. */
#include "heat.h"

#include <string.h>

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    if (count > 1 && strcmp(arguments[1], "alone") == 0) {
        struct block *const whole = block_start(0, 0, NZ);
        for (int step = 0; step < STEPS; step++)
            block_step(whole);
        return block_finish(whole);
    }
    struct block *const block = block_start(0, 0, NZ / 2);
    const intercube_box box = block_face(block);
    intercube_program *program = NULL;
    intercube_partner *partner = NULL;
    intercube_interface *face = NULL;
    const int joined = intercube_join("slabs", MPI_COMM_WORLD, NULL, &program);
    check(program, joined);
    check(program, intercube_connect(program, "columns", &partner));
    check(program, intercube_interface_create(partner, 2, (const int64_t[]){NX, NY}, sizeof(double),
                                              &box, 1, &face));
    for (int step = 0; step < STEPS; step++) {
        block_read_plane(block, NZ / 2 - 1);
        check(program, intercube_exchange(face, block->out, block->in));
        block_write_plane(block, NZ / 2);
        block_step(block);
    }
    const int left = intercube_leave(program);
    return block_finish(block) || left != INTERCUBE_OK;
}
