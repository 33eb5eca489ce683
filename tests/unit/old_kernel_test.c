/* Linux 4.18 refuses some of what later kernels grant. A seccomp filter does the same here. */
#include "tests/unit/links.h"

#include "kernels/traffic/bare_memory.h"
#include "transports/socket.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define FIRST_NEWER_CALL 424  /* pidfd_send_signal, on every architecture */
#define FIRST_NEWER_ADVICE 20 /* MADV_COLD */
#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define SKIP_UNLESS(test, value, count) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, count)
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)

static bool act_as_old_kernel(void)
{
    struct sock_filter steps[] = {
        LOAD(nr),
        SKIP_UNLESS(BPF_JGE, FIRST_NEWER_CALL, 1),
        ANSWER(SECCOMP_RET_ERRNO | ENOSYS),
        SKIP_UNLESS(BPF_JEQ, SYS_madvise, 3),
        LOAD(args[2]),
        SKIP_UNLESS(BPF_JGE, FIRST_NEWER_ADVICE, 5),
        ANSWER(SECCOMP_RET_ERRNO | EINVAL),
        SKIP_UNLESS(BPF_JEQ, SYS_setsockopt, 3),
        LOAD(args[2]),
        SKIP_UNLESS(BPF_JEQ, SO_BINDTODEVICE, 1),
        ANSWER(SECCOMP_RET_ERRNO | EPERM),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(steps), steps}) == 0;
}

/* The sanitizer's own pages would be counted too. */
__attribute__((no_sanitize_address)) static long faults_in_reading(const struct bare_memory *bare)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_THREAD, &before);
    for (int64_t offset = 0; offset < bare->window_bytes; offset += KIBI)
        (void)((const volatile char *)bare->window)[offset];
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_minflt - before.ru_minflt;
}

TEST(the_probe_of_shared_memory_pays_for_no_page_faults)
{
    int sockets[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    long faults = 0;
#pragma omp parallel num_threads(2) reduction(+ : faults)
    {
        const int end = omp_get_thread_num();
        struct bare_memory bare = {0};
        faults += bare_memory_open(&bare, sockets[end], end == 0, 8 * MEBI, waiter_for(60),
                                   &(struct error){0})
                      ? faults_in_reading(&bare)
                      : 1000;
        bare_memory_close(&bare);
    }
    assert_in_range(faults, 0, 16);
    close(sockets[0]);
    close(sockets[1]);
}

/* An address can stand for its interface, and the route to 127.0.0.1 does not leave by 127.0.0.2.
 */
TEST(a_card_is_not_measured_through_another_card)
{
    struct error error;
    struct address address = {.host = "127.0.0.1"};
    const int listener = socket_listen(&address, &error);
    assert_false(socket_keep_to(listener, "lo"));
    const int dialled = socket_dial_through(&address, "lo", clock_seconds() + 60, &error);
    assert_true(dialled >= 0);
    assert_int_equal(socket_dial_through(&address, "127.0.0.2", clock_seconds() + 60, &error), -1);
    close(dialled);
    close(listener);
}

int main(void)
{
    if (!act_as_old_kernel()) {
        puts("skipped: seccomp filters are not allowed here");
        return 0;
    }
    return RUN_TESTS(CASE(the_probe_of_shared_memory_pays_for_no_page_faults),
                     CASE(a_card_is_not_measured_through_another_card));
}
