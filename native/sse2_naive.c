/* The first vector Salsa20 that most people write. The four quarterrounds of a round take the
 * same step at the same time, so one instruction can do all four. But the state stays in an
 * array, and every step has to gather its operands from there and scatter its result back. */
#include "kernels.h"

#ifdef SALSALAB_X86
#include <emmintrin.h>
#define TARGET __attribute__((target("sse2")))

TARGET static inline __m128i gather(const uint32_t x[16], const int at[4]) {
    uint32_t words[4] = {x[at[0]], x[at[1]], x[at[2]], x[at[3]]};
    return _mm_loadu_si128((const __m128i *)words);
}

/* x[target] ^= (x[left] + x[right]) <<< n, for four words at once. */
TARGET static void step(uint32_t x[16], const int target[4], const int left[4],
                        const int right[4], int n) {
    __m128i sum = _mm_add_epi32(gather(x, left), gather(x, right));
    __m128i rotated = _mm_or_si128(_mm_slli_epi32(sum, n), _mm_srli_epi32(sum, 32 - n));
    uint32_t words[4];
    _mm_storeu_si128((__m128i *)words, _mm_xor_si128(gather(x, target), rotated));
    for (int i = 0; i < 4; i++)
        x[target[i]] = words[i];
}

/* Line i lists word i of each of the four quarterrounds. */
static const int COLUMNS[4][4] = {{0, 5, 10, 15}, {4, 9, 14, 3}, {8, 13, 2, 7}, {12, 1, 6, 11}};
static const int ROWS[4][4] = {{0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14}};

TARGET static void naive_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    uint32_t x[16];
    memcpy(x, input, sizeof x);
    for (unsigned i = 0; i < rounds; i++) {
        const int(*y)[4] = i % 2 ? ROWS : COLUMNS;
        step(x, y[1], y[0], y[3], 7);
        step(x, y[2], y[1], y[0], 9);
        step(x, y[3], y[2], y[1], 13);
        step(x, y[0], y[3], y[2], 18);
    }
    for (int i = 0; i < 16; i++)
        output[i] = x[i] + input[i];
}

void salsalab_salsa_sse2_naive(const uint8_t block[64], unsigned rounds, size_t length,
                               const uint8_t *in, uint8_t *out) {
    xor_block_by_block(naive_core, SALSA_COUNTER, block, rounds, length, in, out);
}
#endif
