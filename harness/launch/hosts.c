#include "harness/launch/hosts.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 253, MAX_RANGE_DIGITS = 9, MAX_MENTIONS = 16 * MAX_HOSTS };

struct host_list {
    struct arena *arena;
    struct hosts hosts;
    struct text_index index; /* of their names in lower case */
    int64_t mentions;
    /* Of the line being read. A count is -1 where it gives none. */
    int64_t line_slots, line_max_slots;
    struct host_options line_options;
};

static bool is_ipv6(const char *name)
{
    return inet_pton(AF_INET6, name, &(struct in6_addr){0}) == 1;
}

/* These words reach the launcher and its remote shell. */
static bool is_plain(const char *word, const char *others)
{
    bool plain = isalnum((unsigned char)*word) && strlen(word) <= MAX_NAME_BYTES;
    for (; plain && *word != '\0'; word++)
        plain = isalnum((unsigned char)*word) || strchr(others, *word) != NULL;
    return plain;
}

static bool add_host(struct host_list *list, const char *name, struct error *error)
{
    if (!is_plain(name, ".-_") && !is_ipv6(name))
        return FAIL(error, "'%.80s' is not a host name: write one host a line", name);
    if (++list->mentions > MAX_MENTIONS || list->hosts.count > MAX_HOSTS)
        return FAIL(error, "it names more than %d hosts", MAX_HOSTS);
    if (list->line_slots == 0)
        return true;
    char lowered[MAX_NAME_BYTES + 1];
    snprintf(lowered, sizeof lowered, "%s", name);
    text_lower(lowered);
    const int64_t place = index_add(list->arena, &list->index, lowered);
    const bool is_new = place == list->hosts.count;
    if (is_new)
        APPEND(list->arena, &list->hosts, (struct host){.name = arena_text(list->arena, name)});
    struct host *const host = &list->hosts.items[place];
    host->slots =
        is_new ? larger(list->line_slots, 0) : larger(list->line_slots, 1) + larger(host->slots, 1);
    const struct host_options options = list->line_options;
    if (options.user || options.ifhn || options.binding || options.port)
        host->options = options;
    return true;
}

static bool add_pattern(struct host_list *list, const char *start, const char *pattern,
                        struct error *error);

/* `range` is 7 or 01-04, whose first number sets the width. It ends at a comma or a bracket. */
static bool add_range(struct host_list *list, const char *start, const char *range,
                      const char *rest, struct error *error)
{
    const int width = (int)strspn(range, "0123456789");
    const char *const second = range[width] == '-' ? range + width + 1 : range;
    const size_t digits = strspn(second, "0123456789");
    const long first = strtol(range, NULL, 10);
    const long last = strtol(second, NULL, 10);
    if (width == 0 || digits == 0 || width > MAX_RANGE_DIGITS || digits > MAX_RANGE_DIGITS ||
        last < first || (second[digits] != ',' && second[digits] != ']'))
        return FAIL(error, "write a range of hosts like node[01-04,07]");
    bool good = true;
    for (long number = first; good && number <= last; number++) {
        char *const longer = text_format("%s%0*ld", start, width, number);
        good = add_pattern(list, longer, rest, error);
        free(longer);
    }
    return good;
}

/* Adds every name that begins with `start` and goes on as the pattern says. */
static bool add_pattern(struct host_list *list, const char *start, const char *pattern,
                        struct error *error)
{
    const char *const opening = pattern + strcspn(pattern, "[");
    const char *const closing = strchr(opening, ']');
    char *const name = text_format("%s%.*s", start, (int)(opening - pattern), pattern);
    bool good = true;
    if (*opening == '\0' || strlen(name) > MAX_NAME_BYTES)
        good = add_host(list, name, error);
    else if (closing == NULL)
        good = FAIL(error, "a bracket is not closed");
    for (const char *range = opening; good && closing != NULL && range < closing;
         range += 1 + strcspn(range + 1, ",]"))
        good = add_range(list, name, range + 1, closing + 1, error);
    free(name);
    return good;
}

static bool add_patterns(struct host_list *list, char *patterns, struct error *error)
{
    bool in_brackets = false;
    for (char *letter = patterns; *letter != '\0'; letter++) {
        in_brackets = *letter == '[' || (in_brackets && *letter != ']');
        if (*letter == ',' && !in_brackets)
            *letter = ' ';
    }
    bool good = true;
    while (good && patterns != NULL)
        good = add_pattern(list, "", strsep(&patterns, " "), error);
    return good;
}

static bool parse_slots(const char *text, int64_t *slots, struct error *error)
{
    if (*slots >= 0)
        return FAIL(error, "the host's count is given twice");
    return parse_size(text, slots, error) &&
           (*slots <= MAX_SLOTS ||
            FAIL(error, "a host has at most %d slots, not %s", MAX_SLOTS, text));
}

static bool take_option(struct host_list *list, const char *name, const char *value,
                        struct error *error)
{
    struct host_options *const options = &list->line_options;
    const struct {
        const char *name, **value;
    } passed_on[] = {{"user", &options->user},
                     {"ifhn", &options->ifhn},
                     {"binding", &options->binding},
                     {"port", &options->port}};
    if (strcasecmp(name, "slots") == 0)
        return parse_slots(value, &list->line_slots, error);
    if (strcasecmp(name, "max_slots") == 0 || strcasecmp(name, "max-slots") == 0)
        return parse_slots(value, &list->line_max_slots, error);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        if (strcasecmp(name, passed_on[i].name) != 0)
            continue;
        *passed_on[i].value = arena_text(list->arena, value);
        return is_plain(value, ".-_:,+") ||
               FAIL(error, "'%.80s' is not a valid %s", value, passed_on[i].name);
    }
    return FAIL(error, "unexpected '%.80s': write host, host:cores or host slots=cores", name);
}

/* Cuts the count off `host:N` or `[IPv6]:N` and returns it, or NULL if there is none. */
static char *split_count(char **host)
{
    char *const closing = **host == '[' ? strchr(*host, ']') : NULL;
    if (closing != NULL && (closing[1] == ':' || closing[1] == '\0')) {
        *closing = '\0';
        ++*host;
        return closing[1] == ':' ? closing + 2 : NULL;
    }
    char *count = is_ipv6(*host) ? NULL : *host;
    strsep(&count, ":");
    return count;
}

static bool add_line(struct host_list *list, char *const *words, int slots_per_line,
                     struct error *error)
{
    char *host = words[0];
    const char *const user = strchr(host, '@') != NULL ? strsep(&host, "@") : NULL;
    const char *count = split_count(&host);
    bool good = user == NULL || take_option(list, "user", user, error);
    for (char *const *word = words + 1; good && *word != NULL; word++) {
        char *value = *word;
        if ((count == NULL && *value == ':') || (count != NULL && *count == '\0')) /* host : N */
            count = value + (*value == ':');
        else if (strsep(&value, "=") != NULL)
            good = take_option(list, *word, value != NULL ? value : "", error);
    }
    if (!good || (count != NULL && !parse_slots(count, &list->line_slots, error)))
        return false;
    if (list->line_max_slots >= 0 &&
        (list->line_slots < 0 || list->line_slots > list->line_max_slots))
        list->line_slots = list->line_max_slots;
    if (list->line_slots < 0 && slots_per_line > 0)
        list->line_slots = slots_per_line;
    return add_patterns(list, host, error);
}

bool hosts_parse(struct arena *arena, char *text, const char *file_name, int slots_per_line,
                 struct hosts *hosts, struct error *error)
{
    struct host_list list = {.arena = arena};
    struct lines lines = {.rest = text};
    *hosts = (struct hosts){0};
    for (char *line = lines_next(&lines); line != NULL; line = lines_next(&lines)) {
        list.line_slots = list.line_max_slots = -1;
        list.line_options = (struct host_options){0};
        if (!add_line(&list, arena_adopt(arena, text_words(line)), slots_per_line, error))
            return FAIL(error, "%s:%d: %s", file_name, lines.number, error->text);
    }
    *hosts = list.hosts;
    return hosts->count > 0 || FAIL(error, "%s names no host", file_name);
}

/* The smallest count in a list such as 72(x2),36; or 0 if there is none. */
static int min_processors(const char *list)
{
    long min = 0;
    for (; list != NULL; list = strchr(list, ',')) {
        const long count = strtol(list += *list == ',', NULL, 10);
        min = min == 0 || count < min ? count : min;
    }
    return (int)min;
}

bool allocation_read(struct arena *arena, struct allocation *allocation, const char *hostfile,
                     struct error *error)
{
    const char *const slurm_nodes = getenv("SLURM_JOB_NODELIST");
    const char *const pbs_file = getenv("PBS_NODEFILE");
    *allocation = (struct allocation){.is_slurm = slurm_nodes != NULL,
                                      .is_batch_job = slurm_nodes != NULL || pbs_file != NULL};
    const bool from_slurm = hostfile == NULL && slurm_nodes != NULL;
    const char *const source = from_slurm         ? "SLURM_JOB_NODELIST"
                               : hostfile != NULL ? hostfile
                                                  : pbs_file;
    if (source == NULL)
        return true;
    if (from_slurm)
        allocation->max_cores = min_processors(getenv("SLURM_JOB_CPUS_PER_NODE"));
    /* Each line of PBS's file is one slot, even where a host is named only once. */
    const int slots_per_line = pbs_file != NULL && strcmp(source, pbs_file) == 0;
    char *const text = from_slurm ? arena_text(arena, slurm_nodes)
                                  : arena_adopt(arena, text_read_file(source, error));
    allocation->slots_are_processors = slots_per_line > 0;
    return text != NULL &&
           hosts_parse(arena, text, source, slots_per_line, &allocation->hosts, error);
}

int allocation_ranks_per_node(const struct allocation *allocation, int cores)
{
    const int64_t granted =
        allocation->max_cores > 0 ? smaller(cores, allocation->max_cores) : cores;
    int64_t min =
        allocation->hosts.count > 0 && !allocation->slots_are_processors ? INT32_MAX : granted;
    FOR_EACH (const struct host, host, allocation->hosts)
        min = smaller(min, host->slots > 0 ? host->slots : granted);
    return (int)min;
}

const char *allocation_unused_slots(struct arena *arena, const struct allocation *allocation)
{
    const struct host *smallest = NULL;
    int64_t slots = 0;
    FOR_EACH (const struct host, host, allocation->hosts) {
        if (host->slots == 0)
            return NULL;
        smallest = smallest == NULL || host->slots < smallest->slots ? host : smallest;
        slots += host->slots;
    }
    if (smallest == NULL || slots == smallest->slots * allocation->hosts.count)
        return NULL;
    return arena_format(
        arena,
        "the hosts have unequal slots, and every host gets the same number of ranks: since "
        "%s has only %lld, cases use %lld of the %lld slots by default",
        smallest->name, (long long)smallest->slots,
        (long long)smallest->slots * allocation->hosts.count, (long long)slots);
}
