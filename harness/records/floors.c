#include "harness/records/derivation.h"

#include "common/quantity.h"
#include "common/text.h"

/* The complaint counts only if the floor is missed. A failed case fails the run by itself, so its
 * floors add none. */
static void add_floor(struct arena *arena, struct entry *entry, struct floor floor,
                      const char *complaint)
{
    if (floor.measured == NULL) {
        floor.met = false;
        floor.share = 0;
        complaint = arena_format(arena,
                                 warnings_find(entry->warnings, WARNING_PRECISION) != NULL
                                     ? "it has no peak to meet %s: declare its precision"
                                 : entry_is_ok(entry)
                                     ? "it has no peak to meet %s: declare its bytes or flops"
                                     : "it was skipped, so nothing shows that it meets %s",
                                 floor.key);
    }
    floor.expected = arena_text(arena, floor.expected);
    floor.measured = arena_text(arena, floor.measured);
    APPEND(arena, &entry->floors, floor);
    if (!floor.met && entry->status != STATUS_FAILED)
        APPEND(arena, &entry->missed_floors, complaint);
}

static void check_percent(struct arena *arena, struct entry *entry, double floor)
{
    const char *const measured = arena_format(arena, "%.4g%%", entry->percent.median);
    add_floor(arena, entry,
              (struct floor){"min_percent", arena_format(arena, "%g%%", floor),
                             entry->peak != NULL ? measured : NULL, entry->percent.median >= floor,
                             entry->percent.median / floor},
              arena_format(arena, "%s of peak is below min_percent=%g", measured, floor));
}

static void check_rate(struct arena *arena, struct entry *entry, const struct record *record,
                       struct stated_rate floor)
{
    const bool was_converted = record->min_rate > 0;
    const double share = entry->rate.value / (was_converted ? record->min_rate : floor.value);
    const char *const unit =
        was_converted || !entry_is_ok(entry) ? text_or_empty(floor.unit) : entry->rate.unit;
    const struct short_text expected = format_rate(floor.value, unit);
    const struct short_text measured = format_rate(share * floor.value, unit);
    add_floor(arena, entry,
              (struct floor){"min_rate", expected.text, entry_is_ok(entry) ? measured.text : NULL,
                             share >= 1, share},
              arena_format(arena, "%s is below min_rate=%s", measured.text, expected.text));
}

static void check_seconds(struct arena *arena, struct entry *entry, double limit)
{
    const struct short_text expected = format_seconds(limit);
    const struct short_text measured = format_seconds(entry->seconds.median);
    add_floor(arena, entry,
              (struct floor){"max_seconds", expected.text,
                             entry_is_ok(entry) ? measured.text : NULL,
                             entry->seconds.median <= limit, limit / entry->seconds.median},
              arena_format(arena, "%s is above max_seconds=%s", measured.text, expected.text));
}

void floors_check(struct arena *arena, struct entry *entry, const struct record *record)
{
    const struct params *const params = &entry->spec.params;
    if (param_is_set(params, "min_percent"))
        check_percent(arena, entry, params->min_percent);
    if (param_is_set(params, "min_rate"))
        check_rate(arena, entry, record, params->min_rate);
    if (param_is_set(params, "max_seconds"))
        check_seconds(arena, entry, params->max_seconds);
}
