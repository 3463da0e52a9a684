/* Choosing a kernel, and carrying the counter for it. */
#include "kernels.h"

struct salsalab_kernel {
    salsalab_family family;
    const char *name;
    unsigned needs;
    xor_kernel *xor_stream;
    packet_kernel *xor_packets; /* NULL for a kernel without lanes */
};

/* The first that can run is the default. */
static const salsalab_kernel KERNELS[] = {
#ifdef SALSALAB_X86
    {SALSALAB_SALSA, "avx512", CPU_AVX512, salsalab_salsa_avx512, salsalab_packets_avx512},
    {SALSALAB_CHACHA, "avx512", CPU_AVX512, salsalab_chacha_avx512, salsalab_packets_avx512},
    {SALSALAB_SALSA, "avx2", CPU_AVX2, salsalab_salsa_avx2, salsalab_packets_avx2},
    {SALSALAB_CHACHA, "avx2", CPU_AVX2, salsalab_chacha_avx2, salsalab_packets_avx2},
    {SALSALAB_SALSA, "sse2", CPU_SSE2, salsalab_salsa_sse2, salsalab_packets_sse2},
    {SALSALAB_CHACHA, "sse2", CPU_SSE2, salsalab_chacha_sse2, salsalab_packets_sse2},
    {SALSALAB_CHACHA, "avx2-rows", CPU_AVX2, salsalab_chacha_avx2_rows, NULL},
    {SALSALAB_SALSA, "sse2-rows", CPU_SSE2, salsalab_salsa_sse2_rows, NULL},
    {SALSALAB_CHACHA, "sse2-rows", CPU_SSE2, salsalab_chacha_sse2_rows, NULL},
    {SALSALAB_SALSA, "sse2-naive", CPU_SSE2, salsalab_salsa_sse2_naive, NULL},
#endif
#ifdef SALSALAB_NEON
    {SALSALAB_SALSA, "neon", 0, salsalab_salsa_neon, salsalab_packets_neon},
    {SALSALAB_CHACHA, "neon", 0, salsalab_chacha_neon, salsalab_packets_neon},
#endif
    {SALSALAB_SALSA, "scalar", 0, salsalab_salsa_scalar, NULL},
    {SALSALAB_CHACHA, "scalar", 0, salsalab_chacha_scalar, NULL},
    {SALSALAB_SALSA, "transpose", 0, salsalab_salsa_transpose, NULL},
};

const salsalab_kernel *salsalab_find_kernel(salsalab_family family, const char *name) {
    unsigned lacking = ~salsalab_cpu_features();
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        const salsalab_kernel *kernel = &KERNELS[i];
        if (kernel->family == family && !(kernel->needs & lacking) &&
            (name == NULL || strcmp(name, kernel->name) == 0))
            return kernel;
    }
    return NULL;
}

const char *salsalab_kernel_name(const salsalab_kernel *kernel) { return kernel->name; }

void salsalab_xor(const salsalab_kernel *kernel, const uint8_t block[64], unsigned rounds,
                  size_t length, const uint8_t *in, uint8_t *out) {
    const int counter = 4 * counter_word(kernel->family);
    uint8_t carried[64];
    uint64_t until_carry;
    while (length > (until_carry = 64 * (((uint64_t)1 << 32) - load32(block + counter)))) {
        kernel->xor_stream(block, rounds, (size_t)until_carry, in, out);
        length -= until_carry, in += until_carry, out += until_carry;
        block = memmove(carried, block, 64);
        store32(carried + counter, 0);
        store32(carried + counter + 4, load32(carried + counter + 4) + 1);
    }
    kernel->xor_stream(block, rounds, length, in, out);
}

void salsalab_encrypt(const salsalab_kernel *kernel, unsigned rounds, const uint8_t *key,
                      unsigned key_size, const uint8_t *nonce, unsigned nonce_size,
                      uint64_t counter, size_t length, const uint8_t *in, uint8_t *out) {
    uint8_t block[64];
    salsalab_input_block(kernel->family, block, key, key_size, nonce, nonce_size, counter);
    salsalab_xor(kernel, block, rounds, length, in, out);
}

void salsalab_xor_packets(const salsalab_kernel *kernel, unsigned rounds, size_t count,
                          const uint8_t *keys, const uint8_t *nonces, size_t nonce_size,
                          size_t length, const uint8_t *in, uint8_t *out) {
    packet_batch packets = {rounds, count, nonce_size, length, keys, nonces, in, out};
    size_t done = kernel->xor_packets ? kernel->xor_packets(kernel->family, &packets) : 0;
    for (size_t i = done; i < count; i++)
        salsalab_encrypt(kernel, rounds, keys + 32 * i, 32, nonces + nonce_size * i,
                         (unsigned)nonce_size, 0, length, in + length * i, out + length * i);
}

void salsa20_crypt(size_t mlen, const uint8_t *msg, uint8_t *cipher, const uint32_t key[8],
                   uint64_t iv) {
    uint8_t key_bytes[32], nonce[8];
    for (int i = 0; i < 8; i++)
        store32(key_bytes + 4 * i, key[i]);
    store32(nonce, (uint32_t)iv);
    store32(nonce + 4, (uint32_t)(iv >> 32));
    const salsalab_kernel *fastest = salsalab_find_kernel(SALSALAB_SALSA, NULL);
    salsalab_encrypt(fastest, 20, key_bytes, 32, nonce, 8, 0, mlen, msg, cipher);
}
