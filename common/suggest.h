/* The valid word nearest to a mistyped one. */
#ifndef COMMON_SUGGEST_H
#define COMMON_SUGGEST_H

/* Set `typed`, offer every valid word, then read `nearest`. */
struct suggestion {
    const char *typed;
    const char *nearest;
    int distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *word);

#endif
