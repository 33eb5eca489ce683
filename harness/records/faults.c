#include "harness/records/faults.h"

#include "common/numbers.h"
#include "common/text.h"

#include <string.h>

#define MAX_REPORTED 8

struct ballot {
    const struct fault *fault;
    int64_t votes, last_launch;
};

struct ballots {
    struct ballot *items;
    int64_t count, capacity;
    struct text_index index;
};

/* What must be the same for a fault to have repeated: its hosts, in either order, and its part. */
static const char *identity_of(struct arena *arena, const struct fault *fault)
{
    const char *const ends[2] = {fault->hosts.items[0],
                                 fault->hosts.count > 1 ? fault->hosts.items[1] : ""};
    const int first = strcmp(ends[0], ends[1]) > 0;
    return arena_format(arena, "%s\n%s\n%s", ends[first], ends[!first], text_or_empty(fault->part));
}

/* A launch has one vote for each fault whose first host it names as an outlier. */
static void count_votes(struct arena *arena, struct ballots *ballots, const struct record *record)
{
    if (record->checks.outliers == NULL)
        return;
    struct text_index named = {0};
    FOR_EACH_POINTER (const char, host, *record->checks.outliers)
        index_add(arena, &named, host);
    FOR_EACH (const struct fault, fault, record->details.faults) {
        if (fault->hosts.count == 0 || index_find(&named, fault->hosts.items[0]) < 0)
            continue;
        const int64_t place = index_add(arena, &ballots->index, identity_of(arena, fault));
        if (place == ballots->count)
            APPEND(arena, ballots, (struct ballot){fault, 0, -1});
        ballots->items[place].votes += ballots->items[place].last_launch != record->launch;
        ballots->items[place].last_launch = record->launch;
    }
}

static void add_hosts(struct arena *arena, struct texts *hosts, struct text_index *index,
                      struct texts more)
{
    FOR_EACH_POINTER (const char, host, more) {
        if (index_add(arena, index, host) == hosts->count)
            APPEND(arena, hosts, host);
    }
}

/* Makes the hosts of the faults the entry's outliers. Returns the text of each of the first faults
 * that name a new one. */
static struct texts name_hosts(struct arena *arena, struct entry *entry)
{
    struct texts *const hosts = entry->checks.outliers;
    struct text_index index = {0};
    struct texts texts = {0};
    int64_t untold = 0;
    FOR_EACH (const struct fault, fault, entry->faults) {
        const int64_t before = hosts->count;
        add_hosts(arena, hosts, &index, fault->hosts);
        if (hosts->count > before && texts.count < MAX_REPORTED)
            texts_add_once(arena, &texts, "%s", fault->text);
        else
            untold += hosts->count - before;
    }
    if (untold > 0)
        texts_add(arena, &texts, "%lld hosts are outliers in all", (long long)hosts->count);
    return texts;
}

/* A fault would have been found only if enough launches could judge every host. */
static const char *why_unjudged(struct arena *arena, struct launch_records launches, int64_t needed)
{
    const char *reason = "a suspected fault had no second launch";
    int64_t judged = 0;
    FOR_EACH_POINTER (const struct record, record, launches) {
        const char *const warning = warnings_find(record->warnings, WARNING_NOT_JUDGED);
        reason = warning != NULL ? warning : reason;
        judged += warning == NULL;
    }
    return judged < needed ? arena_shared_text(arena, reason) : NULL;
}

/* A run of the first release has no `must_repeat`, and its only launch decides. */
void faults_settle(struct arena *arena, struct entry *entry, struct launch_records launches)
{
    if (entry->checks.outliers == NULL)
        return;
    struct arena scratch = {0};
    struct ballots ballots = {0};
    FOR_EACH_POINTER (const struct record, record, launches)
        count_votes(&scratch, &ballots, record);
    const int64_t needed =
        larger(divide_up(launches.count, 2), launches.count > 1 || entry->must_repeat ? 2 : 1);
    entry->unjudged = why_unjudged(arena, launches, needed);
    struct faults repeated = {0};
    FOR_EACH (const struct ballot, ballot, ballots) {
        if (ballot->votes >= needed)
            APPEND(&scratch, &repeated, *ballot->fault);
    }
    codec_copy(&FAULTS_CODEC, arena, &repeated, &entry->faults);
    arena_release(&scratch);
    const long long dropped = ballots.count - repeated.count;
    if (dropped > 0)
        warnings_add(arena, &entry->warnings, WARNING_UNCONFIRMED,
                     "%lld suspected fault%s %s, so no host is named for %s", dropped,
                     dropped > 1 ? "s" : "",
                     launches.count > 1 ? "did not repeat in other launches"
                                        : "had no second launch",
                     dropped > 1 ? "them" : "it");
    entry->checks.outliers = NEW(arena, struct texts, 0);
    const struct texts texts = name_hosts(arena, entry);
    FOR_EACH_POINTER (const char, text, texts) {
        if (outliers_fail_run(&entry->spec.params))
            APPEND(arena, &entry->missed_floors, text);
        else
            warnings_add(arena, &entry->warnings, WARNING_OUTLIER, "%s", text);
    }
}

char *faults_host_list(struct arena *arena, struct entries entries)
{
    struct texts hosts = {0};
    struct text_index index = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->checks.outliers != NULL)
            add_hosts(arena, &hosts, &index, *entry->checks.outliers);
    }
    return texts_join(arena, hosts, ",");
}
