/* The upper half of the box, cut along y; see heat_slabs.c. This one sends and receives apart. */
#include "heat.h"

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    struct block *const block = block_start(1, NZ / 2, NZ / 2);
    const intercube_box box = block_face(block);
    intercube_program *program = NULL;
    intercube_partner *partner = NULL;
    intercube_interface *face = NULL;
    const int joined = intercube_join("columns", MPI_COMM_WORLD, NULL, &program);
    check(program, joined);
    check(program, intercube_connect(program, "slabs", &partner));
    check(program, intercube_interface_create(partner, 2, (const int64_t[]){NX, NY}, sizeof(double),
                                              &box, 1, &face));
    for (int step = 0; step < STEPS; step++) {
        block_read_plane(block, NZ / 2);
        check(program, intercube_exchange(face, block->out, NULL));
        check(program, intercube_exchange(face, NULL, block->in));
        block_write_plane(block, NZ / 2 - 1);
        block_step(block);
    }
    const int left = intercube_leave(program);
    return block_finish(block) || left != INTERCUBE_OK;
}
