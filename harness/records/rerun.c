#include "harness/records/rerun.h"

#include "common/text.h"
#include "harness/cases/keys.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

char *rerun_command(const json_t *run)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    const json_t *const words = entry_get(run, "command");
    bool is_ours = true; /* after `--` the words are the user's command */
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        is_ours &= word == NULL || strcmp(word, "--") != 0;
        if (word == NULL || (is_ours && (strcmp(word, "--resume") == 0 ||
                                         strncmp(word, "--out=", strlen("--out=")) == 0)))
            continue;
        if (is_ours && (strcmp(word, "--out") == 0 || strcmp(word, "--turn") == 0)) {
            i++;
            continue;
        }
        fputs(i > 0 ? " " : "", out);
        text_print_for_shell(out, word);
    }
    fclose(out);
    return text;
}

void rerun_print_suite(FILE *out, const struct catalog *catalog, const json_t *entries)
{
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const struct benchmark *const benchmark =
            catalog_benchmark(catalog, entry_text(entry, "benchmark"));
        const char *const id = entry_text(entry, "id");
        const size_t ending = strlen(entry_text(entry, "params.source.id_end"));
        const int length = (int)(strlen(id) > ending ? strlen(id) - ending : 0);
        fprintf(out, "%.*s", length, id);
        for (int i = 0; benchmark != NULL && benchmark_parameter(benchmark, i) != NULL; i++) {
            const struct parameter *const key = benchmark_parameter(benchmark, i);
            const json_t *const value = json_object_get(entry_get(entry, "params"), key->name);
            json_t *const usual = parameter_default(key);
            if (key->role == ROLE_CONTROL && value != NULL && !json_is_null(value) &&
                !json_equal(value, usual)) {
                char *const text = parameter_format(key, value);
                fprintf(out, " %s=", key->name);
                text_print_for_shell(out, text);
                fputs(param_unit(entry_get(entry, "params"), key->name), out);
                free(text);
            }
            json_decref(usual);
        }
        fprintf(out, "%s%s\n", ending > 0 ? " " : "", id + length);
    }
}

double rerun_seconds(const json_t *run)
{
    struct tm times[2] = {0};
    const json_t *const resumed = entry_get(run, "resumed");
    if (json_array_size(resumed) > 0 ||
        !strptime(entry_text(run, "started"), "%FT%TZ", &times[0]) ||
        !strptime(entry_text(run, "finished"), "%FT%TZ", &times[1]))
        return 0;
    return difftime(timegm(&times[1]), timegm(&times[0])) + 1;
}
