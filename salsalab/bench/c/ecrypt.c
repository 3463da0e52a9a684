/* Any cipher in ECRYPT's interface. Its header is given with -include, and these may be defined:
 *   AUTHENTICATED   it has only the ECRYPT_AE_ functions; the tag is left out of the timing
 *   BY_BLOCKS       it has a quicker function for whole blocks
 * handin/c/host.c calls the last three functions. */
#include <stdio.h>

#include "loop.h"

#ifdef AUTHENTICATED
#define API(name) ECRYPT_AE_##name
#define SIZES(key, nonce) key, nonce, ECRYPT_MAXMACSIZE
#else
#define API(name) ECRYPT_##name
#define SIZES(key, nonce) key, nonce
#endif

#ifdef _WIN32
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define free _aligned_free
#endif

struct context {
    API(ctx) state;
};

static size_t nonce_bytes;

static context *new_context(const void *cipher) {
    size_t size = (sizeof(context) + 63) / 64 * 64;
    return (void)cipher, memset(aligned_alloc(64, size), 0, size);
}

static void free_context(context *c) { free(c); }

static void set_key(context *c, const uint8_t *key, size_t size) {
    API(keysetup)(&c->state, key, SIZES(8 * size, 8 * nonce_bytes));
}

static void set_nonce(context *c, const uint8_t *nonce) { API(ivsetup)(&c->state, nonce); }

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
#ifdef BY_BLOCKS
    size_t blocks = length / ECRYPT_BLOCKLENGTH, done = blocks * ECRYPT_BLOCKLENGTH;
    if (blocks)
        API(encrypt_blocks)(&c->state, in, out, blocks);
    in += done, out += done, length -= done;
#endif
    if (length)
        API(encrypt_bytes)(&c->state, in, out, length);
}

/* Three lines: the name, then the sizes of key and of nonce that the header allows, in bits. */
void bench_describe(char *text) {
    text += sprintf(text, "%.100s\n", ECRYPT_NAME);
    for (int i = 0; i < 300 && ECRYPT_KEYSIZE(i) <= ECRYPT_MAXKEYSIZE; i++)
        text += sprintf(text, "%d ", (int)(ECRYPT_KEYSIZE(i)));
    text += sprintf(text, "\n");
    for (int i = 0; i < 300 && ECRYPT_IVSIZE(i) <= ECRYPT_MAXIVSIZE; i++)
        text += sprintf(text, "%d ", (int)(ECRYPT_IVSIZE(i)));
    sprintf(text, "\n");
}

static pool *contexts;

void bench_start(const uint8_t *key, size_t key_size, const uint8_t *nonce, size_t nonce_size,
                 size_t memory) {
    if (contexts)
        pool_free(contexts);
    nonce_bytes = nonce_size;
    contexts = pool_new(NULL, key, key_size, nonce, nonce_size, memory);
}

void bench_packet(size_t setup, const uint8_t *in, uint8_t *out, size_t length) {
    pool_run(contexts, (int)setup, in, out, length, 1);
}
