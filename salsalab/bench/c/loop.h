/* The loop that every native contestant is timed in. Python's cost for a call is many times that
 * of a short packet, so the repeating is done here. Each library's adapter includes this file
 * and defines the five functions below. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <malloc/malloc.h>
#elif defined(_WIN32) || defined(__GLIBC__)
#include <malloc.h>
#endif

typedef struct context context;
static context *new_context(const void *cipher); /* NULL if the library lacks that cipher */
static void free_context(context *c);
static void set_key(context *c, const uint8_t *key, size_t size);
static void set_nonce(context *c, const uint8_t *nonce);
static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length);

/* Contexts that are ready to encrypt, in the order in which they are visited. */
typedef struct {
    size_t count, next, key_size;
    uint8_t key[256], nonce[256];
    context **contexts;
} pool;

enum { SET_NOTHING, SET_NONCE, SET_KEY_AND_NONCE };

/* Libraries hide the size of a context, so ask the allocator. It is 0 if that will not say. */
static size_t bytes_in_use(void) {
#if defined(__APPLE__)
    return mstats().bytes_used;
#elif defined(_WIN32)
    size_t total = 0;
    for (_HEAPINFO entry = {NULL, 0, 0}; _heapwalk(&entry) == _HEAPOK;)
        total += entry._useflag == _USEDENTRY ? entry._size : 0;
    return total;
#elif defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    return mallinfo2().uordblks;
#else
    return 0;
#endif
}

/* How many fill that memory, to judge by a sample. Failing that, each is taken to be 256 bytes. */
enum { SAMPLE = 256, SMALLEST = 32 };
static size_t contexts_in(size_t memory, size_t before, size_t after) {
    return memory / (after >= before + SAMPLE * SMALLEST ? (after - before) / SAMPLE : 256);
}

#ifdef __cplusplus
extern "C" {
#endif

void pool_free(pool *p) {
    for (size_t i = 0; i < p->count; i++)
        free_context(p->contexts[i]);
    free(p->contexts);
    free(p);
}

/* As many contexts as fill that much memory, and at least one. */
pool *pool_new(const void *cipher, const uint8_t *key, size_t key_size, const uint8_t *nonce,
               size_t nonce_size, size_t memory) {
    pool *p = (pool *)calloc(1, sizeof *p);
    size_t wanted = memory / SMALLEST + 1;
    p->contexts = (context **)calloc(wanted, sizeof *p->contexts);
    p->key_size = key_size;
    memcpy(p->key, key, key_size);
    memcpy(p->nonce, nonce, nonce_size);
    size_t before = memory ? bytes_in_use() : 0;
    do {
        context *c = new_context(cipher);
        if (c == NULL)
            return pool_free(p), (pool *)NULL;
        set_key(c, p->key, key_size);
        set_nonce(c, p->nonce);
        /* Shuffle as we go. On Windows, one rand() has only 15 bits. */
        size_t place = ((size_t)rand() << 15 ^ (size_t)rand()) % (p->count + 1);
        p->contexts[p->count++] = p->contexts[place];
        p->contexts[place] = c;
        if (p->count == SAMPLE)
            wanted = contexts_in(memory, before, bytes_in_use());
    } while (p->count < wanted);
    return p;
}

void pool_run(pool *p, int setup, const uint8_t *in, uint8_t *out, size_t length, size_t loops) {
    while (loops--) {
        context *c = p->contexts[p->next];
        if (++p->next == p->count)
            p->next = 0;
        if (setup == SET_KEY_AND_NONCE)
            set_key(c, p->key, p->key_size);
        if (setup != SET_NOTHING)
            set_nonce(c, p->nonce);
        encrypt_bytes(c, in, out, length);
    }
}

#ifdef __cplusplus
}
#endif
