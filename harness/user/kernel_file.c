#include "harness/user/kernel_file.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/status.h"
#include "harness/user/headroom.h"
#include "harness/user/source.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADING_SECONDS 30
#define ANSWER_MARK "headroom-kernel "
/* Every MPI library has this function, and profiling tools do not wrap it. */
#define MPI_SYMBOL "PMPI_Get_version"

static const char *file_of(const void *symbol)
{
    Dl_info found = {0};
    return symbol != NULL && dladdr(symbol, &found) != 0 ? found.dli_fname : "";
}

const char *own_mpi_library_path(void)
{
    return file_of(dlsym(RTLD_DEFAULT, MPI_SYMBOL));
}

/* What the kernel brought along, such as FFTW, follows it in the loader's list. */
static bool brings_no_second_mpi(void *library, struct error *error)
{
    const struct link_map *object = NULL;
    dlinfo(library, RTLD_DI_LINKMAP, (void *)&object);
    for (; object != NULL; object = object->l_next) {
        void *const handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        const void *const symbol = handle != NULL ? dlsym(handle, MPI_SYMBOL) : NULL;
        if (symbol != NULL && symbol != dlsym(RTLD_DEFAULT, MPI_SYMBOL))
            return FAIL(error,
                        "it was built for another MPI library: it loads %s, and headroom runs on "
                        "%s. Build both with the same mpicc",
                        file_of(symbol), own_mpi_library_path());
    }
    return true;
}

static bool is_usable(void *library, const struct headroom_kernel *kernel, struct error *error)
{
    const struct headroom_build *const build = dlsym(library, "headroom_build");
    if (kernel == NULL || build == NULL)
        return FAIL(error, "it lacks the symbol %s: define it with HEADROOM_KERNEL of headroom.h",
                    kernel == NULL ? "headroom_kernel" : "headroom_build");
    if (build->version != HEADROOM_VERSION)
        return FAIL(error,
                    "it was built with version %d of headroom.h, and this headroom has version "
                    "%d: build it again",
                    build->version, HEADROOM_VERSION);
    if (strcmp(build->mpi, HEADROOM_MPI) != 0)
        return FAIL(error,
                    "it was built for another MPI library, %s, and headroom for " HEADROOM_MPI
                    ". Build both with the same mpicc",
                    build->mpi);
    if (kernel->run == NULL || kernel->check == NULL)
        return FAIL(error, "its HEADROOM_KERNEL has no .%s, which every kernel needs",
                    kernel->run == NULL ? "run" : "check");
    return brings_no_second_mpi(library, error);
}

const struct headroom_kernel *kernel_file_load(const char *path, struct error *error)
{
    void *const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        error_set(error, "it cannot be loaded: %s", dlerror());
        return NULL;
    }
    const struct headroom_kernel *const kernel = dlsym(library, "headroom_kernel");
    return is_usable(library, kernel, error) ? kernel : NULL;
}

int command_inspect(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    if (count != 2)
        return complain(EXIT_USAGE, "inspect is started by `headroom run`, not by hand");
    struct error error;
    const struct headroom_kernel *const kernel = kernel_file_load(arguments[1], &error);
    json_t *const answer = json_object();
    if (kernel == NULL) {
        json_object_set_new(answer, "error", text_json(error.text));
    } else {
        /* In the order of WORK_FIELDS. */
        const char *const texts[] = {kernel->amount, kernel->bytes,    kernel->flops,
                                     kernel->memory, kernel->messages, kernel->message_bytes,
                                     kernel->unit};
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
            if (texts[i] != NULL)
                json_object_set_new(answer, WORK_FIELDS[i], text_json(texts[i]));
        }
        json_object_set_new(answer, "keys", text_json(kernel->keys != NULL ? kernel->keys : ""));
    }
    fputs("\n" ANSWER_MARK, stdout);
    json_dumpf(answer, stdout, JSON_COMPACT);
    json_decref(answer);
    fflush(stdout);
    _exit(EXIT_FINE); /* without the library's destructors */
}

static json_t *inspect(const char *path, struct error *error)
{
    json_t *const words =
        json_pack("[s, s, o]", "/proc/self/exe", "inspect", json_string_nocheck(path));
    int status = 0;
    char *const output = process_capture(words, NULL, LOADING_SECONDS, &status);
    const char *const mark = strstr(output, ANSWER_MARK);
    json_t *answer = mark != NULL && status == 0
                         ? json_loads(mark + strlen(ANSWER_MARK), JSON_DISABLE_EOF_CHECK, NULL)
                         : NULL;
    if (status < 0)
        error_set(error, "it had not finished loading after %d s", LOADING_SECONDS);
    else if (status > EXIT_SIGNAL)
        error_set(error, "it crashed while it was loaded (%s)", strsignal(status - EXIT_SIGNAL));
    else if (answer == NULL)
        error_set(error, "it exited with status %d while it was loaded: %.200s", status, output);
    if (entry_is_set(answer, "error")) {
        error_set(error, "%s", entry_text(answer, "error"));
        json_decref(answer);
        answer = NULL;
    }
    free(output);
    json_decref(words);
    return answer;
}

json_t *kernel_file_read(const char *path, struct error *error)
{
    char *const absolute = realpath(path, NULL);
    if (absolute == NULL) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    json_t *source = source_new("kernel", path);
    json_object_set_new(source, "path", text_json(absolute));
    json_t *const answer =
        source_add_checksum(source, absolute, error) ? inspect(absolute, error) : NULL;
    bool good = answer != NULL && (source_set_keys(source, entry_text(answer, "keys"), error) ||
                                   FAIL(error, ".keys: %s", error->text));
    for (const char *const *field = WORK_FIELDS; good && *field != NULL; field++) {
        const char *const text = entry_text(answer, *field);
        good = *text == '\0' || source_set_work(source, *field, text, basename(path), error) ||
               FAIL(error, ".%s = \"%.100s\": %s", *field, text, error->text);
    }
    if (!good) {
        error_set(error, "%s: %s", path, error->text);
        json_decref(source);
        source = NULL;
    }
    json_decref(answer);
    free(absolute);
    return source;
}
