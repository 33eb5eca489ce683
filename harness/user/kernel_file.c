#include "harness/user/kernel_file.h"

#include "common/process.h"
#include "common/status.h"
#include "harness/user/headroom.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADING_SECONDS 30
#define ANSWER_MARK "headroom-kernel "
/* Every MPI library has this function, and profiling tools do not wrap it. */
#define MPI_SYMBOL "PMPI_Get_version"

/* What `headroom inspect` prints after its mark, on one line. */
struct answer {
    const char *error; /* why the kernel cannot be used; or NULL */
    const char *keys;  /* or NULL */
    struct work_texts work;
};

static const struct codec_field ANSWER_FIELDS[] = {
    {FIELD(struct answer, error)},
    {FIELD(struct answer, keys)},
    {FIELD_AS(struct answer, work, &WORK_TEXTS_CODEC)},
    {0}};
static const struct codec ANSWER_CODEC = STRUCT_CODEC(struct answer, ANSWER_FIELDS);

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
    if (count != 2)
        return complain(EXIT_USAGE, "inspect is started by `headroom run`, not by hand");
    struct error error;
    const struct headroom_kernel *const kernel = kernel_file_load(arguments[1], &error);
    struct answer answer = {.error = error.text};
    if (kernel != NULL)
        answer = (struct answer){.keys = kernel->keys,
                                 .work.of = {[WORK_AMOUNT] = kernel->amount,
                                             [WORK_BYTES] = kernel->bytes,
                                             [WORK_BYTES_READ] = kernel->bytes_read,
                                             [WORK_BYTES_WRITTEN] = kernel->bytes_written,
                                             [WORK_BYTES_UPDATED] = kernel->bytes_updated,
                                             [WORK_FLOPS] = kernel->flops,
                                             [WORK_PRECISION] = kernel->precision,
                                             [WORK_MEMORY] = kernel->memory,
                                             [WORK_MESSAGES] = kernel->messages,
                                             [WORK_MESSAGE_BYTES] = kernel->message_bytes,
                                             [WORK_UNIT] = kernel->unit,
                                             [WORK_SCALING] = kernel->scaling}};
    printf("\n" ANSWER_MARK "%s\n", codec_to_text(catalog->arena, &ANSWER_CODEC, &answer));
    fflush(stdout);
    _exit(EXIT_FINE); /* without the library's destructors */
}

static bool inspect(struct arena *arena, const char *path, struct answer *answer,
                    struct error *error)
{
    int status = 0;
    const char *const output =
        arena_adopt(arena, process_capture(TEXTS("/proc/self/exe", "inspect", path), NULL,
                                           LOADING_SECONDS, &status));
    if (status < 0)
        return FAIL(error, "it had not finished loading after %d s", LOADING_SECONDS);
    if (status > EXIT_SIGNAL)
        return FAIL(error, "it crashed while it was loaded (%s)", strsignal(status - EXIT_SIGNAL));
    const char *const mark = strstr(output, ANSWER_MARK);
    const char *const line = mark != NULL ? mark + strlen(ANSWER_MARK) : "";
    if (status != 0 || !codec_from_text(&ANSWER_CODEC, arena,
                                        arena_format(arena, "%.*s", (int)strcspn(line, "\n"), line),
                                        answer, error))
        return FAIL(error, "it exited with status %d while it was loaded: %.200s", status, output);
    return answer->error == NULL || FAIL(error, "%s", answer->error);
}

static bool describe(struct source *source, const char *origin, struct error *error)
{
    struct answer answer = {0};
    if (!source_add_checksum(source, source->path, error) ||
        !inspect(source->arena, source->path, &answer, error))
        return false;
    if (answer.keys != NULL && !source_set_keys(source, answer.keys, error))
        return FAIL(error, ".keys: %s", error->text);
    for (enum work_field field = 0; field < WORK_FIELD_COUNT; field++) {
        const char *const text = answer.work.of[field];
        if (text != NULL && *text != '\0' && !source_set_work(source, field, text, origin, error))
            return FAIL(error, ".%s = \"%.100s\": %s", WORK_FIELD_NAMES[field], text, error->text);
    }
    return true;
}

struct source *kernel_file_read(struct arena *arena, const char *path, struct error *error)
{
    struct source *const source = source_new(arena, SOURCE_KERNEL, path);
    char *const absolute = realpath(path, NULL);
    if (absolute == NULL) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    source->path = arena_adopt(arena, absolute);
    if (describe(source, basename(path), error))
        return source;
    error_set(error, "%s: %s", path, error->text);
    return NULL;
}
