#include "harness/analysis/rules.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/program_rules.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define SLOW_SHARE_OF_PORT 0.25
#define NOTABLE_LOST_SHARE 0.15 /* of a case's time, to another process or to a quota */
#define GRAVE_LOST_SHARE 0.3
#define GRAVE_LOST_SECONDS 0.1 /* a shorter loss may be one passing command */
#define TLB_REACH_BYTES                                                                            \
    (8 * MEBI) /* 2,048 entries of 4 KiB: below this, page size matters little */

/* A case without them has none of the parts. */
static const struct conditions *conditions_of(const struct entry *entry)
{
    static const struct conditions NONE;
    return entry->conditions != NULL ? entry->conditions : &NONE;
}

static struct mpi_paths paths_of(const struct entry *entry)
{
    return conditions_of(entry)->mpi != NULL ? *conditions_of(entry)->mpi : (struct mpi_paths){0};
}

/* The share of the case's time that its worst rank lost. */
static double lost_share(const struct entry *entry, const struct lost_time *lost)
{
    return lost == NULL || !(lost->seconds >= MIN_LOST_SECONDS)
               ? 0
               : fmin(1, lost->seconds / conditions_of(entry)->seconds);
}

static struct symptom mpi_no_shared_memory(const struct entry *entry)
{
    static const char ADVICE[] =
        "Unset MPIR_CVAR_NOLOCAL, and allow shared memory in UCX_TLS, FI_PROVIDER or OMPI_MCA_btl.";
    const struct mpi_path *const path = paths_of(entry).within_node;
    const struct profile *const profile = entry->profile;
    char cost[128] = "";
    if (profile != NULL && profile->seconds > 0)
        snprintf(cost, sizeof cost, " MPI took %s beyond what shared memory needs.",
                 cost_text(profile->parts[PART_REST], profile->seconds).text);
    if (path != NULL && mpi_path_is_tcp(path))
        return symptom(SEVERITY_FAULT, path->latency, ADVICE,
                       "Two ranks of one host sent %s by MPI, and TCP sockets carried %s where "
                       "shared memory would need none. The latency was %s.%s",
                       format_bytes(path->bytes).text, format_bytes(path->tcp_bytes).text,
                       format_seconds(path->latency).text, cost);
    if (path != NULL && !path->shares_memory)
        return symptom(SEVERITY_WARNING, path->latency, ADVICE,
                       "MPI treats two ranks of one host as if they were on different nodes. Their "
                       "latency was %s.",
                       format_seconds(path->latency).text);
    return NO_SYMPTOM;
}

/* A port that MPI left idle for a worse one: InfiniBand for Ethernet that is no faster, or else one
 * of the fastest for a slower one. A virtual
 * interface states the same rate whatever lies behind it. */
static const struct host_port *idle_port(struct host_ports ports, const struct host_port *used,
                                         double top_rate)
{
    if (used == NULL)
        return NULL;
    FOR_EACH (const struct host_port, port, ports) {
        if (port->kind == PORT_INFINIBAND && used->kind == PORT_ETHERNET &&
            port->rate >= used->rate)
            return port;
    }
    FOR_EACH (const struct host_port, port, ports) {
        if (port->rate == top_rate && strcmp(port->name, used->name) != 0 &&
            (used->rate < top_rate || used->kind == PORT_VIRTUAL))
            return port;
    }
    return NULL;
}

/* TCP and psm3 can both run on the RDMA card itself, where its counters do not give them away. Many
 * sites never use the RoCE of their Ethernet cards, and psm3 is the usual choice on Intel's. */
static struct symptom mpi_without_rdma(const struct mpi_path *path, struct host_ports ports)
{
    const bool is_tcp = path != NULL && path->bytes > 0 && mpi_path_is_tcp(path);
    const struct host_port *card = NULL;
    FOR_EACH (const struct host_port, port, ports) {
        if (port_is_rdma(port) && (card == NULL || port->rate > card->rate))
            card = port;
    }
    if (card == NULL || path == NULL ||
        !(is_tcp || (path->uses_psm3 && card->kind == PORT_INFINIBAND)))
        return NO_SYMPTOM;
    const bool is_fault = is_tcp && card->kind == PORT_INFINIBAND &&
                          (path->port == NULL || path->port->rate <= card->rate);
    return symptom(is_fault ? SEVERITY_FAULT : SEVERITY_WARNING,
                   -path->rate / fmax(card->rate, path->rate),
                   "Allow RDMA in UCX_TLS, FI_PROVIDER or OMPI_MCA_btl, or load an MPI that was "
                   "built for the card.",
                   "MPI reached %s between nodes over %s, although the RDMA port %s is up.",
                   format_rate(path->rate, "B/s").text, is_tcp ? "TCP" : "psm3", card->name);
}

static struct symptom mpi_slow_network(const struct entry *entry)
{
    const struct mpi_path *const path = paths_of(entry).between_nodes;
    const struct host_port *const fastest = ports_fastest(conditions_of(entry)->ports);
    const struct symptom without_rdma = mpi_without_rdma(path, conditions_of(entry)->ports);
    if (path == NULL || fastest == NULL)
        return without_rdma;
    const double share = path->rate / fastest->rate;
    const struct host_port *const idle =
        idle_port(conditions_of(entry)->ports, path->port, fastest->rate);
    const bool bypasses_rdma =
        idle != NULL && idle->kind == PORT_INFINIBAND && path->port->kind == PORT_ETHERNET;
    if (!bypasses_rdma && (share >= SLOW_SHARE_OF_PORT ||
                           warnings_find(entry->warnings, WARNING_OVERSUBSCRIBED) != NULL))
        return without_rdma;
    if (idle != NULL)
        return symptom(
            SEVERITY_FAULT, -share,
            "Name the fast port in UCX_NET_DEVICES or FI_PROVIDER, or load an MPI that was built "
            "for it.",
            "MPI reached %s between nodes over %s. That is %.2g%% of the %s of %s, which is up and "
            "sent %s during the case.",
            format_rate(path->rate, "B/s").text, path->port->name, 100 * path->rate / idle->rate,
            format_rate(idle->rate, "B/s").text, idle->name, format_bytes(idle->sent_bytes).text);
    if (without_rdma.severity != SEVERITY_NONE)
        return without_rdma;
    return symptom(
        SEVERITY_WARNING, -share,
        "Check that MPI uses RDMA and not TCP, and look for a bad path with `headroom run "
        "acceptance`.",
        "MPI reached %s between nodes. That is %.2g%% of the %s of the fastest port, %s.",
        format_rate(path->rate, "B/s").text, 100 * share, format_rate(fastest->rate, "B/s").text,
        fastest->name);
}

static struct symptom cpu_quota(const struct entry *entry)
{
    static const char ADVICE[] =
        "Raise the CPU limit of the container or job (cpu.max), or run fewer ranks.";
    const struct lost_time *const lost = conditions_of(entry)->throttling;
    if (lost != NULL && lost_share(entry, lost) >= NOTABLE_LOST_SHARE)
        return symptom(SEVERITY_FAULT, lost->seconds, ADVICE,
                       "A cgroup with a quota of %g cores on %s stopped its processors for %s in "
                       "all, during a case of %s.",
                       lost->quota_cores, text_or_empty(lost->rank.host),
                       format_seconds(lost->seconds).text,
                       format_seconds(conditions_of(entry)->seconds).text);
    const char *const warning = warnings_find(entry->warnings, WARNING_CPU_QUOTA);
    return warning != NULL ? symptom(SEVERITY_WARNING, 0, ADVICE, "There were %s.", warning)
                           : NO_SYMPTOM;
}

/* Ranks also wait for each other when they are too many, and for a quota. Those are other causes.
 */
static struct symptom cpu_contended(const struct entry *entry)
{
    const struct conditions *const all = conditions_of(entry);
    const bool has_own_cause = warnings_find(entry->warnings, WARNING_OVERSUBSCRIBED) != NULL ||
                               cpu_quota(entry).severity != SEVERITY_NONE;
    const bool is_stolen =
        has_own_cause || lost_share(entry, all->steal) > lost_share(entry, all->runqueue);
    const struct lost_time *const lost = is_stolen ? all->steal : all->runqueue;
    const double share = lost_share(entry, lost);
    if (lost == NULL || share < NOTABLE_LOST_SHARE)
        return NO_SYMPTOM;
    return symptom(
        share >= GRAVE_LOST_SHARE && lost->seconds >= GRAVE_LOST_SECONDS ? SEVERITY_FAULT
                                                                         : SEVERITY_WARNING,
        lost->seconds,
        is_stolen ? "Use a virtual machine with dedicated cores."
                  : "Find the process with `top`, or ask for whole nodes with `headroom submit "
                    "--exclusive`.",
        "%s held CPU %d of %s for %s of the %s that a rank wanted to run there.",
        is_stolen ? "Another guest of the hypervisor" : "Another process", lost->rank.cpu,
        text_or_empty(lost->rank.host), format_percent(100 * share, 0).text,
        format_seconds(all->seconds).text);
}

static struct symptom oversubscribed(const struct entry *entry)
{
    const char *const warning = warnings_find(entry->warnings, WARNING_OVERSUBSCRIBED);
    if (warning == NULL)
        return NO_SYMPTOM;
    return symptom(entry->basis == BASIS_MEASURED ? SEVERITY_WARNING : SEVERITY_NOTE,
                   lost_share(entry, conditions_of(entry)->runqueue),
                   "Use fewer ranks or threads, or more cores, before you quote these cases.",
                   "There were %s.", warning);
}

/* A rank without a core of its own keeps the others in MPI, whatever the program does. */
static bool lacked_cores(const struct entry *entry)
{
    return cpu_quota(entry).severity != SEVERITY_NONE ||
           cpu_contended(entry).severity != SEVERITY_NONE ||
           oversubscribed(entry).severity != SEVERITY_NONE;
}

static struct symptom load_imbalance(const struct entry *entry)
{
    return lacked_cores(entry) ? NO_SYMPTOM : rule_load_imbalance(entry);
}

static struct symptom slow_collective(const struct entry *entry)
{
    return lacked_cores(entry) ? NO_SYMPTOM : rule_slow_collective(entry);
}

static struct symptom small_messages(const struct entry *entry)
{
    return lacked_cores(entry) ? NO_SYMPTOM : rule_small_messages(entry);
}

static struct symptom no_huge_pages(const struct entry *entry)
{
    const struct page_conditions *const pages = conditions_of(entry)->huge_pages;
    if (pages == NULL || entry->spec.params.pages == PAGES_NORMAL)
        return NO_SYMPTOM;
    const double asked = pages->usage.asked_bytes;
    const double obtained = pages->usage.obtained_bytes;
    if (asked < TLB_REACH_BYTES || obtained >= asked / 2)
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, asked - obtained,
                   "Set /sys/kernel/mm/transparent_hugepage/enabled to madvise. If it is set, free "
                   "memory is fragmented.",
                   "A rank on %s asked for huge pages for %s, and got them for %s.",
                   text_or_empty(pages->rank.host), format_bytes(asked).text,
                   format_bytes(obtained).text);
}

static struct symptom narrow_vectors(const struct entry *entry)
{
    const char *const widest = conditions_of(entry)->widest_simd;
    if (widest == NULL || entry->simd == NULL || strcmp(entry->simd, widest) == 0)
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, 0, "Unset HEADROOM_SIMD.",
                   "The workloads ran with %s vectors, and the processor has %s.", entry->simd,
                   widest);
}

/* Packing helps a case that is bound by latency, and costs one that needs memory or cache. */
static struct symptom unbalanced_binding(const struct entry *entry)
{
    const struct package_filling *const it = conditions_of(entry)->binding;
    if (it == NULL || it->packages < 1 || entry->peak == NULL ||
        (entry->peak->limit != LIMIT_MEMORY && entry->peak->limit != LIMIT_CACHE))
        return NO_SYMPTOM;
    const double even = ceil((double)it->ranks / it->packages);
    if (it->max_ranks_on_package < 1.5 * even)
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, it->max_ranks_on_package / even,
                   "Use bind=spread, and ask the scheduler for whole nodes.",
                   "%d of the %d ranks on %s ran on one of its %d packages. An even spread "
                   "puts %.0f on each.",
                   it->max_ranks_on_package, it->ranks, text_or_empty(it->host), it->packages,
                   even);
}

/* The top rate is that of one core in turbo, so a healthy node may well run a third below it. */
static struct symptom slow_governor(const struct entry *entry)
{
    const struct clock_conditions *const seen = conditions_of(entry)->clock;
    if (seen == NULL)
        return NO_SYMPTOM;
    const struct processor_clock clock = seen->clock;
    const bool at_bottom =
        clock.hertz < 1.1 * clock.min_hertz && clock.hertz < 0.9 * clock.max_hertz;
    if (strcmp(text_or_empty(clock.governor), "performance") == 0 ||
        !(at_bottom || clock.hertz < clock.max_hertz / 2))
        return NO_SYMPTOM;
    return symptom(
        SEVERITY_WARNING, -clock.hertz,
        "Run `cpupower frequency-set -g performance`, or use srun's --cpu-freq=performance.",
        "Under the governor %s, CPU %d of %s ran at %.2f GHz while it was busy. It can reach "
        "%.2f GHz.",
        text_or_empty(clock.governor), seen->rank.cpu, text_or_empty(seen->rank.host),
        1e-9 * clock.hertz, 1e-9 * clock.max_hertz);
}

static struct symptom unstable(const struct entry *entry)
{
    if (!entry->unstable)
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, entry->seconds.high / entry->seconds.low,
                   "Repeat these cases with launches=10 on a quiet machine before you quote them.",
                   "The launches took from %s to %s, which is more than a quarter apart.",
                   format_seconds(entry->seconds.low).text,
                   format_seconds(entry->seconds.high).text);
}

/* The evidence is the first of the case's faults of this kind. */
static struct symptom fault_of_kind(const struct entry *entry, enum fault_kind kind,
                                    const char *advice)
{
    const struct fault *first = NULL;
    int count = 0;
    FOR_EACH (const struct fault, fault, entry->faults) {
        if (fault->kind == kind && count++ == 0)
            first = fault;
    }
    if (first == NULL)
        return NO_SYMPTOM;
    struct symptom found =
        symptom(outliers_fail_run(&entry->spec.params) ? SEVERITY_FAULT : SEVERITY_WARNING, count,
                advice, count > 1 ? "%s. There are %d such faults." : "%s.", first->text, count);
    found.evidence[0] = (char)toupper((unsigned char)found.evidence[0]);
    return found;
}

static struct symptom slow_node(const struct entry *entry)
{
    return fault_of_kind(entry, FAULT_NODE,
                         "Keep jobs off it with the exclude list, and check its cable, cooling and "
                         "firmware settings.");
}

static struct symptom slow_part(const struct entry *entry)
{
    return fault_of_kind(entry, FAULT_PART,
                         "Check that part: a domain's memory modules, a core's cooling, or a "
                         "card's cable and PCIe width.");
}

static struct symptom slow_link(const struct entry *entry)
{
    return fault_of_kind(entry, FAULT_PATH,
                         "Read the error counters of the switch ports along that route.");
}

static struct symptom noisy_core(const struct entry *entry)
{
    return fault_of_kind(
        entry, FAULT_NOISE,
        "Find the source with `rtla osnoise`, and move it off the cores that jobs use.");
}

struct symptom (*const RULES[CAUSE_GUIDELINE_VIOLATED])(const struct entry *entry) = {
    [CAUSE_SLOW_NODE] = slow_node,
    [CAUSE_SLOW_PART] = slow_part,
    [CAUSE_SLOW_LINK] = slow_link,
    [CAUSE_NOISY_CORE] = noisy_core,
    [CAUSE_MPI_NO_SHARED_MEMORY] = mpi_no_shared_memory,
    [CAUSE_MPI_SLOW_NETWORK] = mpi_slow_network,
    [CAUSE_CPU_QUOTA] = cpu_quota,
    [CAUSE_CPU_CONTENDED] = cpu_contended,
    [CAUSE_SLOW_GOVERNOR] = slow_governor,
    [CAUSE_UNBALANCED_BINDING] = unbalanced_binding,
    [CAUSE_NARROW_VECTORS] = narrow_vectors,
    [CAUSE_NO_HUGE_PAGES] = no_huge_pages,
    [CAUSE_OVERSUBSCRIBED] = oversubscribed,
    [CAUSE_SETUP_DOMINATES] = rule_setup_dominates,
    [CAUSE_LOAD_IMBALANCE] = load_imbalance,
    [CAUSE_SLOW_COLLECTIVE] = slow_collective,
    [CAUSE_SMALL_MESSAGES] = small_messages,
    [CAUSE_UNSTABLE] = unstable,
};
