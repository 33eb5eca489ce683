/* The time that a rank would spend between two MPI calls if it had cores of its own. It comes from
 * the clocks of its threads, so it holds where many ranks share a core. */
#ifndef HARNESS_USER_PROFILE_OWN_TIME_H
#define HARNESS_USER_PROFILE_OWN_TIME_H

struct own_time {
    double busy_seconds;
    double sleep_seconds; /* such as in a wait for a disk; 0 for a rank with several threads */
};

/* `threads` is the number of cores that the rank would have. */
void own_time_prepare(int threads);
/* These two frame a stretch between calls. */
void own_time_start(void);
struct own_time own_time_stop(void);
/* The calling thread's processor time since it began. */
double own_time_of_thread(void);

#endif
