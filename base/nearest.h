/* Finds the known name that a mistyped one most likely meant. */
#ifndef CS_BASE_NEAREST_H
#define CS_BASE_NEAREST_H

/* Starts as {.typed = name}. */
typedef struct {
    const char *typed, *best;
    int distance;
} cs_nearest_word;

/* A NULL candidate is ignored. */
void cs_nearest_offer(cs_nearest_word *nearest, const char *candidate);

#endif
