/* Two ChaCha blocks in four 256-bit registers: register i holds row i of one block in its low
 * half and row i of the next in its high half. AVX2 shuffles each half on its own, so the rounds
 * are those of sse2_rows.c, and the second block comes free. */
#include "kernels.h"

#ifdef SALSALAB_X86
#include <immintrin.h>

#define ADD _mm256_add_epi32
#define XOR _mm256_xor_si256
#define ROTL(v, n) _mm256_or_si256(_mm256_slli_epi32(v, n), _mm256_srli_epi32(v, 32 - (n)))
#define TURN(v, n) _mm256_shuffle_epi32(v, _MM_SHUFFLE((n + 3) % 4, (n + 2) % 4, (n + 1) % 4, n))

#define TWICE _mm256_broadcastsi128_si256
#define LOW_HALVES(u, v) _mm256_permute2x128_si256(u, v, 0x20)
#define HIGH_HALVES(u, v) _mm256_permute2x128_si256(u, v, 0x31)

/* Rotating by 16 or by 8 moves whole bytes: one shuffle instead of two shifts and an or. */
#define ROUND()                                                                                \
    a = ADD(a, b), d = _mm256_shuffle_epi8(XOR(d, a), by16);                                   \
    c = ADD(c, d), b = ROTL(XOR(b, c), 12);                                                    \
    a = ADD(a, b), d = _mm256_shuffle_epi8(XOR(d, a), by8);                                    \
    c = ADD(c, d), b = ROTL(XOR(b, c), 7)

__attribute__((target("avx2"))) void salsalab_chacha_avx2_rows(const uint8_t block[64],
                                                               unsigned rounds, size_t length,
                                                               const uint8_t *in, uint8_t *out) {
    const __m256i by16 = TWICE(_mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
    const __m256i by8 = TWICE(_mm_setr_epi8(3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14));
    __m256i rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = TWICE(_mm_loadu_si128((const __m128i *)(block + 16 * i)));
    rows[3] = ADD(rows[3], _mm256_setr_epi32(0, 0, 0, 0, 1, 0, 0, 0));

    while (length > 0) {
        __m256i a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        for (unsigned i = 0; i < rounds; i += 2) {
            ROUND();
            a = TURN(a, 3), c = TURN(c, 1), d = TURN(d, 2);
            ROUND();
            a = TURN(a, 1), c = TURN(c, 3), d = TURN(d, 2);
        }
        a = ADD(a, rows[0]), b = ADD(b, rows[1]), c = ADD(c, rows[2]), d = ADD(d, rows[3]);
        __m256i stream[4] = {LOW_HALVES(a, b), LOW_HALVES(c, d), HIGH_HALVES(a, b),
                             HIGH_HALVES(c, d)};
        size_t n = length < 128 ? length : 128;
        xor_bytes(n, in, (const uint8_t *)stream, out);
        rows[3] = ADD(rows[3], _mm256_setr_epi32(2, 0, 0, 0, 2, 0, 0, 0));
        length -= n, in += n, out += n;
    }
}
#endif
