#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SPIN(v, n) ((v) << (n) | (v) >> (32 - (n)))
static void salsa_core(uint32_t *w) {
    static const int g[8][4] = {{0,4,8,12},{5,9,13,1},{10,14,2,6},{15,3,7,11},{0,1,2,3},{5,6,7,4},{10,11,8,9},{15,12,13,14}};
    uint32_t s[16];
    memcpy(s, w, 64);
    for (int i = 0; i < 80; i++) {
        uint32_t *a = w + g[i & 7][0], *b = w + g[i & 7][1], *c = w + g[i & 7][2], *d = w + g[i & 7][3];
        *b ^= SPIN(*a + *d, 7); *c ^= SPIN(*b + *a, 9); *d ^= SPIN(*c + *b, 13); *a ^= SPIN(*d + *c, 18);
    }
    for (int i = 0; i < 16; i++) w[i] += s[i];
}

void salsa_encrypt(const uint8_t *in, uint8_t *out, size_t len, const uint8_t key[32], const uint8_t nonce[8]) {
    uint32_t w[16] = {0};
    for (int i = 0; i < 4; i++) memcpy(w + 5 * i, "expand 32-byte k" + 4 * i, 4);
    memcpy(w + 1, key, 16); memcpy(w + 6, key + 16, 16); memcpy(w + 13, nonce, 8);
    salsa_core(w);
    for (size_t i = 0; i < len; i++) out[i] = in[i] ^ ((uint8_t *)w)[i];
}
