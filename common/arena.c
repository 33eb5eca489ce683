#include "common/arena.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks stay below the size at which freeing one would change how malloc serves a workload. Under
 * AddressSanitizer each object has a block of its own, so that an overrun is seen. */
#ifdef __SANITIZE_ADDRESS__
#define BLOCK_BYTES 0
#else
#define BLOCK_BYTES (16 * KIBI)
#endif
#define SHARED_TEXTS 251

struct arena_block {
    struct arena_block *next;
    int64_t used;
    alignas(max_align_t) char data[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*release)(void *object);
    void *object;
};

static void *take(struct arena *arena, int64_t bytes, int64_t alignment)
{
    if (bytes >= BLOCK_BYTES / 4) {
        struct arena_block *const own = allocate(1, (int64_t)sizeof *own + bytes);
        struct arena_block **const place = arena->blocks ? &arena->blocks->next : &arena->blocks;
        *own = (struct arena_block){.next = *place, .used = BLOCK_BYTES};
        *place = own;
        return own->data;
    }
    struct arena_block *block = arena->blocks;
    if (block == NULL || round_up(block->used, alignment) + bytes >= BLOCK_BYTES) {
        block = allocate(1, (int64_t)sizeof *block + BLOCK_BYTES);
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used = round_up(block->used, alignment) + bytes;
    return block->data + block->used - bytes;
}

void *arena_allocate(struct arena *arena, int64_t count, int64_t size)
{
    return take(arena, count * size, size % alignof(max_align_t) == 0 ? alignof(max_align_t) : 8);
}

void *arena_copy(struct arena *arena, const void *data, int64_t count, int64_t size)
{
    void *const copy = arena_allocate(arena, count, size);
    return count > 0 ? memcpy(copy, data, (size_t)(count * size)) : copy;
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int64_t bytes = larger(vsnprintf(NULL, 0, format, again), 0) + 1;
    va_end(again);
    char *const text = take(arena, bytes, 1);
    vsnprintf(text, (size_t)bytes, format, arguments);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *arena_text(struct arena *arena, const char *text)
{
    const size_t bytes = text != NULL ? strlen(text) + 1 : 0;
    return text != NULL ? memcpy(take(arena, (int64_t)bytes, 1), text, bytes) : NULL;
}

const char *arena_shared_text(struct arena *arena, const char *text)
{
    if (text == NULL)
        return NULL;
    if (arena->shared_texts == NULL)
        arena->shared_texts = arena_allocate(arena, SHARED_TEXTS, sizeof text);
    uint64_t hash = 0;
    for (const char *letter = text; *letter != '\0'; letter++)
        hash = 33 * hash + (unsigned char)*letter;
    const char **const shared = &arena->shared_texts[hash % SHARED_TEXTS];
    if (*shared == NULL || strcmp(*shared, text) != 0)
        *shared = arena_text(arena, text);
    return *shared;
}

void arena_defer(struct arena *arena, void (*release)(void *object), void *object)
{
    arena->cleanups = NEW(arena, struct arena_cleanup, arena->cleanups, release, object);
}

void *arena_adopt(struct arena *arena, void *memory)
{
    arena_defer(arena, free, memory);
    return memory;
}

void arena_drop(struct arena *arena, const void *array)
{
    struct arena_block **place = &arena->blocks;
    while (*place != NULL && (*place)->data != array)
        place = &(*place)->next;
    struct arena_block *const block = *place;
    if (block != NULL && block->used == BLOCK_BYTES) { /* it has the block to itself */
        *place = block->next;
        free(block);
    }
}

void arena_release(struct arena *arena)
{
    const struct arena whole = *arena; /* it may lie in one of its own blocks */
    *arena = (struct arena){0};
    for (const struct arena_cleanup *it = whole.cleanups; it != NULL; it = it->next)
        it->release(it->object);
    for (struct arena_block *block = whole.blocks, *next = NULL; block != NULL; block = next) {
        next = block->next;
        free(block);
    }
}
