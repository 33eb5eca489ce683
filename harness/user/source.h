/* A source describes a benchmark that is not built in: a user's kernel or program, or imported
 * results. It is a JSON object that travels with each case as the key `source`, so that workers,
 * and later readers of the run, can rebuild the benchmark without the user's files.
 *
 *   kind       kernel, program or imported
 *   name       the benchmark's name, which starts a case's id
 *   typed      what starts a case's label: the file's path as the user wrote it
 *   path       the same file's absolute path
 *   keys       each of its own keys, with its default: a whole number or a text
 *   presets    its defaults for keys that every benchmark has
 *   work       `unit`, and an expression for each other member of struct declared_work
 *   origins    where each expression or pattern was written, for messages
 *   checksums  the SHA-256 of each file that it runs, by path
 *
 * program_file.h has the further members of a program. */
#ifndef HARNESS_USER_SOURCE_H
#define HARNESS_USER_SOURCE_H

#include "harness/api/benchmark.h"

/* Of one operation, for all ranks together. What was not declared is 0. */
struct declared_work {
    double amount;
    struct short_unit {
        char text[32];
    } unit; /* of the rate, such as unknowns/s */
    double bytes, flops, memory, messages, message_bytes;
};

/* The names that source_set_work takes. The list ends with NULL. */
extern const char *const WORK_FIELDS[];

/* A source with no keys and no work, named after the last part of `typed`. */
json_t *source_new(const char *kind, const char *typed);
/* Whether a key with this default takes whole numbers, such as 256 or 4M, and not texts. */
bool source_is_whole_number(const char *text);
/* Declares a key, whose name is in lower case, with its default. */
bool source_add_key(json_t *source, const char *name, const char *text, struct error *error);
/* Declares keys from a text such as "n=256 mode=fast". */
bool source_set_keys(json_t *source, const char *text, struct error *error);
/* Call it after source_set_keys. `origin` is such as "stencil.program:7". */
bool source_set_work(json_t *source, const char *field, const char *text, const char *origin,
                     struct error *error);
/* Each key's default, and 1 for ranks, threads, nodes and ranks_per_node. */
json_t *source_defaults(const json_t *source);
/* Records the file's checksum, unless it has one already. */
bool source_add_checksum(json_t *source, const char *path, struct error *error);
/* Fails if the file no longer has its recorded checksum. */
bool source_file_is_unchanged(const json_t *source, const char *path, struct error *error);

/* Takes the folders out of a stored case's label and source, for an anonymous export. */
void source_drop_paths(json_t *item);

/* Works out a case's declared work. Without an amount, the rate counts bytes, flops or runs. */
bool source_work(const json_t *params, struct declared_work *work, struct error *error);

/* In a text, {{ and }} stand for braces. In a pattern, only a { before a letter starts a key, and a
 * key's value matches itself alone. */
enum fill_mode { FILL_TEXT, FILL_PATTERN };

/* Replaces each {key} or {expression}. The caller frees the result, which is NULL on failure. */
char *source_fill_in(const char *text, const json_t *params, enum fill_mode mode,
                     struct error *error);

#endif
