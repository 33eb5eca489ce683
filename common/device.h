/* An OpenCL device with one queue, which runs its work in order. The first failure is kept, and
 * makes every later call do nothing, so that a caller asks once, with device_is_sound. */
#ifndef COMMON_DEVICE_H
#define COMMON_DEVICE_H

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

#define MAX_DEVICES 64

struct device_facts {
    char name[256], platform[128], driver[128];
    char bus[24]; /* its PCI address, or empty */
    bool is_cpu, has_doubles;
    int64_t memory_bytes, largest_buffer, local_bytes, cache_bytes;
    int max_items; /* in a work-group */
    int units;
    void *handle;
};

struct device;
struct device_buffer;
struct device_program;
struct device_kernel;

struct device_argument {
    const void *value;
    size_t bytes;
};

#define DEVICE_ARGUMENT(value)                                                                     \
    {                                                                                              \
        &(value), sizeof(__typeof__(value))                                                        \
    }

struct device_range {
    int64_t groups[3];
    int items[3]; /* in each */
};

/* Every device of every platform. Where it returns 0, the error says why. */
int device_list(struct device_facts list[MAX_DEVICES], struct error *error);
struct device *device_open(const struct device_facts *facts);
/* Also releases all that was made on it. Accepts NULL. */
void device_close(struct device *device);
bool device_is_sound(const struct device *device, struct error *error);
/* All that the compiler said of a build that failed; else NULL. */
const char *device_build_log(const struct device *device);
/* The bytes that the host has read from the device or written to it so far. */
int64_t device_crossed_bytes(const struct device *device);

struct device_buffer *device_allocate(struct device *device, int64_t bytes);
/* Builds a program from a list of source texts that ends with NULL. */
struct device_program *device_build(struct device *device, const char **sources,
                                    const char *options);
struct device_kernel *device_kernel(struct device *device, struct device_program *program,
                                    const char *name);

/* These three queue their work and return at once. An argument of no bytes ends the list. */
void device_launch(struct device *device, struct device_kernel *kernel, struct device_range range,
                   const struct device_argument *arguments);
void device_zero(struct device *device, struct device_buffer *buffer, int64_t offset,
                 int64_t bytes);
void device_copy(struct device *device, struct device_buffer *buffer, int64_t to, int64_t from,
                 int64_t bytes);

/* These three wait for all that came before. */
void device_write(struct device *device, struct device_buffer *buffer, int64_t offset,
                  const void *data, int64_t bytes);
void device_read(struct device *device, struct device_buffer *buffer, int64_t offset, void *data,
                 int64_t bytes);
void device_finish(struct device *device);

#endif
