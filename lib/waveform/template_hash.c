/* BLAKE2b (RFC 7693) of a single block, on a little-endian machine. */
#include "lib/waveform/template_hash.h"

#include <string.h>

enum { ROUNDS = 12, DIGEST_BYTES = 8 };

static const uint64_t INITIAL[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                    0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                    0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/* The order in which each round takes the block's words: a digit a word, from the left. */
static const uint64_t SCHEDULE[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                      0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                      0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                      0xa2847615fb9e3cd0};

static void stir(uint64_t *sum, uint64_t addend, uint64_t *rotated, int bits) {
    *sum += addend;
    const uint64_t mixed = *rotated ^ *sum;
    *rotated = mixed >> bits | mixed << (64 - bits);
}

static void run_round(uint64_t state[4][4], const uint64_t block[16], uint64_t order) {
#pragma GCC unroll 8
    for (int step = 0; step < 8; step++) {
        const int slant = step / 4; /* columns first, then diagonals */
        uint64_t *a = &state[0][step % 4], *b = &state[1][(step + slant) % 4];
        uint64_t *c = &state[2][(step + 2 * slant) % 4], *d = &state[3][(step + 3 * slant) % 4];
        stir(a, *b + block[order >> 60], d, 32);
        stir(c, *d, b, 24);
        stir(a, *b + block[order >> 56 & 15], d, 16);
        stir(c, *d, b, 63);
        order <<= 8;
    }
}

int64_t cs_template_hash(const double *values, int count, bool as_floats) {
    union {
        uint64_t words[16];
        double doubles[CS_MAX_HASHED_VALUES];
        float floats[CS_MAX_HASHED_VALUES];
    } block = {{0}};
    for (int i = 0; i < count; i++) {
        if (as_floats)
            block.floats[i] = (float)values[i];
        else
            block.doubles[i] = values[i];
    }
    const uint64_t first = INITIAL[0] ^ 0x01010000 ^ DIGEST_BYTES;
    uint64_t state[4][4];
    memcpy(&state[0], INITIAL, sizeof INITIAL);
    memcpy(&state[2], INITIAL, sizeof INITIAL);
    state[0][0] = first;
    state[3][0] ^= count * (as_floats ? sizeof(float) : sizeof(double));
    state[3][2] = ~state[3][2]; /* the last block */
    for (int round = 0; round < ROUNDS; round++)
        run_round(state, block.words, SCHEDULE[round % 10]);
    return (int64_t)(first ^ state[0][0] ^ state[2][0]);
}
