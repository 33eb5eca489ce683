#include "common/clock.h"

#include <math.h>
#include <poll.h>
#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double clock_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

void sleep_seconds(double seconds)
{
    const struct timespec span = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
    nanosleep(&span, NULL);
}

int milliseconds_until(double deadline, int max)
{
    return (int)fmax(0, fmin(max, ceil(1e3 * (deadline - clock_seconds()))));
}

bool poll_until(int descriptor, short events, double deadline)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    do {
        if (poll(&watched, 1, milliseconds_until(deadline, 1000)) > 0)
            return true;
    } while (clock_seconds() < deadline);
    return false;
}
