/* A loop whose Arm instructions are known: each thread runs a million for each of `millions`. It is
 * a kernel, and with PROGRAM the program `known_loop MILLIONS [crowd]`. With `crowd`, it takes
 * all counters for a moment when half of the loop is done, as a site's monitor might. */
#include <headroom.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void spin(int64_t millions)
{
#pragma omp parallel
    {
        int64_t rounds = millions * 10000;
#ifdef __aarch64__
        __asm__ volatile("1: .rept 98\nnop\n.endr\nsubs %0, %0, #1\nb.gt 1b"
                         : "+r"(rounds)
                         :
                         : "cc");
#endif
        (void)rounds;
    }
}

#ifdef PROGRAM
static int crowd(void)
{
    struct perf_event_attr event = {
        .size = sizeof event, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1};
    int files[8];
    int failed = 0;
    for (int i = 0; i < 8; i++)
        files[i] = (int)syscall(SYS_perf_event_open, &event, -1, 0, -1, 0);
    usleep(100);
    spin(100);
    for (int i = 0; i < 8; i++)
        failed |= close(files[i]);
    return failed;
}

int main(int count, char **arguments)
{
    const int64_t millions = strtoll(arguments[1], NULL, 10);
    spin(millions / 2);
    if (count > 2 && crowd() != 0)
        return 1;
    spin(millions - millions / 2);
    return 0;
}
#else
static void run(struct headroom_case *self)
{
    spin(self->integer(self, "millions"));
}

static const char *check(struct headroom_case *self)
{
    (void)self;
    return NULL;
}

HEADROOM_KERNEL = {.keys = "millions=50", .run = run, .check = check};
#endif
