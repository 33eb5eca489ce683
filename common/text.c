#include "common/text.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES (16 * MEBI)

char *text_read_file(const char *path, struct error *error)
{
    FILE *const file = fopen(path, "re");
    if (file == NULL) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    char *const text = allocate(MAX_FILE_BYTES + 2, 1);
    const size_t bytes = fread(text, 1, MAX_FILE_BYTES + 1, file);
    bool good = false;
    if (ferror(file))
        error_set_errno(error, "cannot read %s", path);
    else if (bytes > MAX_FILE_BYTES)
        error_set(error, "%s is larger than 16 MiB", path);
    else if (strlen(text) != bytes)
        error_set(error, "%s holds NUL bytes: it is binary or UTF-16; save it as UTF-8", path);
    else
        good = true;
    fclose(file);
    if (good)
        return text;
    free(text);
    return NULL;
}

/* One space for each, so that a phrase which holds one is still found. */
static void blank_out(char *text, const char *sequence)
{
    const size_t length = strlen(sequence);
    char *to = text;
    for (const char *from = text; *from != '\0';) {
        const bool is_found = *from == *sequence && strncmp(from, sequence, length) == 0;
        *to++ = (char)(is_found ? ' ' : *from);
        from += is_found ? length : 1;
    }
    *to = '\0';
}

void text_blank_invisibles(char *text)
{
    blank_out(text, "\xEF\xBB\xBF"); /* byte-order mark */
    blank_out(text, "\xC2\xA0");     /* no-break space, from a web page */
}

/* Where a line's comment starts, or its end. */
static char *comment_of(char *line, bool needs_space)
{
    char quote = '\0';
    char *letter = line;
    for (; *letter != '\0'; letter++) {
        if (*letter == '#' &&
            (!needs_space ||
             (quote == '\0' && (letter == line || isspace((unsigned char)letter[-1])))))
            break;
        if (*letter == quote)
            quote = '\0';
        else if (needs_space && quote == '\0' && strchr("\"'", *letter) != NULL &&
                 strchr(letter + 1, *letter) != NULL)
            quote = *letter;
    }
    return letter;
}

/* Cuts the next line out of the text, and returns the end of what comes before any comment. */
static char *cut_line(struct lines *lines)
{
    char *const line = lines->rest;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    lines->number++;
    *end = '\0';
    text_blank_invisibles(line);
    for (end = comment_of(line, lines->comments_need_space);
         end > line && isspace((unsigned char)end[-1]);)
        end--;
    *end = '\0';
    return end;
}

char *lines_next(struct lines *lines)
{
    while (*lines->rest != '\0') {
        char *const line = lines->rest;
        char *end = cut_line(lines);
        while (end > line && end[-1] == '\\') {
            const bool is_last = *lines->rest == '\0';
            memset(end - 1, ' ', (size_t)(lines->rest - end + 1));
            end = is_last ? line : cut_line(lines);
        }
        if (line[strspn(line, " \t\f\v")] != '\0')
            return line;
    }
    return NULL;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

bool text_split_setting(char *line, char **key, char **value, struct error *error)
{
    *value = line;
    *key = trim(strsep(value, "="));
    if (*value == NULL || *(*value = trim(*value)) == '\0')
        return FAIL(error, "expected key = value");
    char *const closing = strchr("\"'", **value) != NULL ? strchr(*value + 1, **value) : NULL;
    if (closing != NULL && closing[1] == '\0') {
        *closing = '\0';
        ++*value;
    }
    return true;
}

static bool joins(const char *line, const char *written_end, const char *next)
{
    if (written_end == line || *next == '=' || *next == ',' || strncmp(next, "..", 2) == 0)
        return true;
    const bool after_dots = written_end - line >= 2 && strncmp(written_end - 2, "..", 2) == 0;
    if (written_end[-1] != '=' && written_end[-1] != ',' && !after_dots)
        return false;
    /* In `n= ranks=2` a value is missing; it is not `n=ranks=2`. */
    return next[strspn(next, "abcdefghijklmnopqrstuvwxyz_.")] != '=';
}

char **text_words(char *line)
{
    char *to = line;
    for (const char *from = line; *from != '\0';) {
        if (!isspace((unsigned char)*from)) {
            *to++ = *from++;
            continue;
        }
        while (isspace((unsigned char)*from))
            from++;
        if (!joins(line, to, from))
            *to++ = ' ';
    }
    *to = '\0';
    char **words = NULL;
    char *rest = NULL;
    for (int64_t count = 0;; count++) {
        words = grow(words, count, sizeof *words);
        words[count] = strtok_r(count == 0 ? line : NULL, " ", &rest);
        if (words[count] == NULL)
            return words;
    }
}

void utf8_copy(char *to, size_t room, const char *text)
{
    size_t length = strnlen(text, room - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(to, text, length);
    to[length] = '\0';
}

void text_lower(char *text)
{
    for (; *text != '\0'; text++)
        *text = (char)tolower((unsigned char)*text);
}

void text_print_for_shell(FILE *out, const char *word)
{
    bool plain = *word != '\0';
    for (const char *letter = word; *letter != '\0'; letter++)
        plain &= isalnum((unsigned char)*letter) || strchr("_-+=.,:/", *letter) != NULL;
    fputs(plain ? "" : "'", out);
    for (; *word != '\0'; word++) {
        if (*word == '\'')
            fputs("'\\'", out);
        fputc(*word, out);
    }
    fputs(plain ? "" : "'", out);
}

void text_print_for_markup(FILE *out, const char *text)
{
    for (; text != NULL && *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL)
            fprintf(out, "&#%d;", *text);
        else
            fputc(iscntrl((unsigned char)*text) && *text != '\n' ? ' ' : *text, out);
    }
}

uint64_t text_hash(const char *text, uint64_t seed)
{
    for (; *text != '\0'; text++)
        seed = random_next(&(uint64_t){seed + (unsigned char)*text});
    return seed;
}

bool text_split_like_shell(struct arena *arena, const char *text, struct texts *words,
                           struct error *error)
{
    char *const word = allocate((int64_t)strlen(text) + 1, 1);
    char quote = '\0';
    for (const char *next = text; *next != '\0';) {
        if (isspace((unsigned char)*next)) {
            next++;
            continue;
        }
        size_t length = 0;
        for (; *next != '\0' && (quote != '\0' || !isspace((unsigned char)*next)); next++) {
            if (quote == '\0' && (*next == '\'' || *next == '"'))
                quote = *next;
            else if (*next == quote)
                quote = '\0';
            else
                word[length++] = *next;
        }
        texts_add(arena, words, "%.*s", (int)length, word);
    }
    free(word);
    return quote == '\0' || FAIL(error, "a quote is not closed in: %s", text);
}

void text_print_markdown_cell(FILE *out, const char *text)
{
    fputs("| ", out);
    for (; *text != '\0'; text++) {
        if (strchr("\\`*_[]<>|&~$@#!", *text) != NULL)
            fputc('\\', out);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
    }
    fputc(' ', out);
}
