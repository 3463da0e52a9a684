#include <gcrypt.h>

#include "loop.h"

struct context {
    gcry_cipher_hd_t handle;
    int algorithm;
    const uint8_t *key;
};

static context *new_context(const void *cipher) {
    gcry_check_version(NULL); /* which also initialises the library */
    context c = {.algorithm = gcry_cipher_map_name(cipher)};
    int mode = c.algorithm == GCRY_CIPHER_AES128 ? GCRY_CIPHER_MODE_CTR : GCRY_CIPHER_MODE_STREAM;
    if (gcry_cipher_open(&c.handle, c.algorithm, mode, 0))
        return NULL;
    return memcpy(malloc(sizeof c), &c, sizeof c);
}

static void free_context(context *c) {
    gcry_cipher_close(c->handle);
    free(c);
}

/* RC4 has no nonce. Each packet needs a key of its own, so that is its cost for a nonce. */
static void set_key(context *c, const uint8_t *key, size_t size) {
    c->key = key;
    if (c->algorithm != GCRY_CIPHER_ARCFOUR)
        gcry_cipher_setkey(c->handle, key, size);
}

static void set_nonce(context *c, const uint8_t *nonce) {
    if (c->algorithm == GCRY_CIPHER_ARCFOUR)
        gcry_cipher_setkey(c->handle, c->key, 16);
    else if (c->algorithm == GCRY_CIPHER_AES128)
        gcry_cipher_setctr(c->handle, nonce, 16);
    else
        gcry_cipher_setiv(c->handle, nonce, 8);
}

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
    gcry_cipher_encrypt(c->handle, out, length, in, length);
}
