/* The functions here take the place of harness/machine/sysfs.c, and show two packages' meters. */
#include "tests/unit/unit.h"

#include "common/clock.h"
#include "harness/machine/sysfs.h"
#include "harness/measure/events.h"

#include <math.h>
#include <stdatomic.h>

static _Atomic double range, used, reading_seconds;
static atomic_int readings;

char *sysfs_line(const char *folder, const char *name)
{
    (void)name;
    return text_format("%s", strtol(strchr(folder, ':') + 1, NULL, 10) < 2 ? "package" : "");
}

double sysfs_number(const char *folder, const char *name)
{
    (void)folder;
    if (strcmp(name, "energy_uj") != 0)
        return range;
    sleep_seconds(reading_seconds);
    const double reading = fmod(used, range);
    readings++;
    return reading;
}

static struct event_set started(double range_microjoules)
{
    struct event_set set = {0};
    range = range_microjoules;
    assert_true(ENERGY_EVENTS.add(&set, ENERGY_EVENT, &(bool){false}, &(struct error){0}));
    assert_true(ENERGY_EVENTS.start(&set));
    return set;
}

TEST(a_sample_keeps_every_wrap_of_the_meters)
{
    used = 1.9e9;
    struct event_set set = started(2e9);
    for (int step = 0; step < 3; step++) {
        used = used + 1.5e9;
        const int enough = readings + 3; /* the first may have begun before the step */
        for (int tries = 0; readings < enough && tries < 1000; tries++)
            sleep_seconds(0.01);
    }
    long long microjoules = 0;
    assert_true(ENERGY_EVENTS.stop(&set, &microjoules));
    assert_int_equal(microjoules, 9000000000);
    ENERGY_EVENTS.destroy(&set);
}

TEST(energy_is_withheld_if_a_meter_could_have_gone_round_unread)
{
    struct event_set set = started(1e7);
    reading_seconds = 0.02;
    assert_false(ENERGY_EVENTS.stop(&set, &(long long){0}));
    ENERGY_EVENTS.destroy(&set);
    reading_seconds = 0;
}

int main(void)
{
    return RUN_TESTS(CASE(a_sample_keeps_every_wrap_of_the_meters),
                     CASE(energy_is_withheld_if_a_meter_could_have_gone_round_unread));
}
