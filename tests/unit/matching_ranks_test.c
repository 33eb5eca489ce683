/* The scripts of script.h through MPI, one arrival at a time: the first rank receives, and the
 * others send. Alone, it sends to itself. A message's payload is the number of its step. */
#include "tests/unit/ranks.h"
#include "tests/unit/script.h"

struct table {
    struct group world;
    MPI_Comm contexts[2];
    MPI_Request *requests;
    int *payloads;
};

static int rank_of(const struct table *it, int source)
{
    return source == MATCH_ANY ? MPI_ANY_SOURCE : source + (it->world.size > 1);
}

/* The token that follows the message shows that the receiver has taken the message in. */
static void pass_token(const struct table *it, int from, int to)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (it->world.rank == to)
        group_receive(&it->world, NULL, 0, from, 0, &requests[0]);
    if (it->world.rank == from)
        group_send(&it->world, NULL, 0, to, 0, &requests[1]);
    group_wait(&it->world, 2, requests);
}

static void arrive(const struct table *it, int number, struct envelope envelope)
{
    const int sender = rank_of(it, envelope.source);
    pass_token(it, 0, sender);
    it->payloads[number] = number;
    if (it->world.rank == sender)
        MPI_Isend(&it->payloads[number], 1, MPI_INT, 0, envelope.tag,
                  it->contexts[envelope.context], &it->requests[number]);
    pass_token(it, sender, 0);
}

static bool probe_agrees(const struct table *it, const struct script *script,
                         const struct step *step)
{
    const struct envelope envelope = step->entry.envelope;
    MPI_Status status;
    int found = 0;
    MPI_Iprobe(rank_of(it, envelope.source), envelope.tag == MATCH_ANY ? MPI_ANY_TAG : envelope.tag,
               it->contexts[envelope.context], &found, &status);
    if (step->answer == NOTHING || !found)
        return step->answer == NOTHING && !found;
    const struct envelope expected = script->steps[step->answer].entry.envelope;
    return status.MPI_SOURCE == rank_of(it, expected.source) && status.MPI_TAG == expected.tag;
}

static void cancel(const struct table *it, int receive)
{
    if (it->requests[receive] != MPI_REQUEST_NULL)
        MPI_Cancel(&it->requests[receive]);
    group_wait(&it->world, 1, &it->requests[receive]);
}

static int play(const struct table *it, const struct script *script)
{
    int wrong = 0;
    for (int i = 0; i < script->count; i++) {
        const struct step *const step = &script->steps[i];
        const struct envelope envelope = step->entry.envelope;
        it->requests[i] = MPI_REQUEST_NULL;
        it->payloads[i] = NOTHING;
        if (step->opcode == NIC_ARRIVE)
            arrive(it, i, envelope);
        else if (it->world.rank == 0 && step->opcode == NIC_PROBE)
            wrong += !probe_agrees(it, script, step);
        else if (it->world.rank == 0 && step->opcode == NIC_CANCEL)
            cancel(it, step->receive);
        else if (it->world.rank == 0)
            MPI_Irecv(&it->payloads[i], 1, MPI_INT, rank_of(it, envelope.source),
                      envelope.tag == MATCH_ANY ? MPI_ANY_TAG : envelope.tag,
                      it->contexts[envelope.context], &it->requests[i]);
    }
    return wrong;
}

/* Ends the receives, compares what they got, and takes the messages that are left. */
static int settle(const struct table *it, const struct script *script, int *pairs)
{
    int *const partners = allocate(script->count, sizeof *partners);
    int wrong = 0;
    for (int i = 0; i < script->count; i++) {
        const struct step *const step = &script->steps[i];
        partners[i] =
            step->opcode == NIC_POST || step->opcode == NIC_ARRIVE ? step->answer : NOTHING;
        if (partners[i] != NOTHING)
            partners[partners[i]] = i;
        *pairs += partners[i] != NOTHING;
        if (step->opcode == NIC_POST)
            cancel(it, i);
    }
    for (int i = 0; it->world.rank == 0 && i < script->count; i++)
        wrong += script->steps[i].opcode == NIC_POST && it->payloads[i] != partners[i];
    for (int i = 0; it->world.rank == 0 && wrong == 0 && i < script->count; i++) {
        if (script->steps[i].opcode == NIC_ARRIVE && partners[i] == NOTHING)
            MPI_Recv(&(int){0}, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                     it->contexts[script->steps[i].entry.envelope.context], MPI_STATUS_IGNORE);
    }
    free(partners);
    return wrong;
}

TEST(mpi_makes_the_same_pairs_as_the_reference)
{
    enum { STEPS = 500 };
    struct table it = {group_of(MPI_COMM_WORLD, true),
                       .requests = allocate(STEPS, sizeof(MPI_Request)),
                       .payloads = allocate(STEPS, sizeof(int))};
    for (int context = 0; context < 2; context++)
        MPI_Comm_dup(MPI_COMM_WORLD, &it.contexts[context]);
    int pairs = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
#ifdef OPEN_MPI /* it does not keep the order of arrival between sources, and MPI does not ask it  \
                   to */
        const struct script script = script_draw(seed, STEPS, 1);
#else
        const struct script script = script_draw(seed, STEPS, (int)larger(1, it.world.size - 1));
#endif
        script_play(&script, &list_engine, SIMD_PORTABLE);
        const int wrong = play(&it, &script);
        assert_int_equal(ranks_sum(wrong + settle(&it, &script, &pairs)), 0);
        group_wait(&it.world, STEPS, it.requests);
        free(script.steps);
    }
    assert_in_range(pairs, STEPS, 4 * STEPS);
    free(it.requests);
    free(it.payloads);
}

int main(void)
{
    ranks_start();
    const int failed = RUN_TESTS(CASE(mpi_makes_the_same_pairs_as_the_reference));
    MPI_Finalize();
    return failed;
}
