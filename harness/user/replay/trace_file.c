#include "harness/user/replay/trace_file.h"

#include "common/memory.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool trace_file_open(struct trace_file *file, const char *folder, int rank, struct error *error)
{
    char *const path = text_format("%s/" TRACE_FILE, folder, rank);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "rank %d left no recording", rank);
    struct trace_header header;
    const bool is_whole = read(descriptor, &header, sizeof header) == sizeof header &&
                          lseek(descriptor, 0, SEEK_END) == trace_bytes(&header);
    const void *const data =
        is_whole ? mmap(NULL, (size_t)trace_bytes(&header), PROT_READ, MAP_PRIVATE, descriptor, 0)
                 : MAP_FAILED;
    close(descriptor);
    if (data == MAP_FAILED)
        return FAIL(error, "the recording of rank %d cannot be read whole", rank);
    file->header = data;
    file->names = (const struct function_name *)(file->header + 1);
    file->groups = (const struct traced_group *)(file->names + header.function_count);
    file->steps = (const struct step *)(file->groups + header.group_count);
    file->numbers = (const int32_t *)(file->steps + header.step_count);
    return true;
}

void trace_file_close(struct trace_file *file)
{
    munmap((void *)file->header, (size_t)trace_bytes(file->header));
}

bool traces_summarise(const char *folder, int ranks, struct trace_header *all, struct error *error)
{
    *all = (struct trace_header){0};
    for (int rank = 0; rank < ranks; rank++) {
        struct trace_file file;
        if (!trace_file_open(&file, folder, rank, error))
            return false;
        const struct trace_header *const own = file.header;
        all->function_count += own->function_count;
        all->group_count += own->group_count;
        all->step_count += own->step_count;
        all->number_count += own->number_count;
        all->slots = larger(all->slots, own->slots);
        all->largest_bytes = larger(all->largest_bytes, own->largest_bytes);
        all->operations = own->operations;
        all->before_seconds = fmax(all->before_seconds, own->before_seconds);
        all->after_seconds = fmax(all->after_seconds, own->after_seconds);
        all->sleep_seconds += own->sleep_seconds / ranks;
        all->polling_seconds += own->polling_seconds / ranks;
        all->has_nonblocking_collectives |= own->has_nonblocking_collectives;
        all->marking_ranks += own->marking_ranks;
        all->has_late_waits |= own->has_late_waits;
        all->has_choices |= own->has_choices;
        trace_file_close(&file);
    }
    return true;
}
