/* One block in four registers, from the first round to the last. Register a holds the first
 * word of each of the four quarterrounds, b the second, and so on. Between rounds, turning the
 * lanes of three registers lines up the next four quarterrounds. */
#include "kernels.h"

#ifdef SALSALAB_X86
#include <emmintrin.h>
#define TARGET __attribute__((target("sse2")))

#define ADD _mm_add_epi32
#define XOR _mm_xor_si128
#define ROTL(v, n) _mm_or_si128(_mm_slli_epi32(v, n), _mm_srli_epi32(v, 32 - (n)))

/* Lane i takes the word from lane i + n. */
#define TURN(v, n) _mm_shuffle_epi32(v, _MM_SHUFFLE((n + 3) % 4, (n + 2) % 4, (n + 1) % 4, n))

#define WORDS(i, j, k, l) _mm_setr_epi32((int)input[i], (int)input[j], (int)input[k], (int)input[l])

/* Lane 0 of p, lane 1 of q, lane 2 of r and lane 3 of s. */
#define LANE(v, i) _mm_and_si128(v, _mm_setr_epi32(-(i == 0), -(i == 1), -(i == 2), -(i == 3)))
#define PICK(p, q, r, s) XOR(XOR(LANE(p, 0), LANE(q, 1)), XOR(LANE(r, 2), LANE(s, 3)))

TARGET static void salsa_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    /* Salsa20's quarterrounds start on the diagonal, so its registers hold diagonals. */
    __m128i a = WORDS(0, 5, 10, 15), b = WORDS(4, 9, 14, 3);
    __m128i c = WORDS(8, 13, 2, 7), d = WORDS(12, 1, 6, 11);
    for (unsigned i = 0; i < rounds; i++) {
        b = XOR(b, ROTL(ADD(a, d), 7));
        c = XOR(c, ROTL(ADD(b, a), 9));
        d = XOR(d, ROTL(ADD(c, b), 13));
        a = XOR(a, ROTL(ADD(d, c), 18));
        __m128i old_b = b; /* these three shuffles are the whole transposition */
        b = TURN(d, 1), c = TURN(c, 2), d = TURN(old_b, 3);
    }
    /* Back to rows. Every word is in its own column's lane already. */
    __m128i rows[4] = {PICK(a, d, c, b), PICK(b, a, d, c), PICK(c, b, a, d), PICK(d, c, b, a)};
    for (int i = 0; i < 4; i++)
        rows[i] = ADD(rows[i], _mm_loadu_si128((const __m128i *)input + i));
    memcpy(output, rows, sizeof rows);
}

#define CHACHA_ROUND()                                                                         \
    a = ADD(a, b), d = ROTL(XOR(d, a), 16);                                                    \
    c = ADD(c, d), b = ROTL(XOR(b, c), 12);                                                    \
    a = ADD(a, b), d = ROTL(XOR(d, a), 8);                                                     \
    c = ADD(c, d), b = ROTL(XOR(b, c), 7)

TARGET static void chacha_core(uint32_t output[16], const uint32_t input[16], unsigned rounds) {
    /* ChaCha's quarterrounds start in the top row, so its registers hold plain rows. */
    __m128i rows[4];
    memcpy(rows, input, sizeof rows);
    __m128i a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    for (unsigned i = 0; i < rounds; i += 2) {
        /* b is the last to be ready, so it stays put and the other three turn round it. */
        CHACHA_ROUND();
        a = TURN(a, 3), c = TURN(c, 1), d = TURN(d, 2);
        CHACHA_ROUND();
        a = TURN(a, 1), c = TURN(c, 3), d = TURN(d, 2);
    }
    __m128i sums[4] = {ADD(a, rows[0]), ADD(b, rows[1]), ADD(c, rows[2]), ADD(d, rows[3])};
    memcpy(output, sums, sizeof sums);
}

void salsalab_salsa_sse2_rows(const uint8_t block[64], unsigned rounds, size_t length,
                              const uint8_t *in, uint8_t *out) {
    xor_block_by_block(salsa_core, SALSA_COUNTER, block, rounds, length, in, out);
}

void salsalab_chacha_sse2_rows(const uint8_t block[64], unsigned rounds, size_t length,
                               const uint8_t *in, uint8_t *out) {
    xor_block_by_block(chacha_core, CHACHA_COUNTER, block, rounds, length, in, out);
}
#endif
