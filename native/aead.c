/* ChaCha20-Poly1305, as in RFC 8439. Block 0 gives the Poly1305 key; the message starts at 1. */
#include "kernels.h"
#include "poly1305.h"

static void chacha20(const uint8_t key[32], const uint8_t nonce[12], uint64_t counter,
                     size_t length, const uint8_t *in, uint8_t *out) {
    const salsalab_kernel *fastest = salsalab_find_kernel(SALSALAB_CHACHA, NULL);
    salsalab_encrypt(fastest, 20, key, 32, nonce, 12, counter, length, in, out);
}

static void authenticate(uint8_t tag[16], size_t length, const uint8_t *ciphertext,
                         size_t extra_length, const uint8_t *extra, const uint8_t nonce[12],
                         const uint8_t key[32]) {
    uint8_t one_time_key[32] = {0}, lengths[16];
    chacha20(key, nonce, 0, 32, one_time_key, one_time_key);
    for (int i = 0; i < 8; i++) {
        lengths[i] = (uint8_t)((uint64_t)extra_length >> 8 * i);
        lengths[8 + i] = (uint8_t)((uint64_t)length >> 8 * i);
    }
    poly1305 state;
    salsalab_poly1305_start(&state, one_time_key);
    salsalab_poly1305_padded(&state, extra_length, extra);
    salsalab_poly1305_padded(&state, length, ciphertext);
    salsalab_poly1305_padded(&state, 16, lengths);
    salsalab_poly1305_finish(&state, tag, one_time_key);
}

void salsalab_aead_seal(uint8_t *sealed, size_t length, const uint8_t *message, size_t extra_length,
                        const uint8_t *extra, const uint8_t nonce[12], const uint8_t key[32]) {
    chacha20(key, nonce, 1, length, message, sealed);
    authenticate(sealed + length, length, sealed, extra_length, extra, nonce, key);
}

int salsalab_aead_open(uint8_t *message, size_t length, const uint8_t *sealed, size_t extra_length,
                       const uint8_t *extra, const uint8_t nonce[12], const uint8_t key[32]) {
    uint8_t tag[16];
    authenticate(tag, length, sealed, extra_length, extra, nonce, key);
    if (salsalab_differ(tag, sealed + length, 16))
        return -1;
    chacha20(key, nonce, 1, length, sealed, message);
    return 0;
}
