#include "harness/api/channel.h"

#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_DIGITS = 16 };

static const struct codec_field RANK_FIELDS[] = {
    {FIELD(struct rank_binding, job)},
    {FIELD(struct rank_binding, rank)},
    {FIELD(struct rank_binding, host), .is_required = true},
    {FIELD(struct rank_binding, node)},
    {FIELD(struct rank_binding, cpus), .is_required = true},
    {FIELD_AS(struct rank_binding, package, &INT_OR_NONE_CODEC)},
    {FIELD_AS(struct rank_binding, numa, &INT_OR_NONE_CODEC)},
    {FIELD(struct rank_binding, memory), .if_zero = ZERO_IS_ABSENT},
    {0}};

/* A run of release 0.1.0 names no package or memory domain, which must not read as the first. */
static bool read_rank(const struct codec *codec, struct arena *arena, const json_t *json,
                      void *value, struct error *error)
{
    *(struct rank_binding *)value = (struct rank_binding){.package = -1, .numa = -1};
    return codec_read_struct(codec, arena, json, value, error);
}

const struct codec RANK_BINDINGS_CODEC = LIST_CODEC(
    CODEC({sizeof(struct rank_binding), codec_write_struct, read_rank, .fields = RANK_FIELDS}));

static const struct codec_field PLACED_FIELDS[] = {
    {FIELD_AS(struct placed, ranks, &RANK_BINDINGS_CODEC)},
    {FIELD(struct placed, mpi_library), .is_required = true},
    {FIELD_AS(struct placed, mpi_paths, CODEC(POINTER_CODEC(&MPI_PATHS_CODEC)))},
    {FIELD_AS(struct placed, node_kinds, &NODE_KINDS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {0}};
static const struct codec PLACED_CODEC = STRUCT_CODEC(struct placed, PLACED_FIELDS);

static const struct codec_field REPORT_FIELDS[] = {
    {FIELD(struct report, started_ranks)},
    {FIELD_AS(struct report, placed, CODEC(POINTER_CODEC(&PLACED_CODEC)))},
    {FIELD_AS(struct report, record, CODEC(POINTER_CODEC(&RECORD_CODEC)))},
    {FIELD(struct report, abort)},
    {0}};
const struct codec REPORT_CODEC = STRUCT_CODEC(struct report, REPORT_FIELDS);

static FILE *open_file(const struct report_channel *channel, bool of_aborts, const char *mode)
{
    char *const path = text_format("%s/%s-%d", channel->folder, of_aborts ? "aborts" : "reports",
                                   channel->command);
    FILE *const file = fopen(path, mode);
    free(path);
    return file;
}

void channel_send(const struct report_channel *channel, const struct report *report)
{
    struct arena scratch = {0};
    const char *const text = codec_to_text(&scratch, &REPORT_CODEC, report);
    FILE *const file = open_file(channel, report->abort != NULL, "ae");
    if (file == NULL || fprintf(file, "%016" PRIx64 " %s\n", text_hash(text, 0), text) < 0 ||
        fclose(file) != 0) {
        struct error error;
        error_set_errno(&error, "cannot report to %s, a folder that every host must see",
                        channel->folder);
        fprintf(stderr, "error: %s\n", error.text);
        _Exit(1);
    }
    /* Any output wakes the supervisor, which otherwise looks once a second. */
    putchar('\n');
    fflush(stdout);
    arena_release(&scratch);
}

bool channel_create(const struct report_channel *channel, struct error *error)
{
    for (int of_aborts = 0; of_aborts < 2; of_aborts++) {
        FILE *const file = open_file(channel, of_aborts, "we");
        if (file == NULL || fclose(file) != 0)
            return FAIL_ERRNO(error, "cannot write in %s", channel->folder);
    }
    return true;
}

/* Returns the length of the whole line at `offset`, or 0 if there is none. On a network file system
 * the parts of a line can arrive out of order, with zeros in place of the missing ones. */
static int64_t read_report(const struct report_channel *channel, bool of_aborts, int64_t offset,
                           struct arena *arena, struct report **report)
{
    FILE *const file = open_file(channel, of_aborts, "re");
    char *line = NULL;
    const ssize_t bytes = file != NULL && fseeko(file, offset, SEEK_SET) == 0
                              ? getline(&line, &(size_t){0}, file)
                              : 0;
    const bool is_whole = bytes > 0 && line[bytes - 1] == '\n' && strlen(line) == (size_t)bytes;
    *report = NULL;
    if (is_whole && bytes > CHECKSUM_DIGITS + 1) {
        line[bytes - 1] = '\0';
        const char *const text = line + CHECKSUM_DIGITS + 1;
        struct report *const read = arena_allocate(arena, 1, sizeof *read);
        if (strtoull(line, NULL, 16) == text_hash(text, 0) &&
            codec_from_text(&REPORT_CODEC, arena, text, read, &(struct error){0}))
            *report = read;
    }
    free(line);
    if (file != NULL)
        fclose(file);
    return is_whole ? bytes : 0;
}

bool channel_receive(struct report_channel *channel, struct arena *arena, struct report **report,
                     struct error *error)
{
    const int64_t bytes = read_report(channel, false, channel->bytes_read, arena, report);
    channel->bytes_read += bytes;
    return bytes == 0 || *report != NULL ||
           FAIL(error, "the workers' report was damaged on its way through the file system");
}

bool channel_aborted(const struct report_channel *channel, struct error *reason)
{
    struct arena scratch = {0};
    struct report *report = NULL;
    const bool aborted = read_report(channel, true, 0, &scratch, &report) > 0;
    if (aborted)
        error_set(reason, "%s",
                  report != NULL && report->abort != NULL ? report->abort : "its reason was lost");
    arena_release(&scratch);
    return aborted;
}
