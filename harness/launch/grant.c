#include "harness/launch/grant.h"

#include "common/numbers.h"
#include "common/process.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANSWER_SECONDS 60

static const char *answer_of(struct arena *arena, struct texts words)
{
    int status = 0;
    const char *const answer =
        arena_adopt(arena, process_capture(words, NULL, ANSWER_SECONDS, &status));
    return status == 0 ? answer : "";
}

/* The number that the text starts with, or 0. */
static int count_at(const char *text)
{
    return isdigit((unsigned char)*text) ? (int)smaller(strtol(text, NULL, 10), MAX_SLOTS) : 0;
}

/* What follows the first `label`, or "". */
static const char *after(const char *text, const char *label)
{
    const char *const found = strstr(text, label);
    return found != NULL ? found + strlen(label) : "";
}

static bool line_has(const char *line, const char *part)
{
    return memmem(line, strcspn(line, "\n"), part, strlen(part)) != NULL;
}

/* Of a list such as 0-3,8. */
static int count_processors(const char *list)
{
    int64_t count = 0;
    while (isdigit((unsigned char)*list)) {
        const int first = count_at(list);
        list += strspn(list, "0123456789");
        count += 1 + (*list == '-' ? larger(count_at(list + 1) - first, 0) : 0);
        list += strspn(list, "-0123456789");
        list += *list == ',';
    }
    return (int)smaller(count, MAX_SLOTS);
}

/* Of a list such as gpu:a100:2(IDX:0,2),nic:1 or cpu=4,gres/gpu:a100=1. */
static int count_gpus(const char *list)
{
    int64_t count = 0;
    while (*list > ' ') {
        const char *const end = list + strcspn(list, ",( \n");
        const char *const name = strncmp(list, "gres", 4) == 0 && list + 4 < end ? list + 5 : list;
        const char *last = end;
        while (last > name && strchr(":=", last[-1]) == NULL)
            last--;
        if (strncmp(name, "gpu", 3) == 0 && (name + 3 == end || strchr(":=", name[3]) != NULL))
            count += last < end && last + strspn(last, "0123456789") == end ? count_at(last) : 1;
        list = *end == '(' ? end + strcspn(end, ")\n") : end;
        list += *list == ')';
        list += *list == ',';
    }
    return (int)smaller(count, MAX_SLOTS);
}

static bool offers_on_request(const char *config, const char *name)
{
    const char *const parameters = after(config, "\nSwitchParameters");
    const char *const found = strcasestr(parameters, name);
    return found != NULL && found < parameters + strcspn(parameters, "\n");
}

/* CPU_IDs lists every thread of the job's cores, whether the site counts cores or threads. */
struct slurm_grant slurm_grant_parse(const char *job, const char *node, const char *config)
{
    struct slurm_grant grant = {.gpus_per_task = count_gpus(after(job, " TresPerTask=")),
                                .offers_single_node_vni =
                                    offers_on_request(config, "single_node_vni=user"),
                                .offers_job_vni = offers_on_request(config, "job_vni=user")};
    const char *const binding = after(job, " TresBind=");
    grant.shares_out_gpus =
        (grant.gpus_per_task > 0 || count_at(after(job, " NtasksPerTRES=")) > 0) &&
        (*binding == '\0' || line_has(binding, "per_task") || line_has(binding, "single"));
    const int threads = count_at(after(node, " ThreadsPerCore="));
    const char *const first = after(job, " CPU_IDs=");
    for (const char *line = first; *line != '\0'; line = after(line, " CPU_IDs=")) {
        const int cores = threads > 0 ? (int)divide_up(count_processors(line), threads) : 0;
        const int gpus = line_has(line, " GRES=") ? count_gpus(after(line, " GRES=")) : 0;
        grant.cores = line == first ? cores : (int)smaller(grant.cores, cores);
        grant.gpus = line == first ? gpus : (int)smaller(grant.gpus, gpus);
    }
    return grant;
}

static struct slurm_grant ask_slurm(struct arena *arena, const char *host)
{
    const char *const id = getenv("SLURM_JOB_ID");
    const char *const job =
        id != NULL ? answer_of(arena, TEXTS("scontrol", "--details", "show", "job", id)) : "";
    if (*job == '\0')
        return (struct slurm_grant){0};
    return slurm_grant_parse(job, answer_of(arena, TEXTS("scontrol", "show", "node", host)),
                             answer_of(arena, TEXTS("scontrol", "show", "config")));
}

/* qstat folds a long value with a line break and a tab. */
static char *pbs_attribute(struct arena *arena, const char *answer, const char *name)
{
    char *const value = arena_text(arena, after(answer, arena_format(arena, "  %s = ", name)));
    char *kept = value;
    for (const char *letter = value; *letter != '\0'; letter++) {
        if (*letter != '\n')
            *kept++ = *letter;
        else if (*++letter != '\t')
            break;
    }
    *kept = '\0';
    return value;
}

/* The node file has full names where qstat has short ones. */
static const char *short_name(struct arena *arena, const char *name)
{
    return arena_format(arena, "%.*s", (int)strcspn(name, "./"), name);
}

/* exec_host is a list of chunks such as node1/0*104+node2/0, where no count means 1. */
void pbs_grant_parse(struct arena *arena, const char *job, const char *node, const char *ncpus,
                     struct hosts *hosts)
{
    const bool is_exclusive =
        strstr(pbs_attribute(arena, job, "Resource_List.place"), "excl") != NULL ||
        strstr(pbs_attribute(arena, node, "state"), "job-exclusive") != NULL;
    struct text_index names = {0};
    struct counts LIST(int64_t) counts = {0};
    for (char *rest = pbs_attribute(arena, job, "exec_host"); rest != NULL && *rest != '\0';) {
        const char *const chunk = strsep(&rest, "+");
        const int64_t place = index_add(arena, &names, short_name(arena, chunk));
        if (place == counts.count)
            APPEND(arena, &counts, 0);
        counts.items[place] += strchr(chunk, '*') != NULL ? count_at(after(chunk, "*")) : 1;
    }
    FOR_EACH (struct host, host, *hosts) {
        const int64_t place = index_find(&names, short_name(arena, host->name));
        const int64_t granted = place >= 0 && place < counts.count ? counts.items[place]
                                : ncpus != NULL                    ? count_at(ncpus)
                                                                   : 0;
        host->slots = is_exclusive ? 0 : larger(host->slots, smaller(granted, MAX_SLOTS));
    }
}

static void ask_pbs(struct arena *arena, struct hosts *hosts)
{
    const char *const id = getenv("PBS_JOBID");
    const char *const job = id != NULL ? answer_of(arena, TEXTS("qstat", "-f", id)) : "";
    const char *const first = short_name(arena, pbs_attribute(arena, job, "exec_host"));
    const char *const node =
        isalnum((unsigned char)*first) ? answer_of(arena, TEXTS("pbsnodes", first)) : "";
    pbs_grant_parse(arena, job, node, getenv("NCPUS"), hosts);
}

void grant_ask(struct arena *arena, struct allocation *allocation)
{
    if (allocation->is_flux)
        return;
    if (allocation->slots_are_processors)
        ask_pbs(arena, &allocation->hosts);
    else if (allocation->is_slurm)
        allocation->slurm = ask_slurm(arena, allocation->hosts.items[0].name);
    if (allocation->slurm.cores > 0)
        allocation->max_cores = allocation->slurm.cores;
}
