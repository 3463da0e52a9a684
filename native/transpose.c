/* Salsa20 with one kind of round: work on the columns, then transpose the matrix. */
#include "kernels.h"

#define QUARTERROUND(a, b, c, d)                                                               \
    x[b] ^= ROTL32(x[a] + x[d], 7);                                                            \
    x[c] ^= ROTL32(x[b] + x[a], 9);                                                            \
    x[d] ^= ROTL32(x[c] + x[b], 13);                                                           \
    x[a] ^= ROTL32(x[d] + x[c], 18)

#define SWAP(a, b) (held = x[a], x[a] = x[b], x[b] = held)

static void transposing_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    uint32_t x[16], held;
    memcpy(x, input, sizeof x);
    for (unsigned i = 0; i < rounds; i++) {
        QUARTERROUND(0, 4, 8, 12);
        QUARTERROUND(5, 9, 13, 1);
        QUARTERROUND(10, 14, 2, 6);
        QUARTERROUND(15, 3, 7, 11);
        SWAP(1, 4), SWAP(2, 8), SWAP(3, 12), SWAP(6, 9), SWAP(7, 13), SWAP(11, 14);
    }
    for (int i = 0; i < 16; i++)
        output[i] = x[i] + input[i];
}

void salsalab_salsa_transpose(const uint8_t block[64], unsigned rounds, size_t length,
                              const uint8_t *in, uint8_t *out) {
    xor_block_by_block(transposing_core, SALSA_COUNTER, block, rounds, length, in, out);
}
