/* What the sections of the report share. */
#ifndef HARNESS_OUTPUT_REPORT_HTML_H
#define HARNESS_OUTPUT_REPORT_HTML_H

#include <jansson.h>
#include <stdio.h>

/* Prints <tag>text</tag>, with the text escaped. */
void html_print_element(FILE *out, const char *tag, const char *text);
/* A row of a table of facts, unless the text is empty. Frees the text. */
void html_print_fact(FILE *out, const char *name, char *text);
/* An entry's name within a sentence. */
void html_print_case(FILE *out, const json_t *entry);
/* The heading of a column of a sortable table. */
void html_print_sort_heading(FILE *out, const char *text);

#endif
