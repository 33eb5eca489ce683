#include "harness/analysis/verdict.h"

#include "common/numbers.h"
#include "common/status.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/node_differences.h"

#include <string.h>

/* Another process does not excuse a figure that reaches less than this share of its floor. */
#define MIN_EXCUSED_SHARE 0.1

struct tally {
    struct arena *arena;
    struct texts failures, doubts;
    bool judges, judges_hosts;
};

#define ADD_ABOUT(tally, list, entry, text)                                                        \
    texts_add((tally)->arena, &(tally)->list, "%s: %s", (entry)->spec.label, text)

bool entry_is_disturbed(const struct entry *entry)
{
    return entry_is_ok(entry) && RULES[CAUSE_CPU_CONTENDED](entry).severity == SEVERITY_FAULT;
}

bool entry_is_excused(const struct entry *entry)
{
    bool excused = entry_is_disturbed(entry) &&
                   !(entry->faults.count > 0 && outliers_fail_run(&entry->spec.params));
    FOR_EACH (const struct floor, floor, entry->floors)
        excused &= floor->met || floor->share >= MIN_EXCUSED_SHARE;
    return excused;
}

static void judge_case(struct tally *tally, const struct entry *entry)
{
    const bool judges_hosts = outliers_fail_run(&entry->spec.params);
    const bool judges = judges_hosts || entry->floors.count > 0;
    tally->judges_hosts |= judges_hosts;
    tally->judges |= judges;
    if (entry->status == STATUS_FAILED)
        ADD_ABOUT(tally, failures, entry, entry->reason);
    else if (entry->missed_floors.count > 0 && !entry_is_excused(entry))
        ADD_ABOUT(tally, failures, entry, entry->missed_floors.items[0]);
    else if (judges_hosts && entry->status == STATUS_SKIPPED)
        ADD_ABOUT(tally, doubts, entry, arena_format(tally->arena, "skipped: %s", entry->reason));
    else if (judges_hosts && entry->unjudged != NULL)
        ADD_ABOUT(tally, doubts, entry, entry->unjudged);
    else if (judges && entry_is_disturbed(entry))
        ADD_ABOUT(tally, doubts, entry, "another process held its cores");
}

/* The variables that choose how an MPI library sends. */
static bool chooses_transport(const char *variable)
{
    static const char *const STARTS[] = {"UCX_TLS",
                                         "UCX_NET_DEVICES",
                                         "FI_PROVIDER",
                                         "FI_TCP_IFACE",
                                         "OMPI_MCA_btl",
                                         "OMPI_MCA_pml",
                                         "OMPI_MCA_mtl",
                                         "I_MPI_FABRICS",
                                         "I_MPI_OFI_PROVIDER",
                                         "MPIR_CVAR_NOLOCAL",
                                         "MPIR_CVAR_NO_LOCAL",
                                         "MPIR_CVAR_NUM_CLIQUES",
                                         "MPIR_CVAR_ODD_EVEN_CLIQUES",
                                         "MPIR_CVAR_CH4_NETMOD",
                                         "MPIR_CVAR_OFI_USE_PROVIDER"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        if (strncmp(variable, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    }
    return false;
}

static bool keys_ask_for_mpi_path(const struct entry *entry)
{
    bool asks = entry->basis != BASIS_MEASURED;
    FOR_EACH (const struct named_text, variable, entry->spec.params.env)
        asks |= chooses_transport(variable->name);
    return asks;
}

/* Outliers and other processes are judged case by case. */
static void judge_machine(struct tally *tally, const struct summary *summary)
{
    static const enum cause CAUSES[] = {CAUSE_MPI_NO_SHARED_MEMORY, CAUSE_MPI_SLOW_NETWORK,
                                        CAUSE_CPU_QUOTA};
    for (const enum cause *cause = CAUSES; cause < CAUSES + COUNT_OF(CAUSES); cause++) {
        FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
            if (entry_is_ok(entry) && RULES[*cause](entry).severity == SEVERITY_FAULT &&
                (*cause == CAUSE_CPU_QUOTA || !keys_ask_for_mpi_path(entry))) {
                texts_add(tally->arena, &tally->failures, "the machine has the fault %s",
                          CAUSE_NAMES[*cause]);
                break;
            }
        }
    }
    const struct node_differences differences =
        node_differences_of(tally->arena, summary->run.node_kinds);
    FOR_EACH (const struct node_difference, difference, differences) {
        if (tally->judges_hosts && difference->falls_short)
            texts_add(tally->arena, &tally->failures, "some nodes fall short in their %s",
                      difference->text);
    }
}

struct judgement verdict_with(struct arena *arena, const struct summary *summary,
                              const struct comparison_outcome *comparison)
{
    struct tally tally = {.arena = arena, .judges = comparison != NULL};
    if (comparison != NULL && comparison->verdict != VERDICT_PASS)
        texts_add(arena, comparison->verdict == VERDICT_FAIL ? &tally.failures : &tally.doubts,
                  "in the comparison, %s", comparison->conclusion);
    bool has_figures = false;
    FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
        judge_case(&tally, entry);
        has_figures |= entry_is_ok(entry);
    }
    if (tally.judges)
        judge_machine(&tally, summary);
    if (!summary->run.completed)
        APPEND(arena, &tally.doubts, "the run is incomplete");
    else if (!has_figures && tally.failures.count == 0)
        APPEND(arena, &tally.failures, "no case has figures");
    struct judgement judgement = {tally.failures.count > 0 ? VERDICT_FAIL
                                  : tally.doubts.count > 0 ? VERDICT_UNDECIDED
                                  : tally.judges           ? VERDICT_PASS
                                                           : VERDICT_MEASURED,
                                  tally.failures};
    texts_extend(arena, &judgement.reasons, tally.doubts);
    return judgement;
}

struct judgement verdict_of(struct arena *arena, const struct summary *summary)
{
    return verdict_with(arena, summary, summary->comparison);
}

int verdict_exit_status(enum verdict verdict)
{
    return verdict == VERDICT_FAIL        ? EXIT_FAILED
           : verdict == VERDICT_UNDECIDED ? EXIT_UNDECIDED
                                          : EXIT_FINE;
}
