/* Scenes for tests/cli/library.bats: wrong calls, long queues, and partners that come and go. */
#include "common/memory.h"
#include "tests/programs/stage.h"

#include <dirent.h>
#include <sys/resource.h>

static int count_from(const char *variable, int otherwise)
{
    const char *const text = getenv(variable);
    return text != NULL ? (int)strtol(text, NULL, 10) : otherwise;
}

static void null_handles(const struct stage *it)
{
    char byte = 0;
    int flag = 0;
    intercube_request *request = NULL;
    intercube_interface *interface = NULL;
    const int64_t one = 1;
    const int codes[] = {intercube_send(NULL, &byte, 1, 0, 0),
                         intercube_receive(NULL, &byte, 1, 0, 0, NULL),
                         intercube_isend(NULL, &byte, 1, 0, 0, &request),
                         intercube_isend(it->partner, &byte, 1, 0, 0, NULL),
                         intercube_ireceive(NULL, &byte, 1, 0, 0, &request),
                         intercube_wait(NULL, NULL),
                         intercube_test(NULL, &flag, NULL),
                         intercube_test(&request, NULL, NULL),
                         intercube_probe(NULL, 0, 0, NULL),
                         intercube_iprobe(NULL, 0, 0, &flag, NULL),
                         intercube_iprobe(it->partner, 0, 0, NULL, NULL),
                         intercube_barrier(NULL),
                         intercube_broadcast(NULL, &byte, 1, 0),
                         intercube_interface_create(NULL, 1, &one, 1, NULL, 0, &interface),
                         intercube_interface_create(it->partner, 1, &one, 1, NULL, 0, NULL),
                         intercube_exchange(NULL, &byte, NULL),
                         intercube_connect(it->program, "c", NULL),
                         intercube_join("c", MPI_COMM_SELF, NULL, NULL),
                         intercube_transport_works(NULL, NULL, 8)};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        EXPECT(codes[i] == INTERCUBE_INVALID);
    EXPECT(intercube_partner_size(NULL) == 0 && intercube_disconnect(NULL) == INTERCUBE_OK);
}

static int declare_typed(const struct stage *it, int type, intercube_interface **interface)
{
    const intercube_box whole = {{0}, {3}};
    return type == INTERCUBE_UNTYPED
               ? intercube_interface_create(it->partner, 1, whole.count, 8, &whole, it->rank == 0,
                                            interface)
               : intercube_interface_create_typed(it->partner, 1, whole.count, type, &whole,
                                                  it->rank == 0, interface);
}

/* a must have two ranks or more. After each refusal, the programs must still be in step. */
void scene_disagree(const struct stage *it)
{
    null_handles(it);
    int value = it->is_a;
    REFUSED(intercube_broadcast(it->partner, &value, sizeof value, 0), INTERCUBE_INVALID,
            "both pass a root");
    REFUSED(intercube_broadcast(it->partner, &value, sizeof value, INTERCUBE_FROM_PARTNER),
            INTERCUBE_INVALID, "both pass INTERCUBE_FROM_PARTNER");
    REFUSED(intercube_broadcast(it->partner, &value, sizeof value,
                                it->is_a ? it->rank : INTERCUBE_FROM_PARTNER),
            INTERCUBE_INVALID, it->is_a ? "different roots" : "wrong argument");
    MUST(intercube_broadcast(it->partner, &value, sizeof value,
                             it->is_a ? 1 : INTERCUBE_FROM_PARTNER));
    EXPECT(value == 1);
    intercube_interface *interface = NULL;
    REFUSED(declare_typed(it, it->is_a ? INTERCUBE_INT64 : INTERCUBE_REAL64, &interface),
            INTERCUBE_INVALID, "of int64");
    REFUSED(declare_typed(it, it->rank == 1 ? INTERCUBE_INT64 : INTERCUBE_REAL64, &interface),
            INTERCUBE_INVALID, "same valid element type");
    REFUSED(declare_typed(it, 99, &interface), INTERCUBE_INVALID, "a type that has one");
    MUST(declare_typed(it, it->is_a ? INTERCUBE_UNTYPED : INTERCUBE_REAL64, &interface));
    const int64_t count = it->rank == 0 ? 3 : 0;
    double in[3] = {0};
    REFUSED(intercube_exchange_checked(interface, INTERCUBE_REAL32, NULL, -1, in, count),
            INTERCUBE_INVALID, "field of real32");
    REFUSED(intercube_exchange_checked(interface, INTERCUBE_REAL64, NULL, -1, in, 2),
            INTERCUBE_INVALID, "has 2 elements");
    MUST(intercube_exchange_checked(interface, INTERCUBE_REAL64, (double[]){1, 2, 3}, count, in,
                                    count));
    EXPECT(it->rank > 0 || in[2] == 3);
}

/* Most of these are past the credit. Walking a list for each would take minutes, and time out. */
void scene_reversed(const struct stage *it)
{
    const int count = count_from("MESSAGES", 200000);
    int *const values = allocate(count, sizeof *values);
    intercube_request **const requests = allocate(count, sizeof(intercube_request *));
    for (int i = 0; it->is_a && i < count; i++) {
        values[i] = i + 1;
        MUST(intercube_isend(it->partner, &values[i], sizeof *values, 0, i, &requests[i]));
    }
    MUST(intercube_barrier(it->partner));
    for (int i = count - 1; !it->is_a && i >= 0; i--)
        MUST(intercube_ireceive(it->partner, &values[i], sizeof *values, 0, i, &requests[i]));
    for (int i = 0; i < count; i++) {
        MUST(intercube_wait(&requests[i], NULL));
        EXPECT(values[i] == i + 1);
    }
    free(values);
    free(requests);
}

static int open_files(void)
{
    struct dirent **entries = NULL;
    const int count = scandir("/proc/self/fd", &entries, NULL, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

static long resident_kibibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Each rank of a hears from each rank of b, and answers. */
static void trade_numbers(const struct stage *it, intercube_partner *partner, int number)
{
    for (int other = 0; other < intercube_partner_size(partner); other++) {
        int got = -1;
        if (!it->is_a)
            MUST(intercube_send(partner, &number, sizeof number, other, 0));
        MUST(intercube_receive(partner, &got, sizeof got, other, 0, NULL));
        if (it->is_a)
            MUST(intercube_send(partner, &number, sizeof number, other, 0));
        EXPECT(got == number);
    }
}

static void serve(const struct stage *it, int visits, bool disconnects)
{
    int files = 0;
    long kibibytes = 0;
    for (int visit = 0; visit < visits; visit++) {
        intercube_partner *visitor = NULL;
        MUST(intercube_connect(it->program, "visitor", &visitor));
        trade_numbers(it, visitor, visit);
        if (disconnects)
            MUST(intercube_disconnect(visitor));
        else
            REFUSED(intercube_receive(visitor, NULL, 0, 0, 1, NULL), INTERCUBE_GONE, "gone");
        files = visit == visits / 10 ? open_files() : files;
        kibibytes = visit == visits / 10 ? resident_kibibytes() : kibibytes;
    }
    EXPECT(open_files() <= files + 4); /* the last visitors may still be leaving */
    printf("rank %d grew by %ld KiB\n", it->rank, resident_kibibytes() - kibibytes);
}

static void visit(const struct stage *host, int visits)
{
    struct stage visitor = *host;
    const struct stage *const it = &visitor;
    for (int number = 0; number < visits; number++) {
        MUST(intercube_join("visitor", MPI_COMM_WORLD, NULL, &visitor.program));
        MUST(intercube_connect(visitor.program, "a", &visitor.partner));
        trade_numbers(it, visitor.partner, number);
        EXPECT(intercube_leave(visitor.program) == INTERCUBE_OK);
    }
}

/* b joins again and again under one name. a disconnects from each, and then from none. */
void scene_visitors(const struct stage *it)
{
    const int visits[2] = {30, count_from("VISITS", 30)};
    for (int disconnects = 1; disconnects >= 0; disconnects--) {
        if (it->is_a)
            serve(it, visits[disconnects], disconnects);
        else
            visit(it, visits[disconnects]);
        MUST(intercube_barrier(it->partner));
    }
}

void scene_reconnect(const struct stage *it)
{
    intercube_partner *partner = it->partner;
    for (int round = 0; round < 5; round++) {
        trade_numbers(it, partner, round);
        MUST(intercube_disconnect(partner));
        MUST(intercube_connect(it->program, it->is_a ? "b" : "a", &partner));
    }
    MUST(intercube_barrier(partner));
}

/* Every rank sends long messages to every rank of the other program, and names its transport. */
void scene_all_to_all(const struct stage *it)
{
    enum { MESSAGES = 20, BYTES = 20000 };
    const int count = 2 * MESSAGES * it->others;
    char(*const buffers)[BYTES] = allocate(count, BYTES);
    intercube_request **const requests = allocate(count, sizeof(intercube_request *));
    for (int i = 0; i < count; i += 2) {
        const int other = i / 2 / MESSAGES;
        memset(buffers[i], 1 + it->rank + i / 2 % MESSAGES, BYTES);
        MUST(intercube_isend(it->partner, buffers[i], BYTES, other, 0, &requests[i]));
        MUST(intercube_ireceive(it->partner, buffers[i + 1], BYTES, other, 0, &requests[i + 1]));
    }
    for (int i = 0; i < count; i++) {
        MUST(intercube_wait(&requests[i], NULL));
        EXPECT(i % 2 == 0 || (buffers[i][0] == 1 + i / 2 / MESSAGES + i / 2 % MESSAGES &&
                              memcmp(buffers[i], buffers[i] + 1, BYTES - 1) == 0));
        if (i == 0)
            printf("over %s\n", intercube_partner_transport(it->partner, 0));
    }
    free(buffers);
    free(requests);
}
