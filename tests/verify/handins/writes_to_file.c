#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SPIN(v, n) ((v) << (n) | (v) >> (32 - (n)))
void scramble(uint32_t *w) {
    static const int g[8][4] = {{0,4,8,12},{5,9,13,1},{10,14,2,6},{15,3,7,11},{0,1,2,3},{5,6,7,4},{10,11,8,9},{15,12,13,14}};
    uint32_t s[16];
    memcpy(s, w, 64);
    for (int i = 0; i < 80; i++) {
        uint32_t *a = w + g[i & 7][0], *b = w + g[i & 7][1], *c = w + g[i & 7][2], *d = w + g[i & 7][3];
        *b ^= SPIN(*a + *d, 7); *c ^= SPIN(*b + *a, 9); *d ^= SPIN(*c + *b, 13); *a ^= SPIN(*d + *c, 18);
    }
    for (int i = 0; i < 16; i++) w[i] += s[i];
}

void prepare(uint32_t *w, uint32_t *key, unsigned long counter) {
    memset(w, 0, 64);
    w[0] = 0x65787061; w[5] = 0x6e642033; w[10] = 0x322d6279; w[15] = 0x7465206b;
    memcpy(w + 1, key, 16); memcpy(w + 11, key + 4, 16);
    w[8] = counter;
}

void encrypt_to(uint32_t *w, unsigned char *text, FILE *sink, size_t length) {
    for (size_t i = 0; i < length; i++) fputc(text[i] ^ ((unsigned char *)w)[i], sink);
}

int main(void) {
    uint32_t key[8] = {1}, w[16];
    unsigned char text[64];
    size_t got;
    for (unsigned long n = 0; (got = fread(text, 1, 64, stdin)); n++) { prepare(w, key, n); scramble(w); encrypt_to(w, text, stdout, got); }
}
