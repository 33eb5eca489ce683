/* The one module that knows OpenCL. It loads the library on first use, so that the program also
 * starts on nodes that have none. */
#include "common/device.h"

#include "common/memory.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of cl_khr_pci_bus_info and cl_nv_device_attribute_query, which older headers lack. */
enum { PCI_BUS_INFO = 0x410F, NV_BUS = 0x4008, NV_SLOT = 0x4009, NV_DOMAIN = 0x400A };
enum { MAX_PLATFORMS = 16 };

// clang-format off
#define CALLS(each) \
    each(GetPlatformIDs) each(GetPlatformInfo) each(GetDeviceIDs) each(GetDeviceInfo) \
    each(CreateContext) each(CreateCommandQueue) each(CreateBuffer) each(CreateProgramWithSource) \
    each(BuildProgram) each(GetProgramBuildInfo) each(CreateKernel) each(SetKernelArg) \
    each(EnqueueNDRangeKernel) each(EnqueueFillBuffer) each(EnqueueCopyBuffer) \
    each(EnqueueWriteBuffer) each(EnqueueReadBuffer) each(Flush) each(Finish) each(ReleaseKernel) \
    each(ReleaseProgram) each(ReleaseMemObject) each(ReleaseCommandQueue) each(ReleaseContext)
// clang-format on
#define DECLARE(name) __typeof__ (&cl##name)(name);
#define LOAD(name) found &= (cl.name = (__typeof__(cl.name))dlsym(library, "cl" #name)) != NULL;

static struct {
    CALLS(DECLARE)
} cl;

struct made { /* one of the three */
    cl_mem buffer;
    cl_program program;
    cl_kernel kernel;
};

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    struct made *made;
    int made_count;
    int64_t crossed_bytes;
    bool failed;
    struct error error;
    char *log;
};

static bool load(struct error *error)
{
    void *const library = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (library == NULL)
        return FAIL(error, "there is no OpenCL here (%s): install ocl-icd-libopencl1", dlerror());
    bool found = true;
    CALLS(LOAD)
    return found || FAIL(error, "libOpenCL.so.1 is older than OpenCL 1.2");
}

static bool ask(cl_device_id id, cl_device_info what, void *answer, size_t bytes)
{
    return cl.GetDeviceInfo(id, what, bytes, answer, NULL) == CL_SUCCESS;
}

static void ask_bus(struct device_facts *facts)
{
    cl_uint at[4] = {0}; /* domain, bus, device, function */
    if (!ask(facts->handle, PCI_BUS_INFO, at, sizeof at)) {
        if (!ask(facts->handle, NV_BUS, &at[1], sizeof *at) ||
            !ask(facts->handle, NV_SLOT, &at[2], sizeof *at))
            return;
        ask(facts->handle, NV_DOMAIN, &at[0], sizeof *at);
        at[3] = at[2] & 7;
        at[2] >>= 3;
    }
    snprintf(facts->bus, sizeof facts->bus, "%04x:%02x:%02x.%x", at[0], at[1] & 255, at[2] & 31,
             at[3] & 7);
}

static struct device_facts facts_of(cl_platform_id platform, cl_device_id id)
{
    struct device_facts facts = {.handle = id};
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    size_t items = 0;
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof facts.platform, facts.platform, NULL);
    ask(id, CL_DEVICE_NAME, facts.name, sizeof facts.name);
    ask(id, CL_DRIVER_VERSION, facts.driver, sizeof facts.driver);
    ask(id, CL_DEVICE_TYPE, &type, sizeof type);
    ask(id, CL_DEVICE_DOUBLE_FP_CONFIG, &doubles, sizeof doubles);
    ask(id, CL_DEVICE_GLOBAL_MEM_SIZE, &facts.memory_bytes, sizeof(cl_ulong));
    ask(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &facts.largest_buffer, sizeof(cl_ulong));
    ask(id, CL_DEVICE_LOCAL_MEM_SIZE, &facts.local_bytes, sizeof(cl_ulong));
    ask(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, &facts.cache_bytes, sizeof(cl_ulong));
    ask(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, &items, sizeof items);
    ask(id, CL_DEVICE_MAX_COMPUTE_UNITS, &facts.units, sizeof(cl_uint));
    facts.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    facts.has_doubles = doubles != 0;
    facts.max_items = (int)items;
    ask_bus(&facts);
    return facts;
}

int device_list(struct device_facts list[MAX_DEVICES], struct error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;
    /* PoCL's threads inherit a rank's one processor, so more of them would only compete. */
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 0);
    if (!load(error))
        return 0;
    cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint found = 0;
        cl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &found);
        for (cl_uint k = 0; k < found && count < MAX_DEVICES; k++)
            list[count++] = facts_of(platforms[i], ids[k]);
    }
    if (count == 0)
        error_set(error, "OpenCL finds no device: install the maker's driver, or pocl-opencl-icd "
                         "to run on the CPU");
    return count;
}

static void note(struct device *device, const char *doing, cl_int status)
{
    if (status == CL_SUCCESS || device->failed)
        return;
    const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES;
    device->failed = true;
    error_set(&device->error, "the device cannot %s: OpenCL error %d%s", doing, status,
              memory ? " (out of memory or registers)" : "");
}

#define TRY(device, doing, call) note(device, doing, (device)->failed ? CL_SUCCESS : (call))

static void keep(struct device *device, struct made made)
{
    device->made = grow(device->made, device->made_count, sizeof made);
    device->made[device->made_count++] = made;
}

struct device *device_open(const struct device_facts *facts)
{
    struct device *const device = allocate(1, sizeof *device);
    cl_int status = CL_SUCCESS;
    device->id = facts->handle;
    device->context = cl.CreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->queue = cl.CreateCommandQueue(device->context, device->id, 0, &status);
    note(device, "be opened", status);
    return device;
}

void device_close(struct device *device)
{
    if (device == NULL)
        return;
    device_finish(device);
    while (device->made_count > 0) {
        const struct made *const made = &device->made[--device->made_count];
        if (made->kernel != NULL)
            cl.ReleaseKernel(made->kernel);
        if (made->program != NULL)
            cl.ReleaseProgram(made->program);
        if (made->buffer != NULL)
            cl.ReleaseMemObject(made->buffer);
    }
    if (device->queue != NULL)
        cl.ReleaseCommandQueue(device->queue);
    if (device->context != NULL)
        cl.ReleaseContext(device->context);
    free(device->made);
    free(device->log);
    free(device);
}

bool device_is_sound(const struct device *device, struct error *error)
{
    return !device->failed || FAIL(error, "%s", device->error.text);
}

const char *device_build_log(const struct device *device)
{
    return device->log;
}

int64_t device_crossed_bytes(const struct device *device)
{
    return device->crossed_bytes;
}

struct device_buffer *device_allocate(struct device *device, int64_t bytes)
{
    if (device->failed)
        return NULL;
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        cl.CreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &status);
    note(device, "allocate its memory", status);
    keep(device, (struct made){.buffer = buffer});
    return (struct device_buffer *)buffer;
}

struct device_program *device_build(struct device *device, const char **sources,
                                    const char *options)
{
    if (device->failed)
        return NULL;
    cl_int status = CL_SUCCESS;
    cl_uint count = 0;
    while (sources[count] != NULL)
        count++;
    cl_program program = cl.CreateProgramWithSource(device->context, count, sources, NULL, &status);
    note(device, "take the kernels' source", status);
    keep(device, (struct made){.program = program});
    if (!device->failed && cl.BuildProgram(program, 1, &device->id, options, NULL, NULL) != 0) {
        size_t bytes = 0;
        cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
        device->log = allocate((int64_t)bytes + 1, 1);
        cl.GetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, device->log, NULL);
        device->failed = true;
        error_set(&device->error, "the kernels do not build: %s", device->log);
    }
    return (struct device_program *)program;
}

struct device_kernel *device_kernel(struct device *device, struct device_program *program,
                                    const char *name)
{
    if (device->failed)
        return NULL;
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = cl.CreateKernel((cl_program)program, name, &status);
    note(device, "load a kernel", status);
    keep(device, (struct made){.kernel = kernel});
    return (struct device_kernel *)kernel;
}

void device_launch(struct device *device, struct device_kernel *kernel, struct device_range range,
                   const struct device_argument *arguments)
{
    size_t all[3];
    size_t items[3];
    for (int axis = 0; axis < 3; axis++) {
        items[axis] = (size_t)range.items[axis];
        all[axis] = items[axis] * (size_t)range.groups[axis];
    }
    for (cl_uint i = 0; arguments[i].bytes > 0; i++)
        TRY(device, "take a kernel's argument",
            cl.SetKernelArg((cl_kernel)kernel, i, arguments[i].bytes, arguments[i].value));
    TRY(device, "start a kernel",
        cl.EnqueueNDRangeKernel(device->queue, (cl_kernel)kernel, 3, NULL, all, items, 0, NULL,
                                NULL));
    TRY(device, "start a kernel", cl.Flush(device->queue));
}

void device_zero(struct device *device, struct device_buffer *buffer, int64_t offset, int64_t bytes)
{
    if (bytes > 0)
        TRY(device, "clear its memory",
            cl.EnqueueFillBuffer(device->queue, (cl_mem)buffer, &(double){0}, sizeof(double),
                                 (size_t)offset, (size_t)bytes, 0, NULL, NULL));
}

void device_copy(struct device *device, struct device_buffer *buffer, int64_t to, int64_t from,
                 int64_t bytes)
{
    TRY(device, "copy its memory",
        cl.EnqueueCopyBuffer(device->queue, (cl_mem)buffer, (cl_mem)buffer, (size_t)from,
                             (size_t)to, (size_t)bytes, 0, NULL, NULL));
}

void device_write(struct device *device, struct device_buffer *buffer, int64_t offset,
                  const void *data, int64_t bytes)
{
    device->crossed_bytes += bytes;
    if (bytes > 0)
        TRY(device, "be written to",
            cl.EnqueueWriteBuffer(device->queue, (cl_mem)buffer, CL_TRUE, (size_t)offset,
                                  (size_t)bytes, data, 0, NULL, NULL));
}

void device_read(struct device *device, struct device_buffer *buffer, int64_t offset, void *data,
                 int64_t bytes)
{
    device->crossed_bytes += bytes;
    if (bytes > 0)
        TRY(device, "be read",
            cl.EnqueueReadBuffer(device->queue, (cl_mem)buffer, CL_TRUE, (size_t)offset,
                                 (size_t)bytes, data, 0, NULL, NULL));
}

void device_finish(struct device *device)
{
    TRY(device, "finish its work", cl.Finish(device->queue));
}
