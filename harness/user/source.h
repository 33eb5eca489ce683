/* A source describes a benchmark that is not built in: a user's kernel or program, or imported
 * results. It travels with each case, so that workers, and later readers of the run, can rebuild
 * the benchmark without the user's files. */
#ifndef HARNESS_USER_SOURCE_H
#define HARNESS_USER_SOURCE_H

#include "harness/api/params.h"
#include "harness/user/program_metrics.h"

#define MAX_NAME_BYTES 60
#define SINGLE_PRECISION 4
#define DOUBLE_PRECISION 8
#define COPIES_VARIABLE "copies" /* of `printed`: how many ranks printed a time or rate */

enum source_kind { SOURCE_IMPORTED, SOURCE_KERNEL, SOURCE_PROGRAM };
enum work_field {
    WORK_AMOUNT,
    WORK_BYTES,
    WORK_BYTES_READ,
    WORK_BYTES_WRITTEN,
    WORK_BYTES_UPDATED,
    WORK_FLOPS,
    WORK_PRECISION,
    WORK_MEMORY,
    WORK_MESSAGES,
    WORK_MESSAGE_BYTES,
    WORK_UNIT,
    WORK_SCALING,
    WORK_FIELD_COUNT
};
/* In these three, zero means that the program's file does not say. */
enum match { MATCH_UNSAID, MATCH_FIRST, MATCH_LAST };
enum working_folder { FOLDER_UNSAID, FOLDER_CURRENT, FOLDER_TEMPORARY };
enum runs_for { RUNS_FOR_UNSAID, RUNS_FOR_AMOUNT, RUNS_FOR_TIME };

/* By value, as the files spell them. They end with NULL. */
extern const char *const SOURCE_KIND_NAMES[], *const WORK_FIELD_NAMES[];
extern const char *const MATCH_NAMES[], *const WORKING_FOLDER_NAMES[], *const RUNS_FOR_NAMES[];

/* An expression for each field of the declared work, and a word for its unit and its scaling; or
 * NULL. */
struct work_texts {
    const char *of[WORK_FIELD_COUNT];
};

struct executable {
    const char *name; /* a command's first word */
    struct executable_file {
        const char *path;
        const char *mpi_library; /* NULL if it is not linked with MPI */
        bool is_static;          /* it is a binary that loads no library */
    } file;
};

/* The fields of a program's file; see docs/programs.md. One that is not given is zero. In the
 * command, the input and the patterns, {key} is still to be filled in. */
struct program {
    struct texts command, input, check, fail, keep;
    struct metric_rules metrics;
    struct texts typed_fields;  /* those given before the `--` of a bare command, as NAME=VALUE */
    struct named_texts printed; /* the pattern of each variable that the output sets */
    const char *summary, *seconds, *rate, *result_file, *input_file, *standard_input;
    double seconds_scale, rate_scale;
    enum match match;
    enum runs_for runs_for;
    enum working_folder working_folder;
    const char *folder; /* what ./ stands for in the command */
    struct executables LIST(struct executable) executables;
};

struct source {
    enum source_kind kind;
    const char *name;               /* of the benchmark, which starts a case's id */
    const char *typed;              /* what starts a case's label; NULL after an anonymous export */
    const char *path;               /* the absolute path of its file; or NULL */
    const char *label_end, *id_end; /* `--` and the words of a bare command; else NULL */
    struct settings keys;           /* its own, each with its default: a whole number or a text */
    struct named_texts presets;     /* its defaults for keys that every benchmark has */
    struct work_texts work;
    /* Variables of the work that a program's output sets. Until it has run, they have defaults. */
    struct settings printed;
    double working_bytes;         /* for the probes after a program: what its run showed; else 0 */
    struct named_texts origins;   /* where each field was written, for messages */
    struct named_texts checksums; /* the SHA-256 of each file that it runs, by path */
    struct program *program;      /* NULL unless it is a program */
    struct arena *arena;          /* takes what is added to it; NULL in a stored case */
};

extern const struct codec SOURCE_CODEC, WORK_TEXTS_CODEC, MATCH_CODEC;

/* Of one operation, for all ranks together. What was not declared is 0. */
struct declared_work {
    double amount, bytes, flops, memory, messages, message_bytes;
    double bytes_read, bytes_written, bytes_updated; /* where given, they make up `bytes` */
    double precision;                                /* the bytes of one number */
    char unit[32];                                   /* of the rate, such as unknowns/s */
};

/* A name that is safe in an id and as part of a file's name. */
char *source_name_for(struct arena *arena, const char *text);
/* A source with no keys and no work, named after the last part of `typed`. The functions that add
 * to it copy their texts into the same arena. */
struct source *source_new(struct arena *arena, enum source_kind kind, const char *typed);
/* The executable of a bare command, without its folder. */
const char *source_command_name(struct arena *arena, const struct source *source);
/* Whether a key with this default takes whole numbers, such as 256 or 4M, and not texts. */
bool source_is_whole_number(const char *text);
/* Declares a key, whose name is in lower case, with its default. */
bool source_add_key(struct source *source, const char *name, const char *text, struct error *error);
/* Declares keys from a text such as "n=256 mode=fast". */
bool source_set_keys(struct source *source, const char *text, struct error *error);
/* Declares a variable of `printed`. */
bool source_add_printed(struct source *source, const char *name, const char *text,
                        struct error *error);
/* Call it after source_set_keys. `origin` is such as "stencil.program:7". */
bool source_set_work(struct source *source, enum work_field field, const char *text,
                     const char *origin, struct error *error);
/* Records the file's checksum, unless it has one already. */
bool source_add_checksum(struct source *source, const char *path, struct error *error);
/* Fails if the file no longer has its recorded checksum. */
bool source_file_is_unchanged(const struct source *source, const char *path, struct error *error);

/* The keys that an expression may use: a case's own, ranks, threads, nodes and ranks_per_node, and
 * its source's `printed`. */
struct settings source_variables(struct arena *arena, const struct params *params);
/* The same with each key's default, and 1 for the last four. */
struct settings source_defaults(const struct source *source);
/* Works out a case's declared work. Without an amount, the rate counts bytes, flops or runs. */
bool source_work(const struct params *params, struct declared_work *work, struct error *error);
/* The kind of scaling that its file declares. */
enum scaling source_scaling(const struct source *source);
/* The most data that the declared traffic can touch. */
double declared_touched_bytes(const struct declared_work *work);
/* The working set of code that declares no `memory`, and was seen to hold `used_bytes`. */
double declared_working_bytes(const struct params *params, const struct declared_work *work,
                              double used_bytes);

struct case_spec;
/* Takes the folders out of a stored case's label and keys, for an anonymous export. The case gets
 * copies of what changes. */
void source_drop_paths(struct arena *arena, struct case_spec *spec);

#endif
