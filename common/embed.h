/* Puts a text file into the program as `const char name[]`, so that a copied executable is whole.
 * The path is from the top of the source tree, and the Makefile must list it as a prerequisite. */
#ifndef COMMON_EMBED_H
#define COMMON_EMBED_H

#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");       \
    extern __attribute__((visibility("hidden"))) const char(name)[]

#endif
