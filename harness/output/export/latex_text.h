/* Prints text to standard output so that LaTeX sets it as it is. */
#ifndef HARNESS_OUTPUT_EXPORT_LATEX_TEXT_H
#define HARNESS_OUTPUT_EXPORT_LATEX_TEXT_H

void latex_print(const char *text);
/* Prints `markup` unchanged, and then the text. */
void latex_print_after(const char *markup, const char *text);

#endif
