/* Trivium, from De Canniere and Preneel's "Trivium Specifications", 64 steps at a time. No tap is
 * among a register's first 65 bits, so none of the 64 steps needs the result of another. */
#include "ecrypt-sync.h"

/* What a register's nth bit will be in each of the next 64 steps, the first step lowest. */
static inline u64 tap(trivium_register r, int n) {
    return r.older >> (128 - n) | r.newer << (n - 64);
}

/* The specification numbers the bits straight through all three registers. */
#define S(n) ((n) <= 93 ? tap(s->a, n) : (n) <= 177 ? tap(s->b, (n) - 93) : tap(s->c, (n) - 177))

static inline trivium_register shift_in(trivium_register r, u64 bits) {
    return (trivium_register){.older = r.newer, .newer = bits};
}

static inline u64 step64(trivium_state *s) {
    u64 t1 = S(66) ^ S(93);
    u64 t2 = S(162) ^ S(177);
    u64 t3 = S(243) ^ S(288);
    u64 z = t1 ^ t2 ^ t3;
    t1 ^= (S(91) & S(92)) ^ S(171);
    t2 ^= (S(175) & S(176)) ^ S(264);
    t3 ^= (S(286) & S(287)) ^ S(69);
    s->a = shift_in(s->a, t3);
    s->b = shift_in(s->b, t1);
    s->c = shift_in(s->c, t2);
    return z;
}

/* Published vectors use two bit orders. This is eSTREAM's final one: a key or an IV is a
 * little-endian number whose top bit is the specification's first, and the stream fills each byte
 * from its lowest bit. */
static trivium_register load80(const u8 bytes[10]) {
    return (trivium_register){.older = (u64)U8TO16_LITTLE(bytes) << 48,
                              .newer = U8TO64_LITTLE(bytes + 2)};
}

void ECRYPT_init(void) {} /* there are no tables to build */

void ECRYPT_keysetup(ECRYPT_ctx *ctx, const u8 *key, u32 key_bits, u32 iv_bits) {
    (void)key_bits, (void)iv_bits; /* both can only be 80 */
    ctx->key = load80(key);
}

void ECRYPT_ivsetup(ECRYPT_ctx *ctx, const u8 *iv) {
    trivium_register ones = {.older = U64C(7) << (128 - 111)}; /* s286, s287 and s288 */
    trivium_state s = {ctx->key, load80(iv), ones};
    for (int i = 0; i < 4 * 288; i += 64)
        step64(&s);
    ctx->state = s;
}

void ECRYPT_encrypt_bytes(ECRYPT_ctx *ctx, const u8 *in, u8 *out, u32 length) {
    trivium_state s = ctx->state; /* a copy cannot overlap `out`, so it may stay in registers */
    for (; length >= 8; length -= 8, in += 8, out += 8) {
        u64 word = U8TO64_LITTLE(in) ^ step64(&s); /* ECRYPT's macros may repeat an argument */
        U64TO8_LITTLE(out, word);
    }
    if (length) {
        u64 z = step64(&s);
        for (u32 i = 0; i < length; i++)
            out[i] = in[i] ^ U8V(z >> 8 * i);
    }
    ctx->state = s;
}

void ECRYPT_decrypt_bytes(ECRYPT_ctx *ctx, const u8 *in, u8 *out, u32 length) {
    ECRYPT_encrypt_bytes(ctx, in, out, length);
}
