/* Our own kernels. A cipher is named like "salsa 20 avx2". */
#include <stdio.h>

#include "loop.h"
#include "salsalab.h"

struct context {
    const salsalab_kernel *kernel;
    unsigned rounds;
    uint8_t key[32], nonce[8];
    uint64_t counter;
};

static context *new_context(const void *cipher) {
    char family[8] = "", kernel[16] = "";
    context *c = calloc(1, sizeof *c);
    sscanf(cipher, "%7s %u %15s", family, &c->rounds, kernel);
    if (!strcmp(family, "salsa"))
        c->kernel = salsalab_find_kernel(SALSALAB_SALSA, kernel);
    if (!strcmp(family, "chacha"))
        c->kernel = salsalab_find_kernel(SALSALAB_CHACHA, kernel);
    return c->kernel ? c : (free(c), NULL);
}

static void free_context(context *c) { free(c); }

static void set_key(context *c, const uint8_t *key, size_t size) {
    (void)size;
    memcpy(c->key, key, 32);
}

static void set_nonce(context *c, const uint8_t *nonce) {
    memcpy(c->nonce, nonce, 8);
    c->counter = 0;
}

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
    salsalab_encrypt(c->kernel, c->rounds, c->key, 32, c->nonce, 8, c->counter, length, in, out);
    c->counter += length / 64;
}
