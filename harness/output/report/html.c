#include "harness/output/report/html.h"

#include "common/text.h"
#include "harness/output/entries.h"
#include "harness/records/stability.h"

#include <stdlib.h>

void html_print_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_print_for_markup(out, text);
    fprintf(out, "</%s>", tag);
}

void html_print_fact(FILE *out, const char *name, char *text)
{
    if (*text != '\0') {
        fputs("<tr>", out);
        html_print_element(out, "th", name);
        html_print_element(out, "td", text);
        fputs("</tr>\n", out);
    }
    free(text);
}

void html_print_case(FILE *out, const json_t *entry)
{
    char *const title = entry_title(entry);
    html_print_element(out, "code", title);
    fputs(entry_is_unstable(entry) ? " (unstable)" : "", out);
    free(title);
}

void html_print_sort_heading(FILE *out, const char *text)
{
    fputs("<th>", out);
    html_print_element(out, "button", text);
}
