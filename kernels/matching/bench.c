#include "kernels/matching/bench.h"

#include "common/memory.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>

#define SENDER 1

double bench_memory_bytes(int depth)
{
    return (depth + 3.0 * WORKLOAD_WINDOW) * (sizeof(struct stamped) + 256); /* with the tables */
}

static struct stamped *stamped_of(struct match_entry *entry)
{
    return (struct stamped *)((char *)entry - offsetof(struct stamped, entry));
}

static void label(const struct queue_workload *workload, struct stamped *it, int entry,
                  bool receives, uint64_t stamp)
{
    it->stamp = stamp;
    it->entry.envelope =
        (struct envelope){0, receives && workload_is_wild(workload, entry) ? MATCH_ANY : SENDER,
                          workload_tag(workload, entry)};
}

static void enqueue(struct bench *it, struct stamped *waiting)
{
    struct match_entry *partner = NULL;
    const bool held = it->workload.unexpected
                          ? matcher_arrive(&it->matcher, &waiting->entry, &partner)
                          : matcher_post(&it->matcher, &waiting->entry, &partner);
    it->wrong_matches += !held || partner != NULL;
}

/* Whichever of receive and message comes second is never queued, so it needs no entry. */
static struct stamped *seek(struct bench *it, int entry)
{
    const struct queue_workload *const workload = &it->workload;
    const bool wild = workload->unexpected && workload_is_wild(workload, entry);
    struct match_entry *const found = matcher_take(
        &it->matcher, workload->unexpected ? &it->matcher.unexpected : &it->matcher.posted,
        (struct envelope){0, wild ? MATCH_ANY : SENDER, workload_tag(workload, entry)});
    it->wrong_matches += found != &it->entries[entry].entry;
    return found != NULL ? stamped_of(found) : NULL;
}

static void run_inline(struct bench *it, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        struct stamped *const found = seek(it, workload_next(&it->workload, &it->cursor));
        if (found != NULL)
            enqueue(it, found);
    }
}

static void wait_for_nic(const struct bench *it)
{
    if (it->oversubscribed)
        sched_yield();
}

static void submit(struct bench *it, struct stamped *what, int entry, bool receives, uint64_t stamp)
{
    label(&it->workload, what, entry, receives, stamp);
    const struct nic_entry note = {receives ? NIC_POST : NIC_ARRIVE, receives ? &what->entry : NULL,
                                   receives ? NULL : &what->entry};
    while (!nic_submit(it->nic, note))
        wait_for_nic(it);
}

/* An answer that is missing once the card is idle counts as wrong. */
static void reap(struct bench *it, int answers)
{
    for (int64_t tries = 1; answers > 0; tries++) {
        const bool idle = tries % 4096 == 0 && nic_is_idle(it->nic);
        struct nic_entry note;
        if (nic_poll(it->nic, &note) && note.opcode == NIC_MATCHED) {
            it->wrong_matches += stamped_of(note.receive)->stamp != stamped_of(note.message)->stamp;
            it->spares[it->spare_count++] = stamped_of(note.receive);
            it->spares[it->spare_count++] = stamped_of(note.message);
            answers--;
        } else if (idle) {
            it->wrong_matches += answers;
            return;
        } else {
            wait_for_nic(it);
        }
    }
}

static void await_idle_nic(const struct bench *it)
{
    while (!nic_is_idle(it->nic))
        wait_for_nic(it);
}

/* The host posts its receives and the wire brings the messages, whichever refills the queue first.
 */
static void play_window(struct bench *it, int steps)
{
    int entries[WORKLOAD_WINDOW];
    uint64_t stamps[WORKLOAD_WINDOW];
    for (int i = 0; i < steps; i++) {
        entries[i] = workload_next(&it->workload, &it->cursor);
        stamps[i] = it->stamps[entries[i]]++;
    }
    for (int refills = 1; refills >= 0; refills--) {
        const bool receives = refills != it->workload.unexpected;
        phase_enter(it->hook, 0, receives ? PHASE_COMPUTE : PHASE_WAIT);
        for (int i = 0; i < steps; i++)
            submit(it, it->spares[--it->spare_count], entries[i], receives, stamps[i] + refills);
    }
    phase_enter(it->hook, 0, PHASE_WAIT);
    if (it->hook != NULL)
        await_idle_nic(it);
    phase_enter(it->hook, 0, PHASE_COMPUTE);
    reap(it, steps);
    phase_enter(it->hook, 0, PHASE_WAIT);
}

static void run_on_nic(struct bench *it, int64_t steps)
{
    const int window = it->workload.streams || it->hook != NULL ? WORKLOAD_WINDOW : 1;
    for (int64_t done = 0; done < steps && it->wrong_matches == 0; done += window)
        play_window(it, (int)smaller(window, steps - done));
}

static void fill_nic(struct bench *it, int64_t count)
{
    for (int entry = 0; entry < count; entry++)
        submit(it, &it->entries[entry], entry, !it->workload.unexpected, it->stamps[entry]);
    await_idle_nic(it);
}

static void drain_nic(struct bench *it, int64_t count)
{
    for (int entry = 0; entry < count && it->wrong_matches == 0; entry++) {
        it->spare_count = 1;
        submit(it, it->spares[--it->spare_count], entry, it->workload.unexpected,
               it->stamps[entry]);
        reap(it, 1);
    }
}

static void beside_nic(struct bench *it, void (*host)(struct bench *, int64_t), int64_t count)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        host(it, count);
        nic_pause(it->nic);
    } else {
        nic_serve(it->nic, it->oversubscribed);
    }
}

void bench_fill(struct bench *bench, const struct queue_workload *workload)
{
    const int count = workload->depth + 1;
    bench->workload = *workload;
    bench->cursor = (struct cursor){0};
    bench->entries = allocate(count + 2 * WORKLOAD_WINDOW, sizeof *bench->entries);
    if (!bench->offloaded) {
        matcher_open(&bench->matcher, bench->engine, bench->simd);
        for (int entry = 0; entry < count; entry++) {
            label(workload, &bench->entries[entry], entry, !workload->unexpected, 0);
            enqueue(bench, &bench->entries[entry]);
        }
        run_inline(bench, 1); /* an engine may build its index at the first search */
        return;
    }
    bench->stamps = allocate(count, sizeof *bench->stamps);
    for (int entry = 0; entry < count; entry++)
        bench->stamps[entry] = first_stamp(entry);
    for (bench->spare_count = 0; bench->spare_count < 2 * WORKLOAD_WINDOW; bench->spare_count++)
        bench->spares[bench->spare_count] = &bench->entries[count + bench->spare_count];
    bench->nic = nic_open(bench->engine, bench->simd);
    beside_nic(bench, fill_nic, count);
    beside_nic(bench, run_on_nic, 1);
}

void bench_run(struct bench *bench, int64_t steps)
{
    if (bench->offloaded)
        beside_nic(bench, run_on_nic, steps);
    else
        run_inline(bench, steps);
}

void bench_drain(struct bench *bench)
{
    if (bench->entries == NULL)
        return;
    if (bench->offloaded) {
        beside_nic(bench, drain_nic, bench->workload.depth + 1);
        nic_close(bench->nic);
        free(bench->stamps);
    } else {
        for (int entry = 0; entry <= bench->workload.depth; entry++)
            seek(bench, entry);
        bench->wrong_matches += bench->matcher.posted.count + bench->matcher.unexpected.count;
        matcher_close(&bench->matcher);
    }
    free(bench->entries);
    bench->entries = NULL;
}
