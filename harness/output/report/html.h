/* What the sections of the report share. */
#ifndef HARNESS_OUTPUT_REPORT_HTML_H
#define HARNESS_OUTPUT_REPORT_HTML_H

#include <stdio.h>

/* Prints <tag>text</tag>, with the text escaped. */
void html_print_element(FILE *out, const char *tag, const char *text);

#endif
