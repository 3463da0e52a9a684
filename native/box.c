/* NaCl's crypto_box: X25519 agrees a key, XSalsa20 encrypts, Poly1305 authenticates. */
#include "kernels.h"
#include "poly1305.h"

static void salsa20(const uint8_t block[64], size_t length, const uint8_t *in, uint8_t *out) {
#if defined(__AVR__) || defined(__XTENSA__) /* the dispatcher would fill flash with other kernels */
    salsalab_salsa_scalar(block, 20, length, in, out);
#else
    salsalab_xor(salsalab_find_kernel(SALSALAB_SALSA, NULL), block, 20, length, in, out);
#endif
}

/* One block with the feed-forward taken off again, and only eight of its words. */
static void hsalsa20(uint8_t out[32], const uint8_t key[32], const uint8_t nonce[16]) {
    static const uint8_t kept[8] = {0, 5, 10, 15, 6, 7, 8, 9};
    uint8_t block[64], stream[64] = {0};
    salsalab_input_block(SALSALAB_SALSA, block, key, 32, nonce, 8, 0);
    memcpy(block + 4 * SALSA_COUNTER, nonce + 8, 8);
    salsa20(block, 64, stream, stream);
    for (int i = 0; i < 8; i++)
        store32(out + 4 * i, load32(stream + 4 * kept[i]) - load32(block + 4 * kept[i]));
}

/* Block 0 of XSalsa20 is split: 32 bytes are the Poly1305 key, and 32 start the message. */
typedef struct {
    uint8_t first[64], next_input[64];
} xsalsa20;

static void start(xsalsa20 *stream, const uint8_t nonce[24], const uint8_t key[32]) {
    hsalsa20(stream->first, key, nonce);
    salsalab_input_block(SALSALAB_SALSA, stream->next_input, stream->first, 32, nonce + 16, 8, 0);
    memset(stream->first, 0, 64);
    salsa20(stream->next_input, 64, stream->first, stream->first);
    stream->next_input[4 * SALSA_COUNTER] = 1;
}

static void xor_message(const xsalsa20 *stream, size_t length, const uint8_t *in, uint8_t *out) {
    xor_bytes(length < 32 ? length : 32, in, stream->first + 32, out);
    if (length > 32)
        salsa20(stream->next_input, length - 32, in + 32, out + 32);
}

void salsalab_box_afternm(uint8_t *box, size_t length, const uint8_t *message,
                          const uint8_t nonce[24], const uint8_t key[32]) {
    xsalsa20 stream;
    start(&stream, nonce, key);
    xor_message(&stream, length, message, box + 16);
    salsalab_poly1305(box, length, box + 16, stream.first);
}

int salsalab_box_open_afternm(uint8_t *message, size_t length, const uint8_t *box,
                              const uint8_t nonce[24], const uint8_t key[32]) {
    xsalsa20 stream;
    uint8_t tag[16];
    start(&stream, nonce, key);
    salsalab_poly1305(tag, length, box + 16, stream.first);
    if (salsalab_differ(tag, box, 16))
        return -1;
    xor_message(&stream, length, box + 16, message);
    return 0;
}

void salsalab_box_keypair(uint8_t public_key[32], const uint8_t secret_key[32]) {
    const uint8_t base_point[32] = {9};
    salsalab_x25519(public_key, secret_key, base_point);
}

int salsalab_box_beforenm(uint8_t key[32], const uint8_t public_key[32],
                          const uint8_t secret_key[32]) {
    const uint8_t zeros[32] = {0};
    uint8_t shared[32];
    salsalab_x25519(shared, secret_key, public_key);
    if (!salsalab_differ(shared, zeros, 32)) /* a point of low order: anyone would know the key */
        return -1;
    hsalsa20(key, shared, zeros);
    return 0;
}

int salsalab_box(uint8_t *box, size_t length, const uint8_t *message, const uint8_t nonce[24],
                 const uint8_t public_key[32], const uint8_t secret_key[32]) {
    uint8_t key[32];
    if (salsalab_box_beforenm(key, public_key, secret_key))
        return -1;
    salsalab_box_afternm(box, length, message, nonce, key);
    return 0;
}

int salsalab_box_open(uint8_t *message, size_t length, const uint8_t *box, const uint8_t nonce[24],
                      const uint8_t public_key[32], const uint8_t secret_key[32]) {
    uint8_t key[32];
    if (salsalab_box_beforenm(key, public_key, secret_key))
        return -1;
    return salsalab_box_open_afternm(message, length, box, nonce, key);
}
