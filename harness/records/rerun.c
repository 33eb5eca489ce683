#include "harness/records/rerun.h"

#include "harness/user/source.h"

#include <string.h>
#include <time.h>

const char *rerun_command(struct arena *arena, const struct run *run)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    bool is_ours = true; /* after `--` the words are the user's command */
    for (int64_t i = 0; i < run->command.count; i++) {
        const char *const word = run->command.items[i];
        is_ours &= strcmp(word, "--") != 0;
        if (is_ours && (strcmp(word, "--out") == 0 || strcmp(word, "--turn") == 0)) {
            i++; /* its value */
        } else if (!is_ours || (strcmp(word, "--resume") != 0 &&
                                strncmp(word, "--out=", strlen("--out=")) != 0)) {
            fputs(i > 0 ? " " : "", out);
            text_print_for_shell(out, word);
        }
    }
    fclose(out);
    return arena_adopt(arena, text);
}

/* The keys that say how a case is measured are not in its id. */
static void print_controls(FILE *out, const struct parameter *keys, const struct params *params)
{
    struct arena arena = {0};
    const struct parameter *key = NULL;
    for (int i = 0; (key = parameter_at(keys, i)) != NULL; i++) {
        if (key->role != ROLE_CONTROL || !param_exists(params, key->name))
            continue;
        const struct value value = param_value(params, key->name);
        if (value.type == VALUE_NONE || values_equal(value, parameter_default(key)))
            continue;
        fprintf(out, " %s=", key->name);
        text_print_for_shell(out, parameter_format(&arena, key, value));
        fputs(value.type == VALUE_REAL ? text_or_empty(value.text) : "", out);
    }
    arena_release(&arena);
}

void rerun_print_suite(FILE *out, const struct catalog *catalog, struct entries entries)
{
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct benchmark *const benchmark = catalog_benchmark(catalog, entry->spec.benchmark);
        const struct source *const source = entry->spec.params.source;
        const char *const id = entry->spec.id;
        const size_t ending = source != NULL ? strlen(text_or_empty(source->id_end)) : 0;
        const int length = (int)(strlen(id) > ending ? strlen(id) - ending : 0);
        fprintf(out, "%.*s", length, id);
        if (benchmark != NULL)
            print_controls(out, benchmark->keys, &entry->spec.params);
        if (source != NULL && source->program != NULL) {
            FOR_EACH_POINTER (const char, field, source->program->typed_fields) {
                fputc(' ', out);
                text_print_for_shell(out, field);
            }
        }
        fprintf(out, "%s%s\n", ending > 0 ? " " : "", id + length);
    }
}

double rerun_seconds(const struct run *run)
{
    struct tm times[2] = {0};
    if (run->resumed.count > 0 || !strptime(text_or_empty(run->started), "%FT%TZ", &times[0]) ||
        !strptime(text_or_empty(run->finished), "%FT%TZ", &times[1]))
        return 0;
    return difftime(timegm(&times[1]), timegm(&times[0])) + 1;
}
