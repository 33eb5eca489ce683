/* Stands in for device_opencl.c where OpenCL's headers are missing. It lists no device, so none can
 * be opened, and the other calls are here for the linker alone. */
#include "common/device.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

int device_list(struct device_facts list[MAX_DEVICES], struct error *error)
{
    error_set(error, "this build has no OpenCL: install ocl-icd-opencl-dev, and build again");
    return 0;
}

struct device *device_open(const struct device_facts *facts)
{
    return NULL;
}

void device_close(struct device *device)
{
}

bool device_is_sound(const struct device *device, struct error *error)
{
    return false;
}

const char *device_build_log(const struct device *device)
{
    return NULL;
}

int64_t device_crossed_bytes(const struct device *device)
{
    return 0;
}

struct device_buffer *device_allocate(struct device *device, int64_t bytes)
{
    return NULL;
}

struct device_program *device_build(struct device *device, const char **sources,
                                    const char *options)
{
    return NULL;
}

struct device_kernel *device_kernel(struct device *device, struct device_program *program,
                                    const char *name)
{
    return NULL;
}

void device_launch(struct device *device, struct device_kernel *kernel, struct device_range range,
                   const struct device_argument *arguments)
{
}

void device_zero(struct device *device, struct device_buffer *buffer, int64_t offset, int64_t bytes)
{
}

void device_copy(struct device *device, struct device_buffer *buffer, int64_t to, int64_t from,
                 int64_t bytes)
{
}

void device_write(struct device *device, struct device_buffer *buffer, int64_t offset,
                  const void *data, int64_t bytes)
{
}

void device_read(struct device *device, struct device_buffer *buffer, int64_t offset, void *data,
                 int64_t bytes)
{
}

void device_finish(struct device *device)
{
}

// NOLINTEND(misc-unused-parameters)
