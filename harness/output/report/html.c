#include "harness/output/report/html.h"

#include "common/text.h"

void html_print_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_print_for_markup(out, text);
    fprintf(out, "</%s>", tag);
}
