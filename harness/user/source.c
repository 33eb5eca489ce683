#include "harness/user/source.h"

#include "common/entry.h"
#include "common/expression.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "common/sha256.h"
#include "harness/cases/keys.h"
#include "harness/user/user_benchmarks.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KEYS 32
#define MAX_WORK 1e30 /* far past any machine, and safe to multiply and divide */
#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

const char *const WORK_FIELDS[] = {"amount",   "bytes",         "flops", "memory",
                                   "messages", "message_bytes", "unit",  NULL};

json_t *source_new(const char *kind, const char *typed)
{
    char *const name = source_name_for(basename(typed));
    bool is_plain = true;
    for (const char *letter = typed; *letter != '\0'; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("_-+./", *letter) != NULL;
    json_t *const source = json_pack("{s:s, s:s, s:s, s:{}, s:{}, s:{}, s:{}, s:{}}", "kind", kind,
                                     "name", name, "typed", is_plain ? typed : name, "keys",
                                     "presets", "work", "origins", "checksums");
    free(name);
    return source;
}

bool source_is_whole_number(const char *text)
{
    return (text[0] != '0' || text[1] == '\0') && strchr(text, '.') == NULL &&
           parse_size(text, &(int64_t){0}, &(struct error){0});
}

bool source_add_key(json_t *source, const char *name, const char *text, struct error *error)
{
    const struct benchmark bare = {.parameters = (const struct parameter[]){{.name = NULL}}};
    if (text == NULL || *text == '\0')
        return FAIL(error, "the key '%.40s' needs a default, as in n=256", name);
    const struct parameter *const common = benchmark_parameter_named(&bare, name);
    json_t *const keys = json_object_get(source, common != NULL ? "presets" : "keys");
    if (strspn(name, LETTERS) == 0 || name[strspn(name, LETTERS "0123456789")] != '\0' ||
        strlen(name) > MAX_NAME_BYTES)
        return FAIL(error, "'%.40s' cannot name a key: use letters, digits and _", name);
    if (strcmp(name, "source") == 0 || strcmp(name, "executable") == 0)
        return FAIL(error, "headroom uses the key '%s' itself: choose another name", name);
    if (json_object_get(keys, name) != NULL || json_object_size(keys) == MAX_KEYS)
        return FAIL(error, "the key '%s' is declared twice, or is past the limit of %d", name,
                    MAX_KEYS);
    int64_t number = 0;
    const bool is_whole = source_is_whole_number(text) && parse_size(text, &number, error);
    const struct parameter own = {name, KIND_TEXT, ROLE_WORK, .help = ""};
    json_t *const values = json_array();
    const bool good = parameter_parse(common != NULL ? common : &own, text, values, error) &&
                      (json_array_size(values) == 1 || FAIL(error, "a default is one value"));
    if (good)
        json_object_set_new(keys, name,
                            is_whole && common == NULL ? json_integer(number) : text_json(text));
    json_decref(values);
    return good || FAIL(error, "%s=%.40s: %s", name, text, error->text);
}

bool source_set_keys(json_t *source, const char *text, struct error *error)
{
    char *const line = text_format("%s", text);
    char **const words = text_words(line);
    bool good = true;
    for (char **word = words; good && *word != NULL; word++) {
        char *value = *word;
        text_lower(strsep(&value, "="));
        good = source_add_key(source, *word, value, error);
    }
    free(words);
    free(line);
    return good;
}

json_t *source_defaults(const json_t *source)
{
    json_t *const defaults = json_pack("{s:i, s:i, s:i, s:i}", "ranks", 1, "threads", 1, "nodes", 1,
                                       "ranks_per_node", 1);
    json_object_update(defaults, json_object_get(source, "keys"));
    return defaults;
}

bool source_set_work(json_t *source, const char *field, const char *text, const char *origin,
                     struct error *error)
{
    json_t *const defaults = source_defaults(source);
    const bool good = strcmp(field, "unit") != 0
                          ? expression_evaluate(text, defaults, &(double){0}, error)
                          : (strlen(text) <= 24 &&
                             text[strspn(text, LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ-/ ")] == '\0') ||
                                FAIL(error, "a unit is up to 24 letters, such as unknowns");
    json_decref(defaults);
    json_object_set_new(json_object_get(source, "work"), field, text_json(text));
    json_object_set_new(json_object_get(source, "origins"), field, text_json(origin));
    return good;
}

bool source_add_checksum(json_t *source, const char *path, struct error *error)
{
    json_t *const checksums = json_object_get(source, "checksums");
    char text[SHA256_TEXT_BYTES];
    return json_object_get(checksums, path) != NULL ||
           (sha256_of_file(path, text, error) &&
            (json_object_set_new(checksums, path, json_string(text)) == 0 ||
             FAIL(error, "the path %s is not UTF-8", path)));
}

bool source_file_is_unchanged(const json_t *source, const char *path, struct error *error)
{
    const char *const recorded =
        json_string_value(json_object_get(json_object_get(source, "checksums"), path));
    char text[SHA256_TEXT_BYTES];
    return sha256_of_file(path, text, error) &&
           ((recorded != NULL && strcmp(recorded, text) == 0) ||
            FAIL(error, "%s has changed since the run began", path));
}

void source_drop_paths(json_t *item)
{
    const json_t *const source = entry_get(item, "params.source");
    if (!json_is_object(source))
        return;
    const char *const label = entry_text(item, "label");
    const size_t length = strnlen(label, strlen(entry_text(source, "typed")));
    json_object_set_new(item, "label",
                        entry_is_set(source, "id_end")
                            ? json_string(entry_text(item, "id"))
                            : json_sprintf("%s%s", entry_text(source, "name"), label + length));
    json_t *const plain = json_pack("{s:{}}", "checksums");
    for (const char *const *name =
             (const char *const[]){"kind", "name", "keys", "work", "check", "id_end", NULL};
         *name != NULL; name++)
        json_object_set(plain, *name, json_object_get(source, *name));
    const char *path = NULL;
    json_t *checksum = NULL;
    json_object_foreach (json_object_get(source, "checksums"), path, checksum)
        json_object_set(json_object_get(plain, "checksums"), basename(path), checksum);
    json_t *const params = json_copy(entry_get(item, "params"));
    json_object_set_new(params, "source", plain);
    if (entry_is_set(params, "executable"))
        json_object_set_new(params, "executable",
                            json_string(basename(entry_text(params, "executable"))));
    json_object_set_new(item, "params", params);
}

static struct short_unit per_second(const char *unit)
{
    struct short_unit rate;
    const size_t length = strlen(unit);
    const bool is_rate = length > 2 && strcmp(unit + length - 2, "/s") == 0;
    snprintf(rate.text, sizeof rate.text, "%.*s/s", (int)(is_rate ? length - 2 : length), unit);
    if (strcasecmp(rate.text, "bytes/s") == 0 || strcasecmp(rate.text, "byte/s") == 0)
        return (struct short_unit){"B/s"};
    if (strcasecmp(rate.text, "flops/s") == 0 || strcasecmp(rate.text, "flop/s") == 0)
        return (struct short_unit){"flop/s"};
    return rate;
}

bool source_work(const json_t *params, struct declared_work *work, struct error *error)
{
    const json_t *const texts = entry_get(params, "source.work");
    *work = (struct declared_work){0};
    double *const values[] = {&work->amount, &work->bytes,    &work->flops,
                              &work->memory, &work->messages, &work->message_bytes};
    for (size_t i = 0; strcmp(WORK_FIELDS[i], "unit") != 0; i++) {
        const char *const text = entry_text(texts, WORK_FIELDS[i]);
        if (*text == '\0')
            continue;
        const double min = values[i] == &work->amount ? 1 / MAX_WORK : 0;
        if (!expression_evaluate(text, params, values[i], error) ||
            !((*values[i] >= min && *values[i] <= MAX_WORK) ||
              FAIL(error, "it comes to %g, which is no amount of work", *values[i])))
            return FAIL(error, "%s: %s = %.100s: %s",
                        entry_text(entry_get(params, "source.origins"), WORK_FIELDS[i]),
                        WORK_FIELDS[i], text, error->text);
    }
    const char *const unit = entry_text(texts, "unit");
    if (work->amount > 0) {
        work->unit = per_second(*unit != '\0' ? unit : "items");
    } else {
        work->amount = work->bytes > 0 ? work->bytes : work->flops > 0 ? work->flops : 1;
        work->unit = per_second(work->bytes > 0 ? "B" : work->flops > 0 ? "flop" : "runs");
    }
    return true;
}

static bool print_value(FILE *out, char *name, const json_t *params, enum fill_mode mode,
                        struct error *error)
{
    text_lower(name);
    const json_t *const value = json_object_get(params, name);
    double number = 0;
    for (const char *letter = json_string_value(value); letter != NULL && *letter != '\0'; letter++)
        fprintf(out, "%s%c", mode == FILL_PATTERN && strchr("\\^$.|?*+()[{", *letter) ? "\\" : "",
                *letter);
    if (json_is_string(value))
        return true;
    if (json_is_integer(value))
        return fprintf(out, "%lld", (long long)json_integer_value(value)) > 0;
    return (expression_evaluate(name, params, &number, error) &&
            (isfinite(number) || FAIL(error, "it comes to %g", number)) &&
            fprintf(out, "%.15g", number) > 0) ||
           FAIL(error, "{%.60s}: %s", name, error->text);
}

char *source_fill_in(const char *text, const json_t *params, enum fill_mode mode,
                     struct error *error)
{
    char *filled = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&filled, &bytes);
    bool good = true;
    for (; good && *text != '\0'; text++) {
        const bool is_doubled =
            mode == FILL_TEXT && (*text == '{' || *text == '}') && text[1] == *text;
        const bool is_escape = mode == FILL_PATTERN && *text == '\\' && text[1] != '\0';
        if (*text != '{' || is_doubled ||
            (mode == FILL_PATTERN && !isalpha((unsigned char)text[1]))) {
            fputc(*text, out);
            if (is_escape)
                fputc(*++text, out);
            text += is_doubled;
            continue;
        }
        const size_t length = strcspn(text, "}");
        char *const name = text_format("%.*s", (int)length - 1, text + 1);
        good = text[length] == '}' ? print_value(out, name, params, mode, error)
                                   : FAIL(error, "a { is not closed; write {{ for a brace");
        free(name);
        text += good ? length : 0;
    }
    fclose(out);
    if (good)
        return filled;
    free(filled);
    return NULL;
}
