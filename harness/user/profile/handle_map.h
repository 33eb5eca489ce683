/* A hash table from MPI's handles to what is known of them. It starts zeroed. */
#ifndef HARNESS_USER_PROFILE_HANDLE_MAP_H
#define HARNESS_USER_PROFILE_HANDLE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct handle_map {
    struct mapped_handle {
        uint64_t handle;
        void *value; /* NULL in a free place */
    } * places;
    uint64_t size, count; /* the size is a power of two */
};

/* NULL if the handle is not there. */
void *handle_map_find(const struct handle_map *map, uint64_t handle);
/* The handle must not be there. */
void handle_map_add(struct handle_map *map, uint64_t handle, void *value);
/* Removes the handle, and returns its value; or NULL. */
void *handle_map_take(struct handle_map *map, uint64_t handle);

#endif
