/* A function like NaCl's crypto_stream_xor, given by its address. It keeps no position in the
 * stream, so every call starts at block 0. The work is the same. */
#include "loop.h"

typedef int stream_xor(uint8_t *, const uint8_t *, unsigned long long, const uint8_t *,
                       const uint8_t *);

struct context {
    stream_xor *function;
    uint8_t key[32], nonce[8];
};

static context *new_context(const void *cipher) {
    context *c = calloc(1, sizeof *c);
    c->function = (stream_xor *)cipher;
    return c;
}

static void free_context(context *c) { free(c); }
static void set_key(context *c, const uint8_t *key, size_t size) { memcpy(c->key, key, size); }
static void set_nonce(context *c, const uint8_t *nonce) { memcpy(c->nonce, nonce, 8); }

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
    c->function(out, in, length, c->nonce, c->key);
}
