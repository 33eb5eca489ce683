/* Text files as people save them: any line ending, a byte-order mark, comments, stray spaces. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/error.h"
#include "common/list.h"

#include <stdint.h>
#include <stdio.h>

/* Reads a file of at most 16 MiB, and returns its text for the caller to free, or NULL. */
char *text_read_file(const char *path, struct error *error);

/* Set `rest` to a text that may be written to. */
struct lines {
    char *rest;
    int number;
    /* For files whose values are free text: as in a shell, a # inside a word or quotes is a letter.
     */
    bool comments_need_space;
};

/* The next line that holds more than spaces and a # comment, or NULL. A line that ends with a
 * backslash goes on in the next one. */
char *lines_next(struct lines *lines);
/* Splits `key = value` in place, and drops the spaces and any quotes around the whole value. */
bool text_split_setting(char *line, char **key, char **value, struct error *error);

/* Splits at spaces, in place, after dropping those around '=', ',' and '..'. The caller frees the
 * list, which ends with NULL. */
char **text_words(char *line);

static inline const char *text_or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* Copies as many whole UTF-8 characters as fit. */
void utf8_copy(char *to, size_t room, const char *text);
/* Turns byte-order marks and no-break spaces into spaces. */
void text_blank_invisibles(char *text);
void text_lower(char *text);
/* Prints one word of a shell command, quoted if it has to be. */
void text_print_for_shell(FILE *out, const char *word);
/* Prints a text or an attribute's value, escaped for HTML or XML. Accepts NULL. */
void text_print_for_markup(FILE *out, const char *text);

/* A hash that is the same on every machine. Pass an earlier hash as `seed` to combine texts. */
uint64_t text_hash(const char *text, uint64_t seed);
/* Appends the words of a text as a shell would split them, with quotes but with no expansion. */
bool text_split_like_shell(struct arena *arena, const char *text, struct texts *words,
                           struct error *error);
/* Prints one cell of a Markdown table, with the bar before it, so that the text stays text. */
void text_print_markdown_cell(FILE *out, const char *text);

#endif
