/* One block per lane: the body of every fast kernel.
 *
 * Vector w holds word w of LANES different blocks. The rounds then read exactly as in scalar.c,
 * with no shuffles, because lanes never meet. The file that includes this one defines
 *
 *   LANES        how many words fit a register
 *   TARGET       the attribute that allows its instructions
 *   KERNEL(name) the name to export
 *   INTERLEAVE   whether to work on two batches of blocks at once (may be decided at run time)
 *   ROTL(v, n)   how to rotate every lane
 *
 * and may define XOR_ROTL, if it has a better way than this:
 */
#ifndef XOR_ROTL
#define XOR_ROTL(target, v, n) target ^= ROTL(v, n)
#endif

#include "kernels.h"

typedef uint32_t vec __attribute__((vector_size(4 * LANES)));
typedef vec unaligned_vec __attribute__((aligned(1), may_alias));
typedef uint32_t group __attribute__((vector_size(16), aligned(1), may_alias)); /* 4 lanes */
#define VEC_AT(bytes) (*(unaligned_vec *)(bytes))
enum { BATCH_BYTES = 64 * LANES };

/* With every call inlined and every loop unrolled, family and batches become constants and the
 * arrays become registers. */
#define INLINE TARGET static inline __attribute__((always_inline))
#ifdef __clang__
#define EACH(i, n) _Pragma("clang loop unroll(full)") for (int i = 0; i < (n); i++)
#else
#define EACH(i, n) _Pragma("GCC unroll 16") for (int i = 0; i < (n); i++)
#endif

#include "lanes_transpose.h"

/* A block that has only just been written is quickest to read a word at a time: a wider load
 * would have to wait until every store under it had reached the cache. */
INLINE vec in_every_lane(const uint8_t block[64], int w) { return load32(block + 4 * w) + (vec){0}; }

/* ---- The rounds. Each step waits for the one before; a second batch fills the wait. ---- */

INLINE void salsa_quarterround(int batches, vec x[][16], int a, int b, int c, int d) {
    EACH(i, batches) XOR_ROTL(x[i][b], x[i][a] + x[i][d], 7);
    EACH(i, batches) XOR_ROTL(x[i][c], x[i][b] + x[i][a], 9);
    EACH(i, batches) XOR_ROTL(x[i][d], x[i][c] + x[i][b], 13);
    EACH(i, batches) XOR_ROTL(x[i][a], x[i][d] + x[i][c], 18);
}

/* Step 0, 1, 2 or 3 of a quarterround; any other number does nothing. */
INLINE void chacha_step(int step, int batches, vec x[][16], int a, int b, int c, int d) {
    EACH(i, batches) {
        if (step == 0) x[i][a] += x[i][b], x[i][d] = ROTL(x[i][d] ^ x[i][a], 16);
        if (step == 1) x[i][c] += x[i][d], x[i][b] = ROTL(x[i][b] ^ x[i][c], 12);
        if (step == 2) x[i][a] += x[i][b], x[i][d] = ROTL(x[i][d] ^ x[i][a], 8);
        if (step == 3) x[i][c] += x[i][d], x[i][b] = ROTL(x[i][b] ^ x[i][c], 7);
    }
}

INLINE void doubleround(salsalab_family family, int batches, vec x[][16]) {
    if (family == SALSALAB_SALSA) {
        salsa_quarterround(batches, x, 0, 4, 8, 12);
        salsa_quarterround(batches, x, 5, 9, 13, 1);
        salsa_quarterround(batches, x, 10, 14, 2, 6);
        salsa_quarterround(batches, x, 15, 3, 7, 11);
        salsa_quarterround(batches, x, 0, 1, 2, 3);
        salsa_quarterround(batches, x, 5, 6, 7, 4);
        salsa_quarterround(batches, x, 10, 11, 8, 9);
        salsa_quarterround(batches, x, 15, 12, 13, 14);
    } else {
        /* As in a sung round, each voice enters a step late, so they want different units. */
        EACH(time, 7) {
            chacha_step(time - 0, batches, x, 0, 4, 8, 12);
            chacha_step(time - 1, batches, x, 1, 5, 9, 13);
            chacha_step(time - 2, batches, x, 2, 6, 10, 14);
            chacha_step(time - 3, batches, x, 3, 7, 11, 15);
        }
        EACH(time, 7) {
            chacha_step(time - 0, batches, x, 0, 5, 10, 15);
            chacha_step(time - 1, batches, x, 1, 6, 11, 12);
            chacha_step(time - 2, batches, x, 2, 7, 8, 13);
            chacha_step(time - 3, batches, x, 3, 4, 9, 14);
        }
    }
}

INLINE void core(salsalab_family family, int batches, vec x[][16], vec input[][16],
                 unsigned rounds) {
    EACH(i, batches) EACH(w, 16) x[i][w] = input[i][w];
    /* About half of the first double round never sees the counter. Written outside the loop,
     * the compiler can tell, and computes that part once for the whole message. */
    doubleround(family, batches, x);
    for (unsigned done = 2; done < rounds; done += 2)
        doubleround(family, batches, x);
    EACH(i, batches) EACH(w, 16) x[i][w] += input[i][w];
}

/* ---- One long message: the lanes differ only in their counters. ---- */

/* A message that outgrows the cache arrives too late unless we ask for it early. But never ask
 * past its end: a page that is not there is looked for afresh each time, which can cost as much
 * as the rounds. */
INLINE void prefetch(const uint8_t *batch, size_t left) {
    const size_t ahead = left >= 4096 + 2 * BATCH_BYTES ? 4096 : 0;
    EACH(line, LANES) __builtin_prefetch(batch + ahead + 64 * line);
}

INLINE void xor_batch(int batches, vec x[16], size_t left, const uint8_t *in, uint8_t *out) {
    if (batches * LANES >= 16) /* less at a time is slow enough for the processor's own guesses */
        prefetch(in, left), prefetch(out, left);
    xor_lanes(x, in, out);
}

INLINE void input_in_lanes(salsalab_family family, int batches, const uint8_t block[64],
                           size_t skip, vec input[][16]) {
    const vec lane_numbers = {EACH_GROUP(WHOLE_GROUP)};
    EACH(i, batches) EACH(w, 16) input[i][w] = in_every_lane(block, w);
    EACH(i, batches) input[i][counter_word(family)] += lane_numbers + (uint32_t)(skip + LANES * i);
}

/* Does as many whole batches as fit, from skip blocks further on, and returns their length. */
INLINE size_t xor_batches(salsalab_family family, int batches, const uint8_t block[64],
                          size_t skip, unsigned rounds, size_t length, const uint8_t *in,
                          uint8_t *out) {
    vec input[2][16], x[2][16];
    input_in_lanes(family, batches, block, skip, input);

    size_t done = 0;
    while (length - done >= (size_t)batches * BATCH_BYTES) {
        core(family, batches, x, input, rounds);
        /* Written out: GCC leaves an EACH round these as a real loop, and x then lives in memory. */
        xor_batch(batches, x[0], length - done, in + done, out + done);
        if (batches == 2)
            xor_batch(batches, x[1], length - done, in + done + BATCH_BYTES,
                      out + done + BATCH_BYTES);
        EACH(i, batches) input[i][counter_word(family)] += (uint32_t)(LANES * batches);
        done += (size_t)batches * BATCH_BYTES;
    }
    return done;
}

/* Four copies of the loop, each compiled apart with the registers to itself. */
#define BATCH_LOOP(name, family, batches)                                                      \
    TARGET __attribute__((noinline)) static size_t name(const uint8_t block[64], size_t skip,  \
                                                        unsigned rounds, size_t length,        \
                                                        const uint8_t *in, uint8_t *out) {     \
        return xor_batches(family, batches, block, skip, rounds, length, in, out);             \
    }
BATCH_LOOP(salsa_single, SALSALAB_SALSA, 1)
BATCH_LOOP(salsa_interleaved, SALSALAB_SALSA, 2)
BATCH_LOOP(chacha_single, SALSALAB_CHACHA, 1)
BATCH_LOOP(chacha_interleaved, SALSALAB_CHACHA, 2)
typedef size_t batch_loop(const uint8_t[64], size_t, unsigned, size_t, const uint8_t *, uint8_t *);

static const uint8_t ZEROS[BATCH_BYTES];

INLINE void xor_short(size_t length, const uint8_t *in, const uint8_t *stream, uint8_t *out) {
    size_t i = 0;
    for (; i + 16 <= length; i += 16)
        *(group *)(out + i) = *(const group *)(in + i) ^ *(const group *)(stream + i);
    xor_bytes(length - i, in + i, stream + i, out + i);
}

#include "lanes_rows.h"

/* Wide loops hand what is left to narrower ones. */
INLINE void xor_message(salsalab_family family, const uint8_t block[64], unsigned rounds,
                        size_t length, const uint8_t *in, uint8_t *out) {
    batch_loop *single = family == SALSALAB_SALSA ? salsa_single : chacha_single;
    batch_loop *interleaved = family == SALSALAB_SALSA ? salsa_interleaved : chacha_interleaved;
    const size_t tail = length % BATCH_BYTES;
    const int in_rows =
        tail && tail <= BATCH_BYTES / 2 && (salsalab_cpu_features() & CPU_QUICK_VECTORS);
    const int with_a_batch = in_rows && tail <= BATCH_BYTES / 4 && length > tail;
    const size_t whole = length - tail - (with_a_batch ? BATCH_BYTES : 0);
    size_t done = 0;
    if (whole >= 2 * BATCH_BYTES && INTERLEAVE)
        done = interleaved(block, 0, rounds, whole, in, out);
    if (done < whole)
        single(block, done / 64, rounds, whole - done, in + done, out + done);
    if (!tail)
        return;

    const size_t skip = whole / 64;
    in += whole, out += whole;
    if (with_a_batch) {
        xor_in_rows(family, 1, 1, block, skip, rounds, BATCH_BYTES + tail, in, out);
    } else if (in_rows && tail <= BATCH_BYTES / 4) {
        xor_in_rows(family, 0, 1, block, skip, rounds, tail, in, out);
    } else if (in_rows) {
        xor_in_rows(family, 0, 2, block, skip, rounds, tail, in, out);
    } else {
        _Alignas(vec) uint8_t stream[BATCH_BYTES];
        if (tail <= 64)
            stream_of_one_block(family, block, skip, rounds, stream);
        else /* a whole batch, partly wasted */
            single(block, skip, rounds, BATCH_BYTES, ZEROS, stream);
        xor_short(tail, in, stream, out);
    }
}

TARGET void KERNEL(salsa)(const uint8_t block[64], unsigned rounds, size_t length,
                          const uint8_t *in, uint8_t *out) {
    xor_message(SALSALAB_SALSA, block, rounds, length, in, out);
}

TARGET void KERNEL(chacha)(const uint8_t block[64], unsigned rounds, size_t length,
                           const uint8_t *in, uint8_t *out) {
    xor_message(SALSALAB_CHACHA, block, rounds, length, in, out);
}

#include "lanes_packets.h"
