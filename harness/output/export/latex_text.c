/* Escapes texts for LaTeX. */
#include "harness/output/export/export.h"

#include <string.h>

#define LAST_OF_LATIN_1 0xff
#define SMALL_ALPHA 0x3b1
#define SMALL_OMEGA 0x3c9

/* The command expands fully, since a list of tables is read before it is defined. */
void latex_print_definitions(void)
{
    puts("% \\headroomletter{LETTER}{STAND-IN} sets the letter if the document has its script.\n"
         "\\providecommand{\\headroomletter}[2]{%\n"
         "\\ifdefined\\Umathchar\\iffontchar\\font`#1 #1\\else#2\\fi\\else\n"
         "\\ifcsname u8:\\detokenize{#1}\\endcsname#1\\else#2\\fi\\fi}");
}

/* Returns the bytes of the letter at the text's start, or 0 if that is not UTF-8. */
static int decode(const unsigned char *text, unsigned *code)
{
    static const unsigned SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const int bytes = *text >= 0xf8   ? 0
                      : *text >= 0xf0 ? 4
                      : *text >= 0xe0 ? 3
                      : *text >= 0xc0 ? 2
                                      : 0;
    *code = *text & (0x7fU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= SMALLEST[bytes] && *code <= 0x10ffff && !is_surrogate ? bytes : 0;
}

/* pdflatex stops at a letter that no package has set up. Returns the bytes that it took. */
static int print_beyond_ascii(const char *text)
{
    static const char *const GREEK[] = {"\\alpha",   "\\beta", "\\gamma",    "\\delta", "\\epsilon",
                                        "\\zeta",    "\\eta",  "\\theta",    "\\iota",  "\\kappa",
                                        "\\lambda",  "\\mu",   "\\nu",       "\\xi",    "o",
                                        "\\pi",      "\\rho",  "\\varsigma", "\\sigma", "\\tau",
                                        "\\upsilon", "\\phi",  "\\chi",      "\\psi",   "\\omega"};
    unsigned code = 0;
    const int bytes = decode((const unsigned char *)text, &code);
    if (bytes == 0 || code < 0xa0)
        putchar('?');
    else if (code <= LAST_OF_LATIN_1)
        printf("%.*s", bytes, text);
    else if (code >= SMALL_ALPHA && code <= SMALL_OMEGA)
        printf("\\headroomletter{%.*s}{\\ensuremath{%s}}", bytes, text, GREEK[code - SMALL_ALPHA]);
    else
        printf("\\headroomletter{%.*s}{{[}U+%04X{]}\\allowbreak}", bytes, text, code);
    return bytes > 0 ? bytes : 1;
}

void latex_print(const char *markup, const char *text)
{
    static const char SPECIAL[] = "\\~^<>|\"`";
    static const char *const NAMES[] = {"textbackslash", "textasciitilde", "textasciicircum",
                                        "textless",      "textgreater",    "textbar",
                                        "textquotedbl",  "textasciigrave"};
    fputs(markup, stdout);
    for (; text != NULL && *text != '\0'; text++) {
        const char *const special = strchr(SPECIAL, *text);
        if ((unsigned char)*text >= 0x80)
            text += print_beyond_ascii(text) - 1;
        else if (special != NULL)
            printf("\\%s{}", NAMES[special - SPECIAL]);
        else if (strchr("#$%&_{}", *text) != NULL)
            printf("\\%c", *text);
        else if (*text == '[' || *text == ']') /* after a command, it would start an argument */
            printf("{%c}", *text);
        else if ((*text != ' ' || text[1] != ' ') && (*text != '\n' || text[1] != '\0'))
            putchar(*text < ' ' || *text == 0x7f ? ' ' : *text);
    }
}
