/* `pfmg N`: unknowns a second in one V(2,2) cycle of hypre's PFMG, at its fastest settings for this
 * problem: constant entries, red-black relaxation and non-Galerkin coarse operators. With constant
 * entries it converges only where N + 1 is a power of two. */
#include "tests/peers/peer.h"

#include <HYPRE_struct_ls.h>
#include <HYPRE_utilities.h>

enum { CYCLES = 4, POINTS = 7, RED_BLACK = 2, NON_GALERKIN = 1 };

struct system {
    HYPRE_StructMatrix matrix;
    HYPRE_StructVector f, u;
    HYPRE_StructSolver solver;
};

static void make_matrix(struct system *it, HYPRE_StructGrid grid)
{
    HYPRE_Int offsets[POINTS][3] = {{0, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                    {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    HYPRE_Int entries[POINTS] = {0, 1, 2, 3, 4, 5, 6};
    double values[POINTS] = {6, -1, -1, -1, -1, -1, -1};
    HYPRE_StructStencil stencil;
    HYPRE_StructStencilCreate(3, POINTS, &stencil);
    for (int i = 0; i < POINTS; i++)
        HYPRE_StructStencilSetElement(stencil, i, offsets[i]);
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &it->matrix);
    HYPRE_StructMatrixSetConstantEntries(it->matrix, POINTS, entries);
    HYPRE_StructMatrixInitialize(it->matrix);
    HYPRE_StructMatrixSetConstantValues(it->matrix, POINTS, entries, values);
    HYPRE_StructMatrixAssemble(it->matrix);
}

static HYPRE_StructVector make_vector(HYPRE_StructGrid grid, double value)
{
    HYPRE_StructVector vector;
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vector);
    HYPRE_StructVectorInitialize(vector);
    HYPRE_StructVectorSetConstantValues(vector, value);
    HYPRE_StructVectorAssemble(vector);
    return vector;
}

static void make_solver(struct system *it, int cycles, double tolerance)
{
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &it->solver);
    HYPRE_StructPFMGSetMaxIter(it->solver, cycles);
    HYPRE_StructPFMGSetTol(it->solver, tolerance);
    HYPRE_StructPFMGSetLogging(it->solver, tolerance > 0);
    HYPRE_StructPFMGSetRelaxType(it->solver, RED_BLACK);
    HYPRE_StructPFMGSetRAPType(it->solver, NON_GALERKIN);
    HYPRE_StructPFMGSetNumPreRelax(it->solver, 2);
    HYPRE_StructPFMGSetNumPostRelax(it->solver, 2);
    HYPRE_StructPFMGSetup(it->solver, it->matrix, it->f, it->u);
}

static void reset(void *state)
{
    HYPRE_StructVectorSetConstantValues(((struct system *)state)->u, 0);
}

static void run(void *state)
{
    const struct system *const it = state;
    HYPRE_StructPFMGSolve(it->solver, it->matrix, it->f, it->u);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    HYPRE_Init();
    const int n = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 255;
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Int low[3] = {1, 1, 1 + n * rank / ranks};
    HYPRE_Int high[3] = {n, n, n * (rank + 1) / ranks};
    HYPRE_StructGrid grid;
    HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid);
    HYPRE_StructGridSetExtents(grid, low, high);
    HYPRE_StructGridAssemble(grid);
    struct system it = {.f = make_vector(grid, 1), .u = make_vector(grid, 0)};
    make_matrix(&it, grid);

    make_solver(&it, CYCLES, 0); /* with no tolerance it spends nothing on norms */
    const double seconds = peer_seconds(reset, run, &it) / CYCLES;
    HYPRE_StructPFMGDestroy(it.solver);

    double residual = 1; /* relative, of the timed cycles' result */
    make_solver(&it, 1, 1e-30);
    run(&it);
    HYPRE_StructPFMGGetFinalRelativeResidualNorm(it.solver, &residual);
    return peer_report((double)n * n * n / seconds, !(residual < 0.1));
}
