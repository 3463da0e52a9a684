/* Salsa20 and ChaCha in C. For study: real secrets belong in an audited library.
 *
 * To use it, compile every .c file in this folder with your program. No flags are needed:
 * each kernel names its own instruction set, and is called only if the processor has it.
 *
 * Everywhere, the output may be the input itself, but must not partly overlap it. */
#ifndef SALSALAB_H
#define SALSALAB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The two functions that courses set ---- */

/* Twenty rounds, then the input added back. */
void salsa20_core(uint32_t output[16], const uint32_t input[16]);

/* Salsa20/20 from block 0, with the fastest kernel. key[i] is key bytes 4i to 4i+3, and iv
 * is the nonce, both read as little-endian. */
void salsa20_crypt(size_t mlen, const uint8_t *msg, uint8_t *cipher, const uint32_t key[8],
                   uint64_t iv);

/* ---- Either cipher, any even number of rounds, a kernel of your choice ---- */

typedef enum { SALSALAB_SALSA, SALSALAB_CHACHA } salsalab_family;
typedef struct salsalab_kernel salsalab_kernel;

/* The kernel of that name ("scalar", "avx2", ...), or the fastest one if name is NULL.
 * Returns NULL if there is no such kernel or this machine cannot run it. */
const salsalab_kernel *salsalab_find_kernel(salsalab_family family, const char *name);
const char *salsalab_kernel_name(const salsalab_kernel *kernel);

/* Lays out the core's 64-byte input. key_size is 16 or 32. nonce_size is 8, or 12 for the
 * ChaCha of RFC 8439, whose counter has only 32 bits. */
void salsalab_input_block(salsalab_family family, uint8_t block[64], const uint8_t *key,
                          size_t key_size, const uint8_t *nonce, size_t nonce_size,
                          uint64_t counter);

/* Xors length bytes with the keystream that starts at this input block. It is the caller's
 * job to stop before the counter runs out. */
void salsalab_xor(const salsalab_kernel *kernel, const uint8_t block[64], unsigned rounds,
                  size_t length, const uint8_t *in, uint8_t *out);

/* Those two in one call. */
void salsalab_encrypt(const salsalab_kernel *kernel, unsigned rounds, const uint8_t *key,
                      unsigned key_size, const uint8_t *nonce, unsigned nonce_size,
                      uint64_t counter, size_t length, const uint8_t *in, uint8_t *out);

/* Encrypts count packets of one length, each from block 0 under its own 32-byte key and its
 * own nonce. Keys, nonces and packets each lie end to end. */
void salsalab_xor_packets(const salsalab_kernel *kernel, unsigned rounds, size_t count,
                          const uint8_t *keys, const uint8_t *nonces, size_t nonce_size,
                          size_t length, const uint8_t *in, uint8_t *out);

/* ---- NaCl's crypto_box and its parts ----
 *
 * length is always the message's. A box is 16 bytes longer: the tag, then the ciphertext, with
 * none of NaCl's zero padding. To work in place, put the message at box + 16. A function that
 * returns int gives 0, or -1 with nothing written: for a forgery, or a public key of low order.
 * No branch or address depends on a secret, but secrets are not wiped from the stack. */

void salsalab_poly1305(uint8_t tag[16], size_t length, const uint8_t *message,
                       const uint8_t key[32]);
void salsalab_x25519(uint8_t out[32], const uint8_t scalar[32], const uint8_t point[32]);

/* The caller supplies the secret key: 32 bytes from a good source of randomness. */
void salsalab_box_keypair(uint8_t public_key[32], const uint8_t secret_key[32]);
int salsalab_box(uint8_t *box, size_t length, const uint8_t *message, const uint8_t nonce[24],
                 const uint8_t public_key[32], const uint8_t secret_key[32]);
int salsalab_box_open(uint8_t *message, size_t length, const uint8_t *box, const uint8_t nonce[24],
                      const uint8_t public_key[32], const uint8_t secret_key[32]);

/* The same in two steps. With a key from elsewhere, the second step is crypto_secretbox. */
int salsalab_box_beforenm(uint8_t key[32], const uint8_t public_key[32],
                          const uint8_t secret_key[32]);
void salsalab_box_afternm(uint8_t *box, size_t length, const uint8_t *message,
                          const uint8_t nonce[24], const uint8_t key[32]);
int salsalab_box_open_afternm(uint8_t *message, size_t length, const uint8_t *box,
                              const uint8_t nonce[24], const uint8_t key[32]);

/* RFC 8439's ChaCha20-Poly1305, for messages under 256 GiB. The tag follows the ciphertext, and
 * also covers the extra data, which is not encrypted. */
void salsalab_aead_seal(uint8_t *sealed, size_t length, const uint8_t *message, size_t extra_length,
                        const uint8_t *extra, const uint8_t nonce[12], const uint8_t key[32]);
int salsalab_aead_open(uint8_t *message, size_t length, const uint8_t *sealed, size_t extra_length,
                       const uint8_t *extra, const uint8_t nonce[12], const uint8_t key[32]);

#ifdef __cplusplus
}
#endif
#endif
