/* The last few blocks; a part of lanes.h.
 *
 * They would leave most lanes empty. So each group of four lanes holds one block in four
 * registers, as in sse2_rows.c: a quarter of the instructions, for a quarter of the blocks. Those
 * form one chain of dependent steps, so a second set of registers costs little more, and a whole
 * batch can be worked on while the chain waits. */

/* Lists of lane numbers, as in lanes_transpose.h. In TURN_n, lane i takes lane i + n. */
#define TURN_1(g) g + 1, g + 2, g + 3, g
#define TURN_2(g) g + 2, g + 3, g, g + 1
#define TURN_3(g) g + 3, g, g + 1, g + 2
#define TURN(v, n) SHUFFLE(v, v, EACH_GROUP(TURN_##n))
#define ALTERNATE_WORDS(g) g, LANES + g + 1, g + 2, LANES + g + 3
#define ALTERNATE_PAIRS(g) g, g + 1, LANES + g + 2, LANES + g + 3
#define GROUP_NUMBER(g) g / 4, g / 4, g / 4, g / 4

/* In each group, lane 0 of p, lane 1 of q, lane 2 of r and lane 3 of s. */
INLINE vec pick(vec p, vec q, vec r, vec s) {
    vec pq = SHUFFLE(p, q, EACH_GROUP(ALTERNATE_WORDS));
    vec rs = SHUFFLE(r, s, EACH_GROUP(ALTERNATE_WORDS));
    return SHUFFLE(pq, rs, EACH_GROUP(ALTERNATE_PAIRS));
}

/* x[i][0] to x[i][3] are the registers a, b, c and d of sse2_rows.c. */
INLINE void doubleround_in_rows(salsalab_family family, int sets, vec x[][16]) {
    EACH(round, 2) {
        if (family == SALSALAB_SALSA) {
            salsa_quarterround(sets, x, 0, 1, 2, 3);
            EACH(i, sets) {
                vec b = x[i][1];
                x[i][1] = TURN(x[i][3], 1), x[i][2] = TURN(x[i][2], 2), x[i][3] = TURN(b, 3);
            }
        } else {
            EACH(step, 4) chacha_step(step, sets, x, 0, 1, 2, 3);
            EACH(i, sets) {
                x[i][0] = round ? TURN(x[i][0], 1) : TURN(x[i][0], 3);
                x[i][2] = round ? TURN(x[i][2], 3) : TURN(x[i][2], 1);
                x[i][3] = TURN(x[i][3], 2);
            }
        }
    }
}

INLINE void input_in_rows(salsalab_family family, const uint8_t block[64], size_t skip, vec x[4]) {
    const vec group_numbers = {EACH_GROUP(GROUP_NUMBER)};
    const int slope = family == SALSALAB_SALSA ? 5 : 1; /* Salsa20's registers hold diagonals */
    vec words[16];
    EACH(w, 16) words[w] = in_every_lane(block, w);
    words[counter_word(family)] += group_numbers + (uint32_t)skip;
#define WORD(lane) words[(4 * r + slope * lane) % 16]
    EACH(r, 4) x[r] = pick(WORD(0), WORD(1), WORD(2), WORD(3));
}

INLINE void stream_from_rows(salsalab_family family, vec x[4], vec input[4], uint8_t *stream) {
    vec z[4], rows[4];
    EACH(r, 4) rows[r] = z[r] = x[r] + input[r];
    if (family == SALSALAB_SALSA)
        EACH(r, 4) rows[r] = pick(z[r], z[(r + 3) % 4], z[(r + 2) % 4], z[(r + 1) % 4]);
    EACH(pass, LANES / 8) deal_groups(rows);
    EACH(r, 4) VEC_AT(stream + sizeof(vec) * r) = rows[r];
}

/* No batch or one, and then up to sets * LANES / 4 blocks, from skip blocks further on. */
INLINE void xor_in_rows(salsalab_family family, int batches, int sets, const uint8_t block[64],
                        size_t skip, unsigned rounds, size_t length, const uint8_t *in,
                        uint8_t *out) {
    vec input[1][16], x[1][16], row_input[2][4], rows[2][16];
    input_in_lanes(family, batches, block, skip, x);
    EACH(i, sets) {
        input_in_rows(family, block, skip + LANES * batches + LANES / 4 * i, row_input[i]);
        EACH(r, 4) rows[i][r] = row_input[i][r];
    }
    for (unsigned done = 0; done < rounds; done += 2) {
        doubleround_in_rows(family, sets, rows);
        doubleround(family, batches, x);
    }
    _Alignas(vec) uint8_t stream[BATCH_BYTES / 2];
    EACH(i, sets) stream_from_rows(family, rows[i], row_input[i], stream + BATCH_BYTES / 4 * i);
    if (batches) {
        __asm__("" : "+r"(block)); /* reading it again is quicker than having kept it */
        input_in_lanes(family, batches, block, skip, input);
        EACH(w, 16) x[0][w] += input[0][w];
        xor_lanes(x[0], in, out);
        length -= BATCH_BYTES, in += BATCH_BYTES, out += BATCH_BYTES;
    }
    xor_short(length, in, stream, out);
}

/* Where each vector step takes two cycles, that chain is slower than scalar code. */
static void stream_of_one_block(salsalab_family family, const uint8_t block[64], size_t skip,
                                unsigned rounds, uint8_t *stream) {
    uint8_t later[64], *counter = later + 4 * counter_word(family);
    memcpy(later, block, 64);
    store32(counter, load32(counter) + (uint32_t)skip);
    xor_kernel *scalar = family == SALSALAB_SALSA ? salsalab_salsa_scalar : salsalab_chacha_scalar;
    scalar(later, rounds, 64, ZEROS, stream);
}
