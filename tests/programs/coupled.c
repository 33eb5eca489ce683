/* `coupled NAME SCENE PARTNER...`: a user of libintercube, for tests/cli/library.bats. The programs
 * are a, b and c. With the name `split`, one launch divides into a and b. A failure is a line on
 * standard error and the exit status 1. */
#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "tests/programs/stage.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void greet(const struct stage *it)
{
    MUST(intercube_barrier(it->partner));
}

enum { LETTERS = 60, TAGS = 3 };

/* Letter k between two ranks. The last two are past any credit. */
static size_t letter_bytes(int from, int to, int k)
{
    uint64_t seed = (uint64_t)from * 1000000 + (uint64_t)to * 1000 + (uint64_t)k;
    const int64_t random = random_below(&seed, INT64_C(1) << k % 19);
    return (size_t)(k >= LETTERS - 2 && from + to == 0 ? 17 * MEBI + random : random);
}

static void read_letter(const struct stage *it, const unsigned char *pool, unsigned char *into,
                        int *next, int tag)
{
    intercube_status seen;
    intercube_status status;
    MUST(intercube_probe(it->partner, INTERCUBE_ANY_RANK, tag, &seen));
    MUST(intercube_receive(it->partner, into, seen.bytes,
                           tag == INTERCUBE_ANY_TAG ? seen.rank : INTERCUBE_ANY_RANK, tag,
                           &status));
    EXPECT(status.rank == seen.rank && status.tag == seen.tag);
    const int k = next[status.rank];
    next[status.rank] += tag != INTERCUBE_ANY_TAG ? TAGS : k % TAGS == 0 ? 1 : 2;
    EXPECT(status.tag == k % TAGS && status.bytes == letter_bytes(status.rank, it->rank, k));
    EXPECT(memcmp(into, pool + k + status.rank, status.bytes) == 0);
}

/* Everyone writes to everyone. The last tag is read first; the rest must then come in order. */
static void letters(const struct stage *it)
{
    unsigned char *const pool = allocate(2, 18 * MEBI);
    uint64_t seed = 1;
    for (int64_t i = 0; i < 18 * MEBI; i++)
        pool[i] = (unsigned char)random_next(&seed);
    intercube_request **const sends = allocate(it->others, LETTERS * sizeof(intercube_request *));
    for (int i = 0; i < it->others * LETTERS; i++) {
        const int to = i % it->others;
        const int k = i / it->others;
        MUST(intercube_isend(it->partner, pool + k + it->rank, letter_bytes(it->rank, to, k), to,
                             k % TAGS, &sends[i]));
    }
    int *const next = allocate(it->others, sizeof *next);
    for (int pass = 0; pass < 2; pass++) {
        for (int other = 0; other < it->others; other++)
            next[other] = pass == 0 ? TAGS - 1 : 0;
        for (int i = 0; i < it->others * LETTERS / TAGS * (pass + 1); i++)
            read_letter(it, pool, pool + 18 * MEBI, next, pass == 0 ? TAGS - 1 : INTERCUBE_ANY_TAG);
    }
    for (int i = 0, done = 0; i < it->others * LETTERS; i += done)
        MUST(intercube_test(&sends[i], &done, NULL));
    free(next);
    free(sends);
    free(pool);
}

static void mistakes(const struct stage *it)
{
    char text[20000] = "long";
    int found = 1;
    intercube_status status;
    REFUSED(intercube_send(it->partner, text, 1, it->others, 0), INTERCUBE_INVALID, "no rank");
    REFUSED(intercube_send(it->partner, text, 1, 0, -1), INTERCUBE_INVALID, "negative");
    MUST(intercube_iprobe(it->partner, 0, 77, &found, NULL));
    EXPECT(!found);
    intercube_request *early = NULL;
    if (it->rank == 0 && !it->is_a)
        MUST(intercube_ireceive(it->partner, text + 10, 2, 0, 5, &early));
    MUST(intercube_barrier(it->partner));
    for (int i = 0; it->rank == 0 && it->is_a && i < 2; i++)
        MUST(intercube_send(it->partner, text, sizeof text, 0, 5));
    if (early != NULL) {
        REFUSED(intercube_wait(&early, &status), INTERCUBE_TRUNCATED, "20000 bytes");
        EXPECT(early == NULL && status.bytes == sizeof text && strcmp(text + 10, "lo") == 0);
        MUST(intercube_receive(it->partner, text, sizeof text, 0, 5, NULL));
    }
}

static void broadcasts(const struct stage *it)
{
    for (int turn = 0; turn < 4; turn++) {
        const bool ours = it->is_a == (turn % 2 == 0);
        const int root = ours ? (turn + 1) % it->size : INTERCUBE_FROM_PARTNER;
        int value = root == it->rank ? 100 + turn : -1;
        MUST(intercube_broadcast(it->partner, &value, sizeof value, root));
        EXPECT(value == 100 + turn);
    }
}

/* Cuts a box at random, and deals the pieces to ranks at random. Keeps this rank's. */
static void deal(const struct stage *it, intercube_box box, int dimensions, int depth,
                 uint64_t *seed, intercube_box *own, int *count)
{
    if (depth == 0) {
        if (random_below(seed, it->size) == it->rank)
            own[(*count)++] = box;
        return;
    }
    const int64_t d = random_below(seed, dimensions);
    const int64_t cut = random_below(seed, box.count[d] + 1);
    intercube_box upper = box;
    upper.start[d] += cut;
    upper.count[d] -= cut;
    box.count[d] = cut;
    deal(it, box, dimensions, depth - 1, seed, own, count);
    deal(it, upper, dimensions, depth - 1, seed, own, count);
}

/* Each cell's index in the whole array, in the order of this rank's field. */
static int64_t list_cells(const intercube_box *boxes, int count, int dimensions,
                          const int64_t *shape, int64_t *cells)
{
    int64_t listed = 0;
    for (const intercube_box *box = boxes; box < boxes + count; box++) {
        int64_t total = 1;
        for (int d = 0; d < dimensions; d++)
            total *= box->count[d];
        for (int64_t k = 0; k < total; k++, listed++) {
            cells[listed] = 0;
            for (int64_t d = dimensions - 1, rest = k, stride = 1; d >= 0;
                 rest /= box->count[d], stride *= shape[d--])
                cells[listed] += (box->start[d] + rest % box->count[d]) * stride;
        }
    }
    return listed;
}

/* The first field is far past the credit, and both programs send it before they receive. */
static void fields(const struct stage *it)
{
    int64_t *const out = allocate(6 * MEBI, sizeof *out);
    int64_t *const in = out + 3 * MEBI;
    for (int trial = 0; trial < 13; trial++) {
        const int dimensions = 1 + trial % INTERCUBE_MOST_DIMENSIONS;
        const intercube_box whole = {{0}, {trial == 0 ? 3 * MEBI : 5 + trial, 7, 3, 4}};
        uint64_t seed = 2 * (uint64_t)trial + it->is_a;
        intercube_box own[16];
        int count = 0;
        deal(it, whole, dimensions, trial % 5, &seed, own, &count);
        const int64_t cells = list_cells(own, count, dimensions, whole.count, out);
        intercube_interface *interface = NULL;
        MUST(intercube_interface_create(it->partner, dimensions, whole.count, sizeof *out, own,
                                        count, &interface));
        for (int together = 0; together < 2; together++) {
            memset(in, 0xff, (size_t)cells * sizeof *in);
            MUST(intercube_exchange(interface, out, together ? in : NULL));
            MUST(intercube_exchange(interface, NULL, together ? NULL : in));
            EXPECT(memcmp(in, out, (size_t)cells * sizeof *in) == 0);
        }
        if (trial % 2 == 0)
            intercube_interface_free(interface);
    }
    free(out);
}

static int declare(const struct stage *it, int64_t side, const intercube_box *boxes, int count)
{
    const intercube_box whole = {{0, 0}, {8, side}};
    intercube_interface *interface = NULL;
    return intercube_interface_create(it->partner, 2, whole.count, 1, it->is_a ? boxes : &whole,
                                      it->rank > 0 ? 0
                                      : it->is_a   ? count
                                                   : 1,
                                      &interface);
}

static void bad_boxes(const struct stage *it)
{
    REFUSED(declare(it, 6, (intercube_box[]){{{0, 0}, {5, 6}}, {{5, 0}, {3, 4}}}, 2),
            INTERCUBE_INVALID, "gap of 6 cells, the first of them [5:6, 4:5]");
    REFUSED(declare(it, 6, (intercube_box[]){{{0, 0}, {5, 6}}, {{4, 0}, {3, 6}}}, 2),
            INTERCUBE_INVALID, "overlap in [4:5, 0:6]");
    REFUSED(declare(it, 6, &(intercube_box){{1, 0}, {8, 6}}, 1), INTERCUBE_INVALID, "not inside");
    REFUSED(declare(it, it->is_a ? 6 : 7, &(intercube_box){{0, 0}, {8, 6}}, 1), INTERCUBE_INVALID,
            "[0:8, 0:7]");
}

static void everything(const struct stage *it)
{
    letters(it);
    greet(it);
    mistakes(it);
    broadcasts(it);
    bad_boxes(it);
    fields(it);
}

static int64_t max_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * KIBI;
}

/* The receiver looks for the last message first, so it must hear of all the others. */
static void flood(const struct stage *it)
{
    enum { COUNT = 4000, BYTES = 256 * 1024 };
    char *const data = allocate(1, BYTES);
    intercube_request *sends[COUNT + 1];
    const int64_t before = max_resident_bytes();
    for (int i = 0; it->is_a && i <= COUNT; i++)
        MUST(intercube_isend(it->partner, data, BYTES, 0, i == COUNT, &sends[i]));
    for (int i = 0; i <= COUNT; i++)
        MUST(it->is_a ? intercube_wait(&sends[i], NULL)
                      : intercube_receive(it->partner, data, BYTES, 0, i == 0, NULL));
    EXPECT(max_resident_bytes() - before < 64 * MEBI);
    free(data);
}

static void huge(const struct stage *it)
{
    const int64_t bytes = 2 * GIBI + 12345;
    struct pages pages;
    EXPECT(pages_map(&pages, bytes, &(struct error){0}));
    char *const data = pages.data;
    for (int64_t at = bytes - 1; it->is_a && at >= 0; at -= 100 * MEBI)
        data[at] = (char)(1 + at % 100);
    MUST(it->is_a ? intercube_send(it->partner, data, (size_t)bytes, 0, 0)
                  : intercube_receive(it->partner, data, (size_t)bytes, 0, 0, NULL));
    for (int64_t at = bytes - 1; at >= 0; at -= 100 * MEBI)
        EXPECT(data[at] == 1 + at % 100);
}

/* The receiver clears the offer and then sleeps, so the sender dies with its message half sent. */
static void killed(const struct stage *it)
{
    char *const data = allocate(200, MEBI);
    intercube_request *request = NULL;
    int done = 0;
    if (it->is_a) {
        MUST(intercube_isend(it->partner, data, 200 * MEBI, 0, 0, &request));
        for (const double until = clock_seconds() + 1; clock_seconds() < until && !done;)
            MUST(intercube_test(&request, &done, NULL));
        raise(SIGKILL);
    }
    MUST(intercube_probe(it->partner, 0, 0, NULL));
    MUST(intercube_ireceive(it->partner, data, 200 * MEBI, 0, 0, &request));
    sleep_seconds(2);
    REFUSED(intercube_wait(&request, NULL), INTERCUBE_GONE, "rank 0 of a is gone");
    REFUSED(intercube_send(it->partner, data, 1, 0, 0), INTERCUBE_GONE, "gone");
    free(data);
}

static void mute(const struct stage *it)
{
    if (!it->is_a)
        REFUSED(intercube_receive(it->partner, NULL, 0, INTERCUBE_ANY_RANK, 0, NULL),
                INTERCUBE_GONE, "of a is gone");
}

static void both_wait(const struct stage *it)
{
    REFUSED(intercube_receive(it->partner, NULL, 0, 0, 0, NULL), INTERCUBE_TIMEOUT,
            "did not answer");
    greet(it);
}

static const struct {
    const char *name;
    void (*play)(const struct stage *it);
} SCENES[] = {{"greet", greet},
              {"everything", everything},
              {"flood", flood},
              {"huge", huge},
              {"killed", killed},
              {"mute", mute},
              {"both_wait", both_wait},
              {"blocking", scene_blocking},
              {"twins", scene_twins},
              {"stall", scene_stall},
              {"outlive", scene_outlive},
              {"rest", scene_rest},
              {"disagree", scene_disagree},
              {"reversed", scene_reversed},
              {"visitors", scene_visitors},
              {"reconnect", scene_reconnect},
              {"all_to_all", scene_all_to_all}};

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    struct stage stage = {0};
    const struct stage *const it = &stage;
    EXPECT(count >= 3);
    const bool splits = strcmp(arguments[1], "split") == 0;
    MPI_Comm comm;
    MPI_Comm_rank(MPI_COMM_WORLD, &stage.rank);
    stage.is_a = splits ? stage.rank % 2 == 0 : strcmp(arguments[1], "a") == 0;
    MPI_Comm_split(MPI_COMM_WORLD, stage.is_a, 0, &comm);
    MPI_Comm_rank(comm, &stage.rank);
    MPI_Comm_size(comm, &stage.size);
    intercube_partner *partners[2] = {NULL, NULL};
    int code = intercube_join(!splits      ? arguments[1]
                              : stage.is_a ? "a"
                                           : "b",
                              comm, NULL, &stage.program);
    for (int i = 0; code == INTERCUBE_OK && i < (count > 4 ? 2 : 1); i++)
        code = intercube_connect(stage.program,
                                 !splits      ? arguments[3 + i]
                                 : stage.is_a ? "b"
                                              : "a",
                                 &partners[i]);
    if (code != INTERCUBE_OK)
        fprintf(stderr, "%s\n", intercube_error(stage.program));
    const bool reverses =
        count > 4 && strcmp(arguments[3], arguments[4]) > 0; /* barriers need one order */
    for (int i = 0; code == INTERCUBE_OK && i < 2 && partners[i ^ reverses] != NULL; i++) {
        stage.partner = partners[i ^ reverses];
        stage.others = intercube_partner_size(stage.partner);
        size_t scene = 0;
        while (scene + 1 < COUNT_OF(SCENES) && strcmp(SCENES[scene].name, arguments[2]) != 0)
            scene++;
        SCENES[scene].play(it);
    }
    const int left = intercube_leave(stage.program);
    MPI_Finalize();
    return code != INTERCUBE_OK || left != INTERCUBE_OK;
}
