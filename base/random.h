/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele, Lea and Flood). */
#ifndef CS_BASE_RANDOM_H
#define CS_BASE_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} cs_random;

static inline uint64_t cs_random_bits(cs_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Different streams of one seed are independent. */
static inline cs_random cs_random_stream(uint64_t seed, uint64_t stream) {
    cs_random random = {seed};
    random.state = cs_random_bits(&random) ^ stream;
    random.state = cs_random_bits(&random);
    return random;
}

/* In [0, 1). */
static inline double cs_random_uniform(cs_random *random) {
    return (double)(cs_random_bits(random) >> 11) * 0x1p-53;
}

/* Two independent standard normal numbers, by Marsaglia's polar method. */
static inline void cs_random_normals(cs_random *random, double pair[2]) {
    double square = 0;
    do {
        pair[0] = 2 * cs_random_uniform(random) - 1;
        pair[1] = 2 * cs_random_uniform(random) - 1;
        square = pair[0] * pair[0] + pair[1] * pair[1];
    } while (square >= 1 || square == 0);
    const double scale = sqrt(-2 * log(square) / square);
    pair[0] *= scale;
    pair[1] *= scale;
}

#endif
