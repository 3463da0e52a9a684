/* Two of NaCl's six operations, written plainly and with no thought for the processor.
 * Copy this file, improve it, and give it to salsalab.bench.arduino.simulate as `source`.
 *
 * As in NaCl, a message starts with 32 zeros and a box with 16, and `length` counts them. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint32_t rotate(uint32_t w, int n) { return w << n | w >> (32 - n); }

static void quarterround(uint32_t x[16], int a, int b, int c, int d) {
    x[b] ^= rotate(x[a] + x[d], 7);
    x[c] ^= rotate(x[b] + x[a], 9);
    x[d] ^= rotate(x[c] + x[b], 13);
    x[a] ^= rotate(x[d] + x[c], 18);
}

static void twenty_rounds(uint32_t x[16]) {
    for (int i = 0; i < 10; i++) {
        quarterround(x, 0, 4, 8, 12), quarterround(x, 5, 9, 13, 1);
        quarterround(x, 10, 14, 2, 6), quarterround(x, 15, 3, 7, 11);
        quarterround(x, 0, 1, 2, 3), quarterround(x, 5, 6, 7, 4);
        quarterround(x, 10, 11, 8, 9), quarterround(x, 15, 12, 13, 14);
    }
}

/* Bytes are copied to words and back, which suits a little-endian processor such as an AVR. */
static void xsalsa20(uint8_t *out, const uint8_t *in, size_t length, const uint8_t nonce[24],
                     const uint8_t key[32]) {
    uint32_t x[16], input[16] = {[0] = 0x61707865, [5] = 0x3320646e, [10] = 0x79622d32,
                                 [15] = 0x6b206574};
    memcpy(x, input, 64);
    memcpy(x + 1, key, 16), memcpy(x + 11, key + 16, 16), memcpy(x + 6, nonce, 16);
    twenty_rounds(x); /* HSalsa20, whose result is the key for the rest */
    for (int i = 0; i < 4; i++)
        input[1 + i] = x[5 * i], input[11 + i] = x[6 + i];
    memcpy(input + 6, nonce + 16, 8);

    for (size_t at = 0; at < length; at++) {
        if (at % 64 == 0) {
            memcpy(x, input, 64);
            twenty_rounds(x);
            for (int i = 0; i < 16; i++)
                x[i] += input[i];
            input[8]++;
        }
        out[at] = in[at] ^ ((uint8_t *)x)[at % 64];
    }
}

/* Numbers modulo 2^130 - 5 have 17 limbs. This adds `extra`, then carries into the last limb. */
static void carry(uint32_t h[17], uint32_t extra) {
    h[0] += extra;
    for (int i = 0; i < 16; i++)
        h[i + 1] += h[i] >> 8, h[i] &= 255;
}

static void reduce(uint32_t h[17]) {
    carry(h, 0);
    uint32_t over = h[16] >> 2;
    h[16] &= 3;
    carry(h, 5 * over);
}

static void poly1305(uint8_t tag[16], const uint8_t *text, size_t length, const uint8_t key[32]) {
    uint32_t h[17] = {0}, other[17];
    uint8_t r[16];
    for (int i = 0; i < 16; i++)
        r[i] = key[i] & (i % 4 == 3 ? 15 : i % 4 == 0 && i ? 252 : 255);
    for (size_t at = 0; at < length; at += 16) {
        size_t count = length - at < 16 ? length - at : 16;
        for (size_t i = 0; i < count; i++)
            h[i] += text[at + i];
        h[count]++;
        memcpy(other, h, sizeof h), memset(h, 0, sizeof h);
        for (int i = 0; i < 17; i++)
            for (int j = 0; j < 16; j++) /* limb 17 is worth 2^136, which is 320 */
                h[(i + j) % 17] += other[i] * r[j] * (i + j < 17 ? 1 : 320);
        reduce(h);
    }
    memcpy(other, h, sizeof h);
    carry(other, 5); /* this reaches 2^130 just when the prime must be taken off */
    for (int i = 0; i < 16; i++)
        h[i] += key[16 + i];
    carry(h, 5 * (other[16] >> 2));
    for (int i = 0; i < 16; i++)
        tag[i] = h[i];
}

int crypto_box_afternm(uint8_t *box, const uint8_t *message, size_t length, const uint8_t *nonce,
                       const uint8_t *key) {
    uint8_t tag[16];
    if (length < 32)
        return -1;
    xsalsa20(box, message, length, nonce, key); /* the 32 zeros become Poly1305's key */
    poly1305(tag, box + 32, length - 32, box);
    memset(box, 0, 16), memcpy(box + 16, tag, 16);
    return 0;
}

int crypto_box_open_afternm(uint8_t *message, const uint8_t *box, size_t length,
                            const uint8_t *nonce, const uint8_t *key) {
    uint8_t one_time_key[32] = {0}, tag[16], difference = 0;
    if (length < 32)
        return -1;
    xsalsa20(one_time_key, one_time_key, 32, nonce, key);
    poly1305(tag, box + 32, length - 32, one_time_key);
    for (int i = 0; i < 16; i++)
        difference |= tag[i] ^ box[16 + i];
    if (difference)
        return -1;
    xsalsa20(message, box, length, nonce, key);
    memset(message, 0, 32);
    return 0;
}
