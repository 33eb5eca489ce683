/* A writer's ring was last read by another core, so each store to it would first wait for that core
 * to give the line up. This asks for a line ahead of time. */
#ifndef TRANSPORTS_PREFETCH_H
#define TRANSPORTS_PREFETCH_H

/* How far ahead a ring of single lines is prefetched: past the line that its reader polls, and that
 * line's neighbours. */
#define PREFETCHED_LINES 8

/* Compilers use x86's instruction only when told of the processor, but every 64-bit one accepts it.
 */
static inline void prefetch_for_writing(const void *line)
{
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*(const char *)line));
#else
    __builtin_prefetch(line, 1);
#endif
}

#endif
