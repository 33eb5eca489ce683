/* Every case as a bar of its share of the peak. */
#include "harness/figure.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_ON_A_PAGE = 64, ROW_PIXELS = 19, FRAME_PIXELS = 110 };

static int colour_of(const struct catalog *catalog, const json_t *entry)
{
    int index = 0;
    while (catalog->benchmarks[index] &&
           !param_is(entry, "benchmark", catalog->benchmarks[index]->name))
        index++;
    return index + 1;
}

static void write_row(FILE *out, int64_t row, int colour, const json_t *entry)
{
    const double percent = entry_number(entry, "percent_of_peak");
    const double high = entry_number(entry, "percent_spread.high");
    char *note = NULL;
    fprintf(out, "%d ", (int)row);
    figure_quote(out, entry_text(entry, "label"));
    if (entry_is_ok(entry)) {
        fprintf(out, " %.6g %.6g %.6g", percent, entry_number(entry, "percent_spread.low"), high);
        note = text_format("%.*f%% %s%s", percent<10, percent, entry_text(entry, "peak.limit"),
                                                  json_array_size(entry_get(entry, "warnings"))> 0
                                              ? " (w)"
                                              : "");
    } else {
        fputs(" NaN NaN NaN", out);
        note = text_format("%s", entry_text(entry, "status"));
    }
    fprintf(out, " %d %.6g ", colour, high);
    figure_quote(out, note);
    fputc('\n', out);
    free(note);
}

static bool draw_page(const struct gallery *gallery, const struct catalog *catalog,
                      const char *name, const json_t *entries, int64_t first, struct error *error)
{
    const int64_t rows = smaller(ROWS_ON_A_PAGE, (int64_t)json_array_size(entries) - first);
    struct figure figure;
    if (!figure_begin(&figure, gallery, name, (int)(FRAME_PIXELS + ROW_PIXELS * rows), error))
        return false;
    fputs("# row case percent low high colour note_at note\n", figure.data.out);
    double widest = 100;
    int64_t longest = 0;
    for (int64_t row = 0; row < rows; row++) {
        const json_t *const entry = json_array_get(entries, (size_t)(first + row));
        write_row(figure.data.out, row, colour_of(catalog, entry), entry);
        widest = fmax(widest, entry_number(entry, "percent_spread.high"));
        longest = larger(longest, (int64_t)strlen(entry_text(entry, "label")));
    }
    fprintf(figure.script.out, "rows = %d\nright_edge = %.6g\nlabel_pixels = %d\n", (int)rows,
            1.3 * widest, (int)(20 + 7.5 * (double)smaller(longest, 200)));
    return figure_draw(&figure, PLOT_OVERVIEW, error);
}

bool figure_overview(const struct gallery *gallery, const struct catalog *catalog,
                     const json_t *entries, struct error *error)
{
    bool good = true;
    for (int64_t first = 0; good && first < (int64_t)json_array_size(entries);
         first += ROWS_ON_A_PAGE) {
        char *const name = first == 0
                               ? text_format("overview")
                               : text_format("overview-%d", (int)(first / ROWS_ON_A_PAGE + 1));
        good = draw_page(gallery, catalog, name, entries, first, error);
        free(name);
    }
    return good;
}
