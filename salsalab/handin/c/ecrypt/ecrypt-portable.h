/* A stand-in for the header that ECRYPT's test framework gave every cipher, and that their folders
 * therefore lack. It needs gcc or clang, and suits -ansi, which many of those folders ask for. */
#ifndef ECRYPT_PORTABLE
#define ECRYPT_PORTABLE

#include <limits.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define ECRYPT_BIG_ENDIAN
#define ECRYPT_LITTLE(bits, v) SWAP##bits(v)
#define ECRYPT_BIG(bits, v) (v)
#else
#define ECRYPT_LITTLE_ENDIAN
#define ECRYPT_LITTLE(bits, v) (v)
#define ECRYPT_BIG(bits, v) SWAP##bits(v)
#endif

/* Ciphers test these two to choose their 64-bit code. */
#define I64T long long
#if UINTPTR_MAX > UINT32_MAX
#define ECRYPT_NATIVE64
#endif

/* Declares name.b, an array that vector instructions may use. */
#define ALIGN(type, name, count) struct { type b[count] __attribute__((aligned(16))); } name

/* memcpy allows any alignment, and compiles to one move. */
#define ECRYPT_WORD(bits)                                                                      \
    typedef int##bits##_t s##bits;                                                             \
    typedef uint##bits##_t u##bits;                                                            \
    static __inline__ u##bits ecrypt_load##bits(const void *p) {                               \
        u##bits v;                                                                             \
        memcpy(&v, p, sizeof v);                                                               \
        return v;                                                                              \
    }                                                                                          \
    static __inline__ void ecrypt_store##bits(void *p, u##bits v) { memcpy(p, &v, sizeof v); }

typedef int8_t s8;
typedef uint8_t u8;
ECRYPT_WORD(16)
ECRYPT_WORD(32)
ECRYPT_WORD(64)

#define U8C(v) v##U
#define U16C(v) v##U
#define U32C(v) v##U
#define U64C(v) v##ULL
#define U8V(v) ((u8)(v))
#define U16V(v) ((u16)(v))
#define U32V(v) ((u32)(v))
#define U64V(v) ((u64)(v))

/* The counts are masked because a shift by the whole width is undefined. */
#define ECRYPT_ROTATE(type, mask, v, left, right)                                              \
    ((type)((type)(v) << ((left) & (mask)) | (type)(v) >> ((right) & (mask))))
#define ROTL8(v, n) ECRYPT_ROTATE(u8, 7, v, n, -(n))
#define ROTL16(v, n) ECRYPT_ROTATE(u16, 15, v, n, -(n))
#define ROTL32(v, n) ECRYPT_ROTATE(u32, 31, v, n, -(n))
#define ROTL64(v, n) ECRYPT_ROTATE(u64, 63, v, n, -(n))
#define ROTR8(v, n) ECRYPT_ROTATE(u8, 7, v, -(n), n)
#define ROTR16(v, n) ECRYPT_ROTATE(u16, 15, v, -(n), n)
#define ROTR32(v, n) ECRYPT_ROTATE(u32, 31, v, -(n), n)
#define ROTR64(v, n) ECRYPT_ROTATE(u64, 63, v, -(n), n)

#define SWAP16(v) __builtin_bswap16(v)
#define SWAP32(v) __builtin_bswap32(v)
#define SWAP64(v) __builtin_bswap64(v)

#define U16TO16_LITTLE(v) ECRYPT_LITTLE(16, v)
#define U32TO32_LITTLE(v) ECRYPT_LITTLE(32, v)
#define U64TO64_LITTLE(v) ECRYPT_LITTLE(64, v)
#define U8TO16_LITTLE(p) ECRYPT_LITTLE(16, ecrypt_load16(p))
#define U8TO32_LITTLE(p) ECRYPT_LITTLE(32, ecrypt_load32(p))
#define U8TO64_LITTLE(p) ECRYPT_LITTLE(64, ecrypt_load64(p))
#define U16TO8_LITTLE(p, v) ecrypt_store16(p, ECRYPT_LITTLE(16, v))
#define U32TO8_LITTLE(p, v) ecrypt_store32(p, ECRYPT_LITTLE(32, v))
#define U64TO8_LITTLE(p, v) ecrypt_store64(p, ECRYPT_LITTLE(64, v))

#define U16TO16_BIG(v) ECRYPT_BIG(16, v)
#define U32TO32_BIG(v) ECRYPT_BIG(32, v)
#define U64TO64_BIG(v) ECRYPT_BIG(64, v)
#define U8TO16_BIG(p) ECRYPT_BIG(16, ecrypt_load16(p))
#define U8TO32_BIG(p) ECRYPT_BIG(32, ecrypt_load32(p))
#define U8TO64_BIG(p) ECRYPT_BIG(64, ecrypt_load64(p))
#define U16TO8_BIG(p, v) ecrypt_store16(p, ECRYPT_BIG(16, v))
#define U32TO8_BIG(p, v) ecrypt_store32(p, ECRYPT_BIG(32, v))
#define U64TO8_BIG(p, v) ecrypt_store64(p, ECRYPT_BIG(64, v))

#endif
