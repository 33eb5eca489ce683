#include "harness/api/channel.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_DIGITS = 16 };

static FILE *open_file(const struct report_channel *channel, bool of_aborts, const char *mode)
{
    char *const path = text_format("%s/%s-%d", channel->folder, of_aborts ? "aborts" : "reports",
                                   channel->command);
    FILE *const file = fopen(path, mode);
    free(path);
    return file;
}

void channel_send(const struct report_channel *channel, const char *event, json_t *message)
{
    json_object_set_new(message, "event", json_string(event));
    char *const text = json_dumps(message, JSON_COMPACT);
    FILE *const file = text != NULL ? open_file(channel, strcmp(event, "abort") == 0, "ae") : NULL;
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
    free(text);
    json_decref(message);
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
                           json_t **message)
{
    FILE *const file = open_file(channel, of_aborts, "re");
    char *line = NULL;
    const ssize_t bytes = file != NULL && fseeko(file, offset, SEEK_SET) == 0
                              ? getline(&line, &(size_t){0}, file)
                              : 0;
    const bool is_whole = bytes > 0 && line[bytes - 1] == '\n' && strlen(line) == (size_t)bytes;
    *message = NULL;
    if (is_whole && bytes > CHECKSUM_DIGITS + 1) {
        line[bytes - 1] = '\0';
        const char *const text = line + CHECKSUM_DIGITS + 1;
        if (strtoull(line, NULL, 16) == text_hash(text, 0))
            *message = json_loads(text, 0, NULL);
    }
    free(line);
    if (file != NULL)
        fclose(file);
    return is_whole ? bytes : 0;
}

bool channel_receive(struct report_channel *channel, json_t **message, struct error *error)
{
    const int64_t bytes = read_report(channel, false, channel->bytes_read, message);
    channel->bytes_read += bytes;
    return bytes == 0 || *message != NULL ||
           FAIL(error, "the workers' report was damaged on its way through the file system");
}

bool channel_aborted(const struct report_channel *channel, struct error *reason)
{
    json_t *message = NULL;
    if (read_report(channel, true, 0, &message) == 0)
        return false;
    error_set(reason, "%s",
              message != NULL ? entry_text(message, "reason") : "its reason was lost");
    json_decref(message);
    return true;
}
