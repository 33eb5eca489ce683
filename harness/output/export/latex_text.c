#include "harness/output/export/latex_text.h"

#include <stdio.h>
#include <string.h>

void latex_print(const char *text)
{
    static const char SPECIAL[] = "\\~^<>|\"`";
    static const char *const NAMES[] = {"textbackslash", "textasciitilde", "textasciicircum",
                                        "textless",      "textgreater",    "textbar",
                                        "textquotedbl",  "textasciigrave"};
    for (; *text != '\0'; text++) {
        const char *const special = strchr(SPECIAL, *text);
        if (special != NULL)
            printf("\\%s{}", NAMES[special - SPECIAL]);
        else if (strchr("#$%&_{}", *text) != NULL)
            printf("\\%c", *text);
        else if (*text == '[' || *text == ']') /* after a command, it would start an argument */
            printf("{%c}", *text);
        else if ((*text != ' ' || text[1] != ' ') && (*text != '\n' || text[1] != '\0'))
            putchar((unsigned char)*text < ' ' ? ' ' : *text);
    }
}

void latex_print_after(const char *markup, const char *text)
{
    fputs(markup, stdout);
    latex_print(text);
}
