#include "transports/fabric_log.h"

#include <rdma/fabric.h>

#if FI_MAJOR_VERSION > 1 || FI_MINOR_VERSION >= 16

#include <dlfcn.h>
#include <rdma/fi_ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libfabric hands its logger no context. */
static _Thread_local struct {
    struct fid_logging logger;
    bool is_imported;
    char warning[160];
} caught;

static int is_enabled(const struct fi_provider *provider, enum fi_log_level level,
                      enum fi_log_subsys part, uint64_t flags)
{
    (void)provider, (void)part, (void)flags;
    return level == FI_LOG_WARN && caught.is_imported && caught.warning[0] == '\0';
}

static void keep(const struct fi_provider *provider, enum fi_log_level level,
                 enum fi_log_subsys part, const char *function, int line, const char *text)
{
    (void)provider, (void)level, (void)part, (void)function, (void)line;
    snprintf(caught.warning, sizeof caught.warning, "%.*s", (int)strcspn(text, "\n"), text);
}

void fabric_log_start(void *library)
{
    static struct fi_ops_log calls = {.size = sizeof calls, .enabled = is_enabled, .log = keep};
    __typeof__(fi_open) *const open_part = dlsym(library, "fi_open");
    struct fid *logging = NULL;
    caught.warning[0] = '\0';
    if (open_part == NULL || getenv("FI_LOG_LEVEL") != NULL ||
        open_part(FI_VERSION(1, 13), "logging", NULL, 0, 0, &logging, NULL) != 0)
        return;
    caught.logger = (struct fid_logging){.fid.fclass = FI_CLASS_LOG, .ops = &calls};
    caught.is_imported = fi_import_fid(logging, &caught.logger.fid, 0) == 0;
    fi_close(logging);
}

const char *fabric_log_stop(void)
{
    if (caught.is_imported)
        fi_close(&caught.logger.fid);
    caught.is_imported = false;
    return caught.warning;
}

#else

void fabric_log_start(void *library)
{
    (void)library;
}

const char *fabric_log_stop(void)
{
    return "";
}

#endif
