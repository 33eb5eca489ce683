/* Arrays that grow in an arena, and an index from texts to numbers. */
#ifndef COMMON_LIST_H
#define COMMON_LIST_H

#include "common/arena.h"

#include <stdbool.h>
#include <stddef.h>

/* `struct numbers LIST(double);` declares a list, which starts zeroed. Pass one by value to read
 * it.
 * {.items = array, .count = n} views an array, which the first APPEND copies. Append to only one of
 * two copies of a list. */
#define LIST(type)                                                                                 \
    {                                                                                              \
        __typeof__(type) *items;                                                                   \
        int64_t count, capacity;                                                                   \
    }

/* APPEND(arena, &list, value). Earlier pointers to the items then see an old copy. */
#define APPEND(arena, list, ...)                                                                   \
    do {                                                                                           \
        const __typeof__(*(list)->items) appended_ = (__VA_ARGS__);                                \
        (list)->items = list_make_room(arena, (list)->items, (list)->count, &(list)->capacity,     \
                                       sizeof(__typeof__(appended_)));                             \
        (list)->items[(list)->count++] = appended_;                                                \
    } while (0)
void *list_make_room(struct arena *arena, void *items, int64_t count, int64_t *capacity,
                     int64_t size) __attribute__((returns_nonnull));

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot stand in parentheses
 */
/* FOR_EACH (const struct fault, fault, faults) points `fault` at each item. */
#define FOR_EACH(type, item, list)                                                                 \
    for (type *item = (list).items; item != NULL && item < (list).items + (list).count; item++)
/* The same for a list of pointers: FOR_EACH_POINTER (const char, word, words). It stops at a NULL.
 */
#define FOR_EACH_POINTER(type, item, list)                                                         \
    for (type *const *item##_place = (list).items, *item = NULL;                                   \
         item##_place != NULL && item##_place < (list).items + (list).count &&                     \
         (item = *item##_place) != NULL;                                                           \
         item##_place++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct numbers LIST(double);
struct texts LIST(const char *);

/* TEXTS("ldd", path) is a list that lasts as long as its block. */
#define TEXTS(...)                                                                                 \
    ((struct texts){.items = (const char *[]){__VA_ARGS__},                                        \
                    .count = sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

/* Appends a formatted text. */
void texts_add(struct arena *arena, struct texts *texts, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same, unless the list holds it already. For a long list, use an index. */
void texts_add_once(struct arena *arena, struct texts *texts, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Appends the other list's texts without copying them. */
void texts_extend(struct arena *arena, struct texts *texts, struct texts more);
/* The place of the text, or -1. */
int64_t texts_find(struct texts texts, const char *text);
char *texts_join(struct arena *arena, struct texts texts, const char *between);

/* Numbers texts from 0 in the order in which they are first added, in constant time. Keep what
 * belongs to each text at that place of a list. It starts zeroed. */
struct text_index {
    struct json_t *table;
    int64_t count;
};

int64_t index_look_up(const struct text_index *index, const char *text);
void index_insert(struct arena *arena, struct text_index *index, const char *text);

/* The text's number, or -1. */
static inline int64_t index_find(const struct text_index *index, const char *text)
{
    return index->count > 0 ? index_look_up(index, text) : -1;
}

/* The text's number. A new text gets the count of those before it. */
static inline int64_t index_add(struct arena *arena, struct text_index *index, const char *text)
{
    const int64_t known = index_find(index, text);
    const int64_t number = known >= 0 ? known : index->count;
    if (known < 0)
        index_insert(arena, index, text);
    return number;
}

/* The items of short maps. A struct that is an item of a map has its name first. */
struct named_text {
    const char *name, *text;
};
struct named_texts LIST(struct named_text);

struct named_number {
    const char *name;
    double number;
};
struct named_numbers LIST(struct named_number);

/* NULL if the name is not there. */
const char *named_text(struct named_texts list, const char *name);
/* Replaces the name's text, or appends it. Neither text is copied. */
void named_text_set(struct arena *arena, struct named_texts *list, const char *name,
                    const char *text);

#endif
