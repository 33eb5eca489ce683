/* Whether a testbed's links set a case's time. Waiting ranks poll, so the cores always look busy,
 * and an algorithm may leave links idle by itself. What tells the two apart is that only a time
 * that the links set falls when they get faster. */
#include "harness/measure/measure.h"

#include "common/quantity.h"
#include "harness/analysis/statistics.h"
#include "harness/network/testbed/testbed.h"

#include <math.h>

#define FULL_SHARE 0.8      /* of a sample, for which the busiest link sends */
#define MIN_BUSY_SHARE 0.05 /* below it, only noise can make a trial faster */
#define TRIAL_SPEED 2
/* Of the usual time, in the trial. It is 0.5 where the cores cost nothing, and this where they add
 * a third to the links' time. */
#define MAX_TRIAL_SHARE 0.625
#define MAX_TRIALS 5
#define ADVISED_MARGIN 4 /* the links' time at the advised rate, over the cores' */
#define MAX_OVER_RATE 1.05

/* The port that needs the longest for its bytes of one operation. */
struct busiest_port {
    double seconds, rate;
};

static struct numbers sent_bytes(struct arena *arena, struct team *team)
{
    struct port_counts counts = {0};
    struct error error;
    team_barrier(team);
    if (team_member(team) == 0 && !testbed_count_ports(team->testbed, arena, &counts, &error))
        team_abort(team, error.text);
    return counts.bytes;
}

/* The time of one operation, in a sample that stays out of the record. */
static double extra_sample(const struct series *subject, struct team *team)
{
    struct series extra = {.operation = subject->operation,
                           .arena = subject->arena,
                           .samples.iterations = subject->samples.iterations};
    series_sample(&extra, team, NULL);
    return extra.samples.seconds.items[0];
}

static struct busiest_port find_busiest(const struct series *subject, struct team *team)
{
    const struct numbers before = sent_bytes(subject->arena, team);
    extra_sample(subject, team);
    const struct numbers after = sent_bytes(subject->arena, team);
    struct busiest_port busiest = {0};
    int64_t port = 0;
    FOR_EACH (const struct testbed_host, host, team->testbed->hosts) {
        for (int i = 0; i < host->rates.count && port < before.count && port < after.count;
             i++, port++) {
            const double rate = host->rates.items[i];
            const double seconds = (after.items[port] - before.items[port]) / rate;
            if (seconds > busiest.seconds)
                busiest = (struct busiest_port){seconds, rate};
        }
    }
    busiest.seconds /= series_operations(subject);
    team_first(team, team_member(team) == 0, &busiest, sizeof busiest);
    return busiest;
}

static void set_speed(struct team *team, double speed)
{
    struct error error;
    if (team_member(team) == 0 && !testbed_set_speed(team->testbed, speed, &error))
        team_abort(team, error.text);
    team_barrier(team);
}

/* The best time on faster links. The trials stop at one that is `enough`. */
static double time_on_faster_links(const struct series *subject, struct team *team, double enough)
{
    double best = INFINITY;
    set_speed(team, TRIAL_SPEED);
    for (int trial = 0; trial < MAX_TRIALS && best > enough; trial++)
        best = fmin(best, extra_sample(subject, team));
    set_speed(team, 1);
    return best;
}

/* A link that rests between messages begins each of them with a burst, however long the sample. */
static bool keeps_to_rate(const struct work *work, double rate, double seconds, struct error *error)
{
    return rate == 0 || work->link_bytes <= MAX_OVER_RATE * rate * seconds ||
           FAIL(error,
                "the testbed's links let %s through at once after each pause, so this case ran "
                "faster than their rate: use a stream, or a size that sends %s at a time",
                format_bytes(testbed_burst_bytes(rate)).text,
                format_bytes(rate * testbed_sample_seconds(rate)).text);
}

bool links_set_the_time(const struct context *context, const struct series *subject,
                        const struct work *work, struct error *error)
{
    struct team *const team = context->team;
    struct work first = {.limit = work->limit, .link_bytes = work->link_bytes};
    team_first(team, team_member(team) == 0, &first, sizeof first);
    if (subject->operation == NULL || (first.limit != LIMIT_NETWORK && first.link_bytes == 0))
        return true;
    double best = INFINITY; /* other processes can only lengthen a sample */
    FOR_EACH (const double, seconds, subject->samples.seconds)
        best = fmin(best, *seconds);
    const double median = spread_of_list(subject->samples.seconds).median;
    const struct busiest_port busiest = find_busiest(subject, team);
    if (!keeps_to_rate(&first, busiest.rate, median, error))
        return false;
    /* Background load also sends outside the timed part, so its bytes prove nothing. */
    const bool is_full = subject->operation->load == NULL && busiest.seconds >= FULL_SHARE * best;
    if (first.limit != LIMIT_NETWORK || is_full)
        return true;
    const double faster = time_on_faster_links(subject, team, MAX_TRIAL_SHARE * best);
    best = fmin(best, extra_sample(subject, team)); /* the machine may have become quieter */
    const double slower_by = fmin(0.5, busiest.seconds / (ADVISED_MARGIN * faster));
    return (faster <= MAX_TRIAL_SHARE * best && busiest.seconds >= MIN_BUSY_SHARE * best) ||
           FAIL(error,
                "this machine's cores cannot fill the testbed's links: the busiest sends for "
                "%s of the time, and with links twice as fast "
                "the case takes %s as long. Use link_rate=%s",
                format_percent(100 * busiest.seconds / best, 0).text,
                format_percent(100 * faster / best, 0).text,
                format_link_rate(testbed_round_rate(slower_by * context->params->link_rate)).text);
}
