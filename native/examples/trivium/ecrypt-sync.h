/* Trivium behind ECRYPT's interface for stream ciphers, the one that eSTREAM's entrants used. */
#ifndef ECRYPT_SYNC
#define ECRYPT_SYNC

#include "ecrypt-portable.h"

#define ECRYPT_NAME "Trivium"

/* In bits. A caller tries i = 0, 1, ... until it passes the maximum, so each list must grow. */
#define ECRYPT_MAXKEYSIZE 80
#define ECRYPT_KEYSIZE(i) (80 + (i))
#define ECRYPT_MAXIVSIZE 80
#define ECRYPT_IVSIZE(i) (80 + (i))

/* In bytes. Only a message's last call may have a length that is not a multiple of this. */
#define ECRYPT_BLOCKLENGTH 8

/* The last 128 bits to enter a shift register. The latest is the top bit of `newer`. */
typedef struct {
    u64 older, newer;
} trivium_register;

typedef struct {
    trivium_register a, b, c; /* s1 to s93, s94 to s177, s178 to s288 */
} trivium_state;

typedef struct {
    trivium_register key; /* kept, because every IV starts from it again */
    trivium_state state;
} ECRYPT_ctx;

/* Call init once, keysetup for each key, and ivsetup for each message. */
void ECRYPT_init(void);
void ECRYPT_keysetup(ECRYPT_ctx *ctx, const u8 *key, u32 key_bits, u32 iv_bits);
void ECRYPT_ivsetup(ECRYPT_ctx *ctx, const u8 *iv);
void ECRYPT_encrypt_bytes(ECRYPT_ctx *ctx, const u8 *in, u8 *out, u32 length);
void ECRYPT_decrypt_bytes(ECRYPT_ctx *ctx, const u8 *in, u8 *out, u32 length);

#endif
