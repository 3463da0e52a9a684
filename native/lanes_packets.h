/* Many short packets; a part of lanes.h. A 40-byte packet cannot fill sixteen lanes, but sixteen
 * packets can: here each lane has its own key and nonce, and all share the counter. */

/* In each lane, the word that lies stride bytes after the last lane's. */
INLINE vec gather(const uint8_t *first, size_t stride) {
    vec words = {0};
    EACH(lane, LANES) words[lane] = load32(first + stride * lane);
    return words;
}

/* Spreads 16 bytes of each lane's key over four vectors: xor_lanes' shuffles, backwards. */
INLINE void gather_half_keys(vec x[4], const uint8_t *keys) {
#define KEY_GROUP(g) KEY_WORD(g, 0), KEY_WORD(g, 1), KEY_WORD(g, 2), KEY_WORD(g, 3)
#define KEY_WORD(g, w) (*(const group *)(keys + 32 * (g + j)))[w]
    EACH(j, 4) x[j] = (vec){EACH_GROUP(KEY_GROUP)};
    transpose_inside_groups(x);
}

INLINE void gather_secrets(salsalab_family family, vec x[16], packet_batch p, size_t first) {
    const uint8_t *nonces = p.nonces + p.nonce_size * first;
    gather_half_keys(x + key_word(family, 0), p.keys + 32 * first);
    gather_half_keys(x + key_word(family, 4), p.keys + 32 * first + 16);
    const uint8_t *last_eight = nonces + p.nonce_size - 8;
    EACH(w, 2) x[nonce_word(family, 8) + w] = gather(last_eight + 4 * w, p.nonce_size);
    if (family == SALSALAB_CHACHA && p.nonce_size == 12)
        x[nonce_word(family, 12)] = gather(nonces, 12);
}

INLINE size_t xor_packets(salsalab_family family, int batches, packet_batch p) {
    const size_t lanes = (size_t)batches * LANES;
    _Alignas(vec) uint8_t stream[2 * BATCH_BYTES];
    vec input[2][16], x[2][16];
    salsalab_input_block(family, stream, ZEROS, 32, ZEROS, 8, 0); /* for its constants */
    EACH(i, batches) EACH(w, 16) input[i][w] = in_every_lane(stream, w);

    size_t first = 0;
    for (; p.count - first >= lanes; first += lanes) {
        EACH(i, batches) gather_secrets(family, input[i], p, first + LANES * i);
        for (size_t done = 0; done < p.length; done += 64) {
            EACH(i, batches) input[i][counter_word(family)] = (uint32_t)(done / 64) + (vec){0};
            core(family, batches, x, input, p.rounds);
            EACH(i, batches) xor_lanes(x[i], ZEROS, stream + BATCH_BYTES * i);
            size_t n = p.length - done < 64 ? p.length - done : 64;
            for (size_t lane = 0; lane < lanes; lane++) {
                size_t at = p.length * (first + lane) + done;
                xor_short(n, p.in + at, stream + 64 * lane, p.out + at);
            }
        }
    }
    return first;
}

TARGET size_t KERNEL(packets)(salsalab_family family, const packet_batch *packets) {
    const int batches = LANES == 16 ? 2 : 1;
    if (packets->length > 4 * BATCH_BYTES)
        return 0;
    return family == SALSALAB_SALSA ? xor_packets(SALSALAB_SALSA, batches, *packets)
                                    : xor_packets(SALSALAB_CHACHA, batches, *packets);
}
