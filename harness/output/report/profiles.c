/* The MPI profiles of users' programs and kernels. */
#include "harness/output/report/report.h"

#include "common/numbers.h"
#include "harness/output/profile_text.h"

enum { MAX_CASES = 1000, MAX_IN_FULL = 32, MAX_REASONS = 10 };

static void print_in_full(struct html html, const struct entry *entry)
{
    fputs("<h3>", html.out);
    html_print_case(html, entry);
    fputs("</h3>\n<ul>\n", html.out);
    const struct texts sentences = profile_sentences(html.arena, entry);
    FOR_EACH_POINTER (const char, sentence, sentences)
        html_print_element(html, "li", sentence);
    fputs("</ul>\n", html.out);
    html_print_table(html, profile_table_of_calls(html.arena, entry));
}

void report_print_profiles(struct html html, struct entries entries)
{
    const struct entries profiled = entries_where(html.arena, entries, entry_has_profile);
    const struct entry_groups reasons = profile_reasons(html.arena, entries);
    if (profiled.count + reasons.count == 0)
        return;
    fputs("<h2 id=\"profile\">Profile</h2>\n", html.out);
    if (profiled.count > 0) {
        const struct entries first = {.items = profiled.items,
                                      .count = smaller(profiled.count, MAX_CASES)};
        html_print_table(html, profile_table_of_cases(html.arena, first));
        html_print_element(
            html, "p",
            arena_format(html.arena, "%s %s %s", profile_parts_legend(html.arena, profiled),
                         profile_efficiency_legend(html.arena, profiled), PROFILE_CALLS_LEGEND));
    }
    for (int64_t i = 0; i < smaller(profiled.count, MAX_IN_FULL); i++)
        print_in_full(html, profiled.items[i]);
    if (profiled.count > MAX_IN_FULL)
        fprintf(html.out, "<p><code>headroom explain</code> shows all %lld profiles.</p>\n",
                (long long)profiled.count);
    html_print_groups(html, "Cases without a profile", reasons, MAX_REASONS);
}
