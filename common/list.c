#include "common/list.h"

#include "common/numbers.h"

#include <jansson.h>
#include <string.h>

void *list_make_room(struct arena *arena, void *items, int64_t count, int64_t *capacity,
                     int64_t size)
{
    if (count < *capacity)
        return items;
    *capacity = larger(2 * count, 2);
    void *const roomier = arena_allocate(arena, *capacity, size);
    return count > 0 ? memcpy(roomier, items, (size_t)(count * size)) : roomier;
}

void texts_add(struct arena *arena, struct texts *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    APPEND(arena, texts, arena_vformat(arena, format, arguments));
    va_end(arguments);
}

void texts_add_once(struct arena *arena, struct texts *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *const text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    if (texts_find(*texts, text) < 0)
        APPEND(arena, texts, text);
}

void texts_extend(struct arena *arena, struct texts *texts, struct texts more)
{
    FOR_EACH_POINTER (const char, text, more)
        APPEND(arena, texts, text);
}

int64_t texts_find(struct texts texts, const char *text)
{
    for (int64_t i = 0; i < texts.count; i++) {
        if (strcmp(texts.items[i], text) == 0)
            return i;
    }
    return -1;
}

char *texts_join(struct arena *arena, struct texts texts, const char *between)
{
    size_t bytes = 1;
    for (int64_t i = 0; i < texts.count; i++)
        bytes += strlen(between) + strlen(texts.items[i]);
    char *const joined = arena_allocate(arena, (int64_t)bytes, 1);
    char *end = joined;
    for (int64_t i = 0; i < texts.count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? between : ""), texts.items[i]);
    return joined;
}

/* An index borrows Jansson's hash table. */
static void release_table(void *table)
{
    json_decref(table);
}

int64_t index_look_up(const struct text_index *index, const char *text)
{
    const json_t *const number = json_object_get(index->table, text);
    return number != NULL ? json_integer_value(number) : -1;
}

void index_insert(struct arena *arena, struct text_index *index, const char *text)
{
    if (index->table == NULL)
        arena_defer(arena, release_table, index->table = json_object());
    json_object_set_new_nocheck(index->table, text, json_integer(index->count++));
}

static struct named_text *find_named(struct named_texts list, const char *name)
{
    FOR_EACH (struct named_text, item, list) {
        if (strcmp(item->name, name) == 0)
            return item;
    }
    return NULL;
}

const char *named_text(struct named_texts list, const char *name)
{
    const struct named_text *const item = find_named(list, name);
    return item != NULL ? item->text : NULL;
}

void named_text_set(struct arena *arena, struct named_texts *list, const char *name,
                    const char *text)
{
    struct named_text *const item = find_named(*list, name);
    if (item != NULL)
        item->text = text;
    else
        APPEND(arena, list, (struct named_text){name, text});
}
