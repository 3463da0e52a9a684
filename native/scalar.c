/* Both ciphers as they are usually written: one block at a time, in double rounds. */
#include "kernels.h"

#define SALSA_QUARTERROUND(a, b, c, d)                                                         \
    x[b] ^= ROTL32(x[a] + x[d], 7);                                                            \
    x[c] ^= ROTL32(x[b] + x[a], 9);                                                            \
    x[d] ^= ROTL32(x[c] + x[b], 13);                                                           \
    x[a] ^= ROTL32(x[d] + x[c], 18)

static void salsa_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    uint32_t x[16];
    memcpy(x, input, sizeof x);
    for (unsigned i = 0; i < rounds; i += 2) {
        SALSA_QUARTERROUND(0, 4, 8, 12); /* columns, each starting on the diagonal */
        SALSA_QUARTERROUND(5, 9, 13, 1);
        SALSA_QUARTERROUND(10, 14, 2, 6);
        SALSA_QUARTERROUND(15, 3, 7, 11);
        SALSA_QUARTERROUND(0, 1, 2, 3); /* rows, likewise */
        SALSA_QUARTERROUND(5, 6, 7, 4);
        SALSA_QUARTERROUND(10, 11, 8, 9);
        SALSA_QUARTERROUND(15, 12, 13, 14);
    }
    for (int i = 0; i < 16; i++)
        output[i] = x[i] + input[i];
}

#define CHACHA_QUARTERROUND(a, b, c, d)                                                        \
    x[a] += x[b], x[d] = ROTL32(x[d] ^ x[a], 16);                                              \
    x[c] += x[d], x[b] = ROTL32(x[b] ^ x[c], 12);                                              \
    x[a] += x[b], x[d] = ROTL32(x[d] ^ x[a], 8);                                               \
    x[c] += x[d], x[b] = ROTL32(x[b] ^ x[c], 7)

static void chacha_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    uint32_t x[16];
    memcpy(x, input, sizeof x);
    for (unsigned i = 0; i < rounds; i += 2) {
        CHACHA_QUARTERROUND(0, 4, 8, 12); /* columns */
        CHACHA_QUARTERROUND(1, 5, 9, 13);
        CHACHA_QUARTERROUND(2, 6, 10, 14);
        CHACHA_QUARTERROUND(3, 7, 11, 15);
        CHACHA_QUARTERROUND(0, 5, 10, 15); /* diagonals */
        CHACHA_QUARTERROUND(1, 6, 11, 12);
        CHACHA_QUARTERROUND(2, 7, 8, 13);
        CHACHA_QUARTERROUND(3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++)
        output[i] = x[i] + input[i];
}

void salsa20_core(uint32_t output[16], const uint32_t input[16]) {
    salsa_core(output, input, 20);
}

void salsalab_salsa_scalar(const uint8_t block[64], unsigned rounds, size_t length,
                           const uint8_t *in, uint8_t *out) {
    xor_block_by_block(salsa_core, SALSA_COUNTER, block, rounds, length, in, out);
}

void salsalab_chacha_scalar(const uint8_t block[64], unsigned rounds, size_t length,
                            const uint8_t *in, uint8_t *out) {
    xor_block_by_block(chacha_core, CHACHA_COUNTER, block, rounds, length, in, out);
}
