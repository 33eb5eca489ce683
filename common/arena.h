/* An arena owns many small objects, and releases them all at once. The cases of a command, a stored
 * run and the record of one case each live in one, so nothing in them is freed or counted. */
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stdarg.h>
#include <stdint.h>

/* Starts zeroed. It is for one thread at a time. */
struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    const char **shared_texts;
};

/* Zeroed. Like the rest, it ends the process when the heap is exhausted. */
void *arena_allocate(struct arena *arena, int64_t count, int64_t size)
    __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, int64_t count, int64_t size)
    __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));
/* A copy of the text; NULL for NULL. */
char *arena_text(struct arena *arena, const char *text);
/* The same, but equal texts usually share one copy. */
const char *arena_shared_text(struct arena *arena, const char *text);
/* Takes over memory from malloc, such as the text of open_memstream, and returns it. */
void *arena_adopt(struct arena *arena, void *memory);
/* Has the arena call `release` on the object when it is released itself. */
void arena_defer(struct arena *arena, void (*release)(void *object), void *object);
/* Frees a large array early. A small one stays until the arena is released. */
void arena_drop(struct arena *arena, const void *array);
/* The arena can be used again afterwards. */
void arena_release(struct arena *arena);

/* NEW(arena, struct peak, .value = 1) is a pointer to such a struct in the arena. */
#define NEW(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, 1, sizeof(type)))

#endif
