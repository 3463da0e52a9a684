/* What every kernel promises, and the parts that they share. */
#ifndef SALSALAB_KERNELS_H
#define SALSALAB_KERNELS_H

#include "cpu.h"
#include "salsalab.h"
#include "words.h"

/* Where each cipher keeps its inputs. The counter's high word follows its low word. */
enum { SALSA_COUNTER = 8, CHACHA_COUNTER = 12 };

static inline int counter_word(salsalab_family family) {
    return family == SALSALAB_SALSA ? SALSA_COUNTER : CHACHA_COUNTER;
}

static inline int key_word(salsalab_family family, int i) {
    return family == SALSALAB_SALSA ? (i < 4 ? 1 + i : 7 + i) : 4 + i;
}

static inline int nonce_word(salsalab_family family, size_t nonce_size) {
    return family == SALSALAB_SALSA ? 6 : 16 - (int)(nonce_size / 4);
}

/* A kernel xors length bytes with the keystream that starts at this input block. It counts in the
 * low counter word alone: salsalab_xor cuts a message in two where that word wraps, so no kernel
 * can lose the carry. */
typedef void xor_kernel(const uint8_t block[64], unsigned rounds, size_t length,
                        const uint8_t *in, uint8_t *out);

xor_kernel salsalab_salsa_scalar, salsalab_salsa_transpose, salsalab_salsa_sse2_naive,
    salsalab_salsa_sse2_rows, salsalab_salsa_sse2, salsalab_salsa_avx2, salsalab_salsa_avx512,
    salsalab_salsa_neon;
xor_kernel salsalab_chacha_scalar, salsalab_chacha_sse2_rows, salsalab_chacha_avx2_rows,
    salsalab_chacha_sse2, salsalab_chacha_avx2, salsalab_chacha_avx512, salsalab_chacha_neon;

/* The arguments of salsalab_xor_packets. */
typedef struct {
    unsigned rounds;
    size_t count, nonce_size, length;
    const uint8_t *keys, *nonces, *in;
    uint8_t *out;
} packet_batch;

/* Gives each lane a packet. Returns how many packets it did: it leaves the last few, or all of
 * them if they are long enough to fill the lanes one at a time. */
typedef size_t packet_kernel(salsalab_family family, const packet_batch *packets);

packet_kernel salsalab_packets_sse2, salsalab_packets_avx2, salsalab_packets_avx512,
    salsalab_packets_neon;

typedef void core_function(uint32_t output[16], const uint32_t input[16], unsigned rounds);

/* Makes a kernel out of a core that computes one block. */
static inline void xor_block_by_block(core_function *core, int counter, const uint8_t block[64],
                                      unsigned rounds, size_t length, const uint8_t *in,
                                      uint8_t *out) {
    uint32_t input[16], stream[16];
    for (int i = 0; i < 16; i++)
        input[i] = load32(block + 4 * i);
    while (length > 0) {
        size_t n = length < 64 ? length : 64;
        core(stream, input, rounds);
        for (int i = 0; i < 16; i++)
            stream[i] = LITTLE_ENDIAN32(stream[i]);
        xor_bytes(n, in, (const uint8_t *)stream, out);
        input[counter]++;
        length -= n, in += n, out += n;
    }
}

#endif
