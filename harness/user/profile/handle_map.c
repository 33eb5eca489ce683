#include "harness/user/profile/handle_map.h"

#include "common/memory.h"

#include <stdlib.h>

static uint64_t home_of(const struct handle_map *map, uint64_t handle)
{
    return (handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->size - 1);
}

/* The handle's place, or the free one that it would take. */
static struct mapped_handle *place_of(const struct handle_map *map, uint64_t handle)
{
    uint64_t at = home_of(map, handle);
    while (map->places[at].value != NULL && map->places[at].handle != handle)
        at = (at + 1) & (map->size - 1);
    return &map->places[at];
}

void *handle_map_find(const struct handle_map *map, uint64_t handle)
{
    return map->count > 0 ? place_of(map, handle)->value : NULL;
}

void handle_map_add(struct handle_map *map, uint64_t handle, void *value)
{
    if (2 * ++map->count > map->size) {
        const struct handle_map old = *map;
        map->size = old.size > 0 ? 2 * old.size : 16;
        map->places = allocate((int64_t)map->size, sizeof *map->places);
        for (uint64_t i = 0; i < old.size; i++) {
            if (old.places[i].value != NULL)
                *place_of(map, old.places[i].handle) = old.places[i];
        }
        free(old.places);
    }
    *place_of(map, handle) = (struct mapped_handle){handle, value};
}

void *handle_map_take(struct handle_map *map, uint64_t handle)
{
    void *const value = handle_map_find(map, handle);
    if (value == NULL)
        return NULL;
    struct mapped_handle *const place = place_of(map, handle);
    place->value = NULL;
    map->count--;
    /* The handles behind the gap may have passed over it, so they are placed again. */
    const uint64_t mask = map->size - 1;
    for (uint64_t at = (uint64_t)(place - map->places + 1) & mask; map->places[at].value != NULL;
         at = (at + 1) & mask) {
        const struct mapped_handle moved = map->places[at];
        map->places[at].value = NULL;
        *place_of(map, moved.handle) = moved;
    }
    return value;
}
