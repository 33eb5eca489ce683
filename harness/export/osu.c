/* The two columns of the OSU micro-benchmarks, a block for each curve over message sizes. The
 * heading names headroom, so that nobody takes these for OSU's own figures. */
#include "harness/export/export.h"

#include "harness/figures/curves.h"

static void print_block(const char *name, const char *title, const json_t *entries, bool latency)
{
    printf("# headroom %s%s%s\n%-10s%20s\n", name, *title != '\0' ? " " : "", title, "# Size",
           latency ? "Latency (us)" : "Bandwidth (MB/s)");
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry)
        printf("%-10.0f%20.2f\n", entry_number(entry, "params.bytes"),
               latency ? 1e6 * entry_number(entry, "seconds.median")
                       : 1e-6 * entry_number(entry, "rate.value"));
    putchar('\n');
}

bool export_osu(const struct export *export, struct error *error)
{
    bool any = false;
    for (const struct benchmark *const *each = export->catalog->benchmarks; *each != NULL; each++) {
        json_t *const entries = entries_with(export->summary->cases, *each, "params.bytes", NULL);
        json_t *const curves = curves_group(&(struct plotted){*each, entries, NULL}, NULL, false);
        const char *title = NULL;
        const json_t *curve = NULL;
        json_object_foreach (curves, title, curve) {
            if ((*each)->shows_latency == NULL)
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
