#include <openssl/evp.h>

#include "loop.h"

struct context {
    EVP_CIPHER_CTX *evp;
    const uint8_t *new_key;
    int is_chacha;
};

static context *new_context(const void *cipher) {
    const EVP_CIPHER *type = EVP_get_cipherbyname(cipher);
    if (type == NULL)
        return NULL;
    context *c = calloc(1, sizeof *c);
    c->evp = EVP_CIPHER_CTX_new();
    c->is_chacha = EVP_CIPHER_nid(type) == NID_chacha20;
    if (EVP_EncryptInit_ex(c->evp, type, 0, 0, 0))
        return c;
    free_context(c);
    return NULL;
}

static void free_context(context *c) {
    EVP_CIPHER_CTX_free(c->evp);
    free(c);
}

/* Held back, because one call that sets both key and nonce is cheaper than two. */
static void set_key(context *c, const uint8_t *key, size_t size) { (void)size, c->new_key = key; }

static void set_nonce(context *c, const uint8_t *nonce) {
    uint8_t counter_and_nonce[16] = {0};
    memcpy(counter_and_nonce + 8, nonce, 8);
    EVP_EncryptInit_ex(c->evp, NULL, NULL, c->new_key, c->is_chacha ? counter_and_nonce : nonce);
    c->new_key = NULL;
}

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
    int written;
    EVP_EncryptUpdate(c->evp, out, &written, in, (int)length);
}
