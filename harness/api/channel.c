#include "harness/api/channel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARK "@headroom "

int channel_open(void)
{
    const int channel = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return channel;
}

void channel_send(int channel, const char *event, json_t *message)
{
    json_object_set_new(message, "event", json_string(event));
    char *const text = json_dumps(message, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (text == NULL || dprintf(channel, "\n" MARK "%s\n", text) < 0)
        _Exit(1);
    free(text);
    json_decref(message);
}

json_t *channel_parse(const char *line)
{
    const char *const mark = strstr(line, MARK); /* a launcher may put the rank in front */
    return mark != NULL ? json_loads(mark + strlen(MARK), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}
