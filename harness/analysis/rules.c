#include "harness/analysis/rules.h"

#include "common/entry.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/api/outliers.h"
#include "harness/machine/ports.h"
#include "harness/measure/mpi_paths.h"
#include "harness/records/stability.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#define SLOW_SHARE_OF_PORT 0.25
#define NOTABLE_LOST_SHARE 0.15 /* of a case's time, to another process or to a quota */
#define GRAVE_LOST_SHARE 0.3
#define GRAVE_LOST_SECONDS 0.1 /* a shorter loss may be one passing command */
#define MIN_LOST_SECONDS 0.02  /* a few time slices, which any system daemon may take */
#define TLB_REACH_BYTES                                                                            \
    (8 * MEBI) /* 2,048 entries of 4 KiB: below this, page size matters little */

static const struct symptom HEALTHY = {.severity = SEVERITY_NONE};

__attribute__((format(printf, 4, 5))) static struct symptom
symptom(enum severity severity, double size, const char *advice, const char *format, ...)
{
    struct symptom found = {.severity = severity, .size = size, .advice = advice};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found.evidence, sizeof found.evidence, format, arguments);
    va_end(arguments);
    return found;
}

/* The share of the case's time that the condition at `path` took from its worst rank. */
static double lost_share(const json_t *entry, const char *path)
{
    const double lost = entry_number(entry_get(entry, path), "seconds");
    return lost < MIN_LOST_SECONDS ? 0 : fmin(1, lost / entry_number(entry, "conditions.seconds"));
}

/* The workers' own warning, which runs of every release have; or NULL. */
static const char *shortage_of_cores(const json_t *entry, bool by_quota)
{
    size_t index = 0;
    const json_t *warning = NULL;
    json_array_foreach (entry_get(entry, "warnings"), index, warning) {
        const char *const text = json_string_value(warning);
        if (strstr(text, "more busy processes than cores") != NULL &&
            (strstr(text, "cgroup") != NULL) == by_quota)
            return text;
    }
    return NULL;
}

static struct symptom mpi_no_shared_memory(const json_t *entry)
{
    static const char ADVICE[] =
        "Unset MPIR_CVAR_NOLOCAL, and allow shared memory in UCX_TLS, FI_PROVIDER or OMPI_MCA_btl.";
    const json_t *const path = entry_get(entry, "conditions.mpi.within_node");
    const double latency = entry_number(path, "latency");
    if (path != NULL && mpi_path_is_tcp(path))
        return symptom(SEVERITY_FAULT, latency, ADVICE,
                       "Two ranks of one host sent %s by MPI, and TCP sockets carried %s where "
                       "shared memory would need none. The latency was %s.",
                       format_bytes(entry_number(path, "bytes")).text,
                       format_bytes(entry_number(path, "tcp_bytes")).text,
                       format_seconds(latency).text);
    if (json_is_false(entry_get(path, "shares_memory")))
        return symptom(SEVERITY_WARNING, latency, ADVICE,
                       "MPI treats two ranks of one host as if they were on different nodes. Their "
                       "latency was %s.",
                       format_seconds(latency).text);
    return HEALTHY;
}

static struct symptom mpi_slow_network(const json_t *entry)
{
    const json_t *const path = entry_get(entry, "conditions.mpi.between_nodes");
    const json_t *const fastest = ports_max(entry_get(entry, "conditions.ports"), "rate");
    const double share = entry_number(path, "rate") / entry_number(fastest, "rate");
    if (path == NULL || fastest == NULL || share >= SLOW_SHARE_OF_PORT ||
        shortage_of_cores(entry, false) != NULL)
        return HEALTHY;
    /* Of several equally fast ports, name one that MPI left idle. */
    const json_t *idle = NULL;
    size_t index = 0;
    const json_t *port = NULL;
    json_array_foreach (entry_get(entry, "conditions.ports"), index, port) {
        if (entry_is_set(path, "port") && !entry_is(port, "name", entry_text(path, "port.name")) &&
            entry_number(port, "rate") == entry_number(fastest, "rate"))
            idle = idle != NULL ? idle : port;
    }
    /* A virtual interface states the same rate whatever lies behind it. */
    const bool used_slower_port = entry_number(path, "port.rate") < entry_number(fastest, "rate") ||
                                  entry_is(path, "port.kind", "virtual");
    if (idle != NULL && used_slower_port)
        return symptom(
            SEVERITY_FAULT, -share,
            "Name the fast port in UCX_NET_DEVICES or FI_PROVIDER, or load an MPI that was built "
            "for it.",
            "MPI reached %s between nodes over %s. That is %.2g%% of the %s of %s, which is up and "
            "sent %s during the case.",
            format_rate(entry_number(path, "rate"), "B/s").text, entry_text(path, "port.name"),
            100 * share, format_rate(entry_number(idle, "rate"), "B/s").text,
            entry_text(idle, "name"), format_bytes(entry_number(idle, "sent_bytes")).text);
    return symptom(
        SEVERITY_WARNING, -share,
        "Check that MPI uses RDMA and not TCP, and look for a bad path with `headroom run "
        "acceptance`.",
        "MPI reached %s between nodes. That is %.2g%% of the %s of the fastest port, %s.",
        format_rate(entry_number(path, "rate"), "B/s").text, 100 * share,
        format_rate(entry_number(fastest, "rate"), "B/s").text, entry_text(fastest, "name"));
}

static struct symptom cpu_quota(const json_t *entry)
{
    static const char ADVICE[] =
        "Raise the CPU limit of the container or job (cpu.max), or run fewer ranks.";
    const json_t *const throttling = entry_get(entry, "conditions.throttling");
    const double share = lost_share(entry, "conditions.throttling");
    if (share >= NOTABLE_LOST_SHARE)
        return symptom(SEVERITY_FAULT, entry_number(throttling, "seconds"), ADVICE,
                       "A cgroup with a quota of %g cores on %s stopped its processors for %s in "
                       "all, during a case of %s.",
                       entry_number(throttling, "quota_cores"), entry_text(throttling, "host"),
                       format_seconds(entry_number(throttling, "seconds")).text,
                       format_seconds(entry_number(entry, "conditions.seconds")).text);
    const char *const warning = shortage_of_cores(entry, true);
    return warning != NULL ? symptom(SEVERITY_WARNING, 0, ADVICE, "There were %s.", warning)
                           : HEALTHY;
}

/* Ranks also wait for each other when they are too many, and for a quota. Those are other causes.
 */
static struct symptom cpu_contended(const json_t *entry)
{
    const json_t *const runqueue = entry_get(entry, "conditions.runqueue");
    const double share = lost_share(entry, "conditions.runqueue");
    if (share < NOTABLE_LOST_SHARE || shortage_of_cores(entry, false) != NULL ||
        cpu_quota(entry).severity != SEVERITY_NONE)
        return HEALTHY;
    return symptom(
        share >= GRAVE_LOST_SHARE && entry_number(runqueue, "seconds") >= GRAVE_LOST_SECONDS
            ? SEVERITY_FAULT
            : SEVERITY_WARNING,
        entry_number(runqueue, "seconds"),
        "Find the process with `top`, or ask for whole nodes with `headroom submit --exclusive`.",
        "Another process held CPU %.0f of %s for %.0f%% of the %s that a rank wanted to run there.",
        entry_number(runqueue, "cpu"), entry_text(runqueue, "host"), 100 * share,
        format_seconds(entry_number(entry, "conditions.seconds")).text);
}

static struct symptom oversubscribed(const json_t *entry)
{
    const char *const warning = shortage_of_cores(entry, false);
    if (warning == NULL)
        return HEALTHY;
    return symptom(entry_is(entry, "basis", "measured") ? SEVERITY_WARNING : SEVERITY_NOTE,
                   lost_share(entry, "conditions.runqueue"),
                   "Use fewer ranks or threads, or more cores, before you quote these cases.",
                   "There were %s.", warning);
}

static struct symptom no_huge_pages(const json_t *entry)
{
    const json_t *const pages = entry_get(entry, "conditions.huge_pages");
    const double asked = entry_number(pages, "asked_bytes");
    const double obtained = entry_number(pages, "obtained_bytes");
    if (asked < TLB_REACH_BYTES || obtained >= asked / 2 ||
        entry_is(entry, "params.pages", "normal"))
        return HEALTHY;
    return symptom(SEVERITY_WARNING, asked - obtained,
                   "Set /sys/kernel/mm/transparent_hugepage/enabled to madvise. If it is set, free "
                   "memory is fragmented.",
                   "A rank on %s asked for huge pages for %s, and got them for %s.",
                   entry_text(pages, "host"), format_bytes(asked).text,
                   format_bytes(obtained).text);
}

static struct symptom narrow_vectors(const json_t *entry)
{
    const char *const widest = entry_text(entry, "conditions.widest_simd");
    if (*widest == '\0' || !entry_is_set(entry, "simd") || entry_is(entry, "simd", widest))
        return HEALTHY;
    return symptom(SEVERITY_WARNING, 0, "Unset HEADROOM_SIMD.",
                   "The workloads ran with %s vectors, and the processor has %s.",
                   entry_text(entry, "simd"), widest);
}

/* Packing helps a case that is bound by latency, and costs one that needs memory or cache. */
static struct symptom unbalanced_binding(const json_t *entry)
{
    const json_t *const binding = entry_get(entry, "conditions.binding");
    const double even = ceil(entry_number(binding, "ranks") / entry_number(binding, "packages"));
    const double fullest = entry_number(binding, "max_ranks_on_package");
    const bool needs_bandwidth =
        entry_is(entry, "peak.limit", "memory") || entry_is(entry, "peak.limit", "cache");
    if (binding == NULL || !needs_bandwidth || !(fullest >= 1.5 * even))
        return HEALTHY;
    return symptom(SEVERITY_WARNING, fullest / even,
                   "Use bind=spread, and ask the scheduler for whole nodes.",
                   "%.0f of the %.0f ranks on %s ran on one of its %.0f packages. An even spread "
                   "puts %.0f on each.",
                   fullest, entry_number(binding, "ranks"), entry_text(binding, "host"),
                   entry_number(binding, "packages"), even);
}

/* The top rate is that of one core in turbo, so a healthy node may well run a third below it. */
static struct symptom slow_governor(const json_t *entry)
{
    const json_t *const clock = entry_get(entry, "conditions.clock");
    const double hertz = entry_number(clock, "hertz");
    const double max_hertz = entry_number(clock, "max_hertz");
    const bool at_bottom =
        hertz < 1.1 * entry_number(clock, "min_hertz") && hertz < 0.9 * max_hertz;
    if (clock == NULL || entry_is(clock, "governor", "performance") ||
        !(at_bottom || hertz < max_hertz / 2))
        return HEALTHY;
    return symptom(
        SEVERITY_WARNING, -hertz,
        "Run `cpupower frequency-set -g performance`, or use srun's --cpu-freq=performance.",
        "Under the governor %s, CPU %.0f of %s ran at %.2f GHz while it was busy. It can reach "
        "%.2f GHz.",
        entry_text(clock, "governor"), entry_number(clock, "cpu"), entry_text(clock, "host"),
        1e-9 * hertz, 1e-9 * max_hertz);
}

static struct symptom unstable(const json_t *entry)
{
    const double low = entry_number(entry, "seconds.low");
    const double high = entry_number(entry, "seconds.high");
    if (!entry_is_unstable(entry))
        return HEALTHY;
    return symptom(SEVERITY_WARNING, high / low,
                   "Repeat these cases with launches=10 on a quiet machine before you quote them.",
                   "The launches took from %s to %s, which is more than a quarter apart.",
                   format_seconds(low).text, format_seconds(high).text);
}

/* The evidence is the first of the case's faults of this kind. */
static struct symptom fault_of_kind(const json_t *entry, const char *kind, const char *advice)
{
    const json_t *first = NULL;
    size_t count = 0;
    for (size_t i = json_array_size(entry_get(entry, "faults")); i-- > 0;) {
        const json_t *const fault = json_array_get(entry_get(entry, "faults"), i);
        count += entry_is(fault, "kind", kind);
        first = entry_is(fault, "kind", kind) ? fault : first;
    }
    if (first == NULL)
        return HEALTHY;
    struct symptom found =
        symptom(outliers_fail_run(entry_get(entry, "params")) ? SEVERITY_FAULT : SEVERITY_WARNING,
                (double)count, advice, count > 1 ? "%s. There are %zu such faults." : "%s.",
                entry_text(first, "text"), count);
    found.evidence[0] = (char)toupper((unsigned char)found.evidence[0]);
    return found;
}

static struct symptom slow_node(const json_t *entry)
{
    return fault_of_kind(entry, "node",
                         "Keep jobs off it with the exclude list, and check its cable, cooling and "
                         "firmware settings.");
}

static struct symptom slow_part(const json_t *entry)
{
    return fault_of_kind(entry, "part",
                         "Check that part: a domain's memory modules, a core's cooling, or a "
                         "card's cable and PCIe width.");
}

static struct symptom slow_link(const json_t *entry)
{
    return fault_of_kind(entry, "path",
                         "Read the error counters of the switch ports along that route.");
}

static struct symptom noisy_core(const json_t *entry)
{
    return fault_of_kind(
        entry, "noise",
        "Find the source with `rtla osnoise`, and move it off the cores that jobs use.");
}

const struct rule RULES[] = {
    {"slow-node", slow_node},
    {"slow-part", slow_part},
    {"slow-link", slow_link},
    {"noisy-core", noisy_core},
    {"mpi-no-shared-memory", mpi_no_shared_memory},
    {"mpi-slow-network", mpi_slow_network},
    {"cpu-quota", cpu_quota},
    {"cpu-contended", cpu_contended},
    {"slow-governor", slow_governor},
    {"unbalanced-binding", unbalanced_binding},
    {"narrow-vectors", narrow_vectors},
    {"no-huge-pages", no_huge_pages},
    {"oversubscribed", oversubscribed},
    {"unstable", unstable},
    {NULL, NULL},
};
