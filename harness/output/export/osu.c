/* The columns of the OSU micro-benchmarks, a block for each curve over message sizes. The
 * heading names headroom, so that nobody takes these for OSU's own figures. */
#include "harness/output/export/export.h"

#include "harness/output/figures/curves.h"

/* A benchmark that follows one of OSU's gives that one's columns itself. */
static json_t *columns_of(const json_t *entry, bool latency)
{
    if (json_is_object(entry_get(entry, "details.osu")))
        return json_incref(entry_get(entry, "details.osu"));
    return latency
               ? json_pack("{s:f}", "Latency (us)", 1e6 * entry_number(entry, "seconds.median"))
               : json_pack("{s:f}", "Bandwidth (MB/s)", 1e-6 * entry_number(entry, "rate.value"));
}

static void print_line(const json_t *entry, bool latency, bool is_heading)
{
    json_t *const columns = columns_of(entry, latency);
    const bool has_size = entry_is_set(entry_get(entry, "params"), "bytes");
    if (is_heading)
        printf("%-*s", has_size ? 10 : 1, has_size ? "# Size" : "#");
    else if (has_size)
        printf("%-10.0f", entry_number(entry, "params.bytes"));
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (columns, name, value) {
        if (is_heading)
            printf("%20s", name);
        else
            printf("%20.2f", json_number_value(value));
    }
    putchar('\n');
    json_decref(columns);
}

static void print_block(const char *name, const char *title, const json_t *entries, bool latency)
{
    const json_t *const first = json_array_get(entries, 0);
    const char *const op = *title == '\0' ? entry_text(first, "params.op") : title;
    printf("# headroom %s%s%s\n", name, *op != '\0' ? " " : "", op);
    print_line(first, latency, true);
    for (size_t i = 0; i < json_array_size(entries); i++)
        print_line(json_array_get(entries, i), latency, false);
    putchar('\n');
}

bool export_osu(const struct export *export, struct error *error)
{
    bool any = false;
    for (const struct benchmark *const *each = export->catalog->benchmarks; *each != NULL; each++) {
        json_t *const entries = entries_with(export->summary->cases, *each, "rate", NULL);
        json_t *const curves = curves_group(&(struct plotted){*each, entries, NULL}, NULL, false);
        const char *title = NULL;
        const json_t *curve = NULL;
        json_object_foreach (curves, title, curve) {
            if ((*each)->shows_latency == NULL || !(*each)->size_in_bytes)
                break;
            print_block((*each)->name, title, curve,
                        (*each)->shows_latency(entry_get(json_array_get(curve, 0), "params")));
            any = true;
        }
        json_decref(curves);
        json_decref(entries);
    }
    return any || FAIL(error, "the run has no measured case with a message size");
}
