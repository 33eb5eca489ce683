#include "tests/unit/fake_root.h"

#include "common/json_file.h"

enum colour { RED, GREEN };
static const char *const COLOURS[] = {"red", "green", NULL};

struct leaf {
    int64_t count;
    double weight;
    const char *text;
    enum colour colour;
    struct named_numbers map;
};

struct tree {
    int size;
    bool is_tall;
    struct leaf *top;
    struct leaves LIST(struct leaf) leaves;
    struct texts words;
    struct carried other;
};

static const struct codec_field LEAF_FIELDS[] = {
    {FIELD(struct leaf, count), .is_required = true},
    {FIELD(struct leaf, weight)},
    {FIELD(struct leaf, text), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct leaf, colour, CODEC(ENUM_CODEC(COLOURS)))},
    {FIELD(struct leaf, map)},
    {0}};

static const struct codec_field TREE_FIELDS[] = {{FIELD(struct tree, size)},
                                                 {OPTIONAL_STRUCT(struct tree, top, LEAF_FIELDS)},
                                                 {STRUCT_LIST(struct tree, leaves, LEAF_FIELDS)},
                                                 {FIELD(struct tree, is_tall)},
                                                 {FIELD(struct tree, words)},
                                                 {OTHER_FIELDS(struct tree, other)},
                                                 {0}};
static const struct codec TREE_CODEC = STRUCT_CODEC(struct tree, TREE_FIELDS);

static const char *random_text(struct arena *arena, uint64_t *seed)
{
    static const char *const PIECES[] = {"a", "\"", "\\", "\n", "]", "}", ",", " ", "\xc3\xa9"};
    struct texts pieces = {0};
    for (int64_t i = random_below(seed, 6); i > 0; i--)
        APPEND(arena, &pieces, PIECES[random_below(seed, COUNT_OF(PIECES))]);
    return texts_join(arena, pieces, "");
}

static struct leaf random_leaf(struct arena *arena, uint64_t *seed)
{
    struct leaf leaf = {.count = (int64_t)random_next(seed),
                        .weight =
                            random_below(seed, 8) > 0 ? (double)random_below(seed, 1000) / 8 : NAN,
                        .text = random_below(seed, 3) > 0 ? random_text(arena, seed) : NULL,
                        .colour = (enum colour)random_below(seed, 2)};
    for (int i = (int)random_below(seed, 4); i > 0; i--)
        APPEND(arena, &leaf.map,
               (struct named_number){arena_format(arena, "%d%s", i, random_text(arena, seed)), i});
    return leaf;
}

static struct tree random_tree(struct arena *arena, uint64_t *seed)
{
    struct tree tree = {.size = (int)random_below(seed, 2000) - 1000,
                        .is_tall = random_below(seed, 2) == 1,
                        .other = {random_below(seed, 2) == 1 ? "{\"later\":[1,{}]}" : NULL}};
    if (random_below(seed, 2) == 1) {
        tree.top = NEW(arena, struct leaf, 0);
        *tree.top = random_leaf(arena, seed);
    }
    for (int64_t i = random_below(seed, 20); i > 0; i--) {
        APPEND(arena, &tree.leaves, random_leaf(arena, seed));
        APPEND(arena, &tree.words, random_text(arena, seed));
    }
    return tree;
}

/* The original's arena is released first, so that ASan sees whatever a copy still shares. */
static void a_value_survives_text_a_file_and_a_copy(void **state)
{
    uint64_t seed = 26;
    for (int trial = 0; trial < 200; trial++) {
        struct arena first = {0};
        struct arena arena = {0};
        struct error error;
        const struct tree tree = random_tree(&first, &seed);
        const char *const text = codec_to_text(&arena, &TREE_CODEC, &tree);
        struct tree copies[3];
        codec_copy(&TREE_CODEC, &arena, &tree, &copies[0]);
        assert_true(json_file_write(*state, "tree.json", &TREE_CODEC, &tree, &error));
        arena_release(&first);
        assert_true(codec_from_text(&TREE_CODEC, &arena, text, &copies[1], &error));
        assert_true(json_file_read(*state, "tree.json", &TREE_CODEC, &arena, &copies[2], &error));
        for (size_t i = 0; i < COUNT_OF(copies); i++)
            assert_string_equal(codec_to_text(&arena, &TREE_CODEC, &copies[i]), text);
        arena_release(&arena);
    }
}

static bool read_as_file(const char *root, const char *text, size_t length, struct error *error)
{
    struct arena arena = {0};
    FILE *const file = fopen(arena_format(&arena, "%s/tree.json", root), "we");
    assert_int_equal(fwrite(text, 1, length, file), length);
    fclose(file);
    const bool good =
        json_file_read(root, "tree.json", &TREE_CODEC, &arena, &(struct tree){0}, error);
    arena_release(&arena);
    return good;
}

static void a_file_that_is_cut_anywhere_is_refused(void **state)
{
    static const char TEXT[] =
        "{\"size\": 12, \"leaves\": [{\"count\": 1}, {\"count\": 2}], \"x\": 3}";
    struct error error;
    assert_true(read_as_file(*state, TEXT, strlen(TEXT), &error));
    for (size_t length = 0; length < strlen(TEXT); length++) {
        assert_false(read_as_file(*state, TEXT, length, &error));
        assert_contains(error.text, "tree.json");
    }
}

static void a_member_of_the_wrong_type_is_named(void **state)
{
    static const char *const DAMAGE[][2] = {
        {"{\"size\": \"3\"}", "size: it is no whole number"},
        {"{\"size\": 3e10}", "size: it is too large"},
        {"{\"top\": {}}", "top: count: it is missing"},
        {"{\"words\": [null]}", "words: item 1 is damaged"},
        {"{\"leaves\": [{\"count\": 1}, {\"count\": 1, \"colour\": \"blue\"}]}",
         "leaves: item 2 is damaged: colour: 'blue' is unknown"}};
    for (size_t i = 0; i < COUNT_OF(DAMAGE); i++) {
        struct error error;
        assert_false(read_as_file(*state, DAMAGE[i][0], strlen(DAMAGE[i][0]), &error));
        assert_contains(error.text, DAMAGE[i][1]);
    }
}

int main(void)
{
    return RUN_TESTS(CASE_WITH_ROOT(a_value_survives_text_a_file_and_a_copy),
                     CASE_WITH_ROOT(a_file_that_is_cut_anywhere_is_refused),
                     CASE_WITH_ROOT(a_member_of_the_wrong_type_is_named));
}
