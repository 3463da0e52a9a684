/* The host's side of observing.h. It writes the records that ../trace.py reads. */
#include <signal.h>

enum { XOR = 1, SMALL = 1 << 16, DEPTH = 12, MOST_LANES = 16 };
static FILE *log_file;
static long events_left, patience; /* a key that is taken for a length would never end */
static int stops_when_full, depth, logged; /* the first events show how far it gets, so all count */
static uint32_t callers[DEPTH];

static int enter(int kind, unsigned line, unsigned spelt) {
    (void)kind, (void)spelt;
    if (depth < DEPTH) callers[depth] = line;
    return depth++;
}

static void leave(int earlier) { depth = earlier; }

/* A number serves every lane. */
static uint32_t lane(const void *data, int size, int i) {
    uint32_t word = 0;
    memcpy(&word, (const char *)data + (size > 8 ? 4 * i : 0), size < 4 ? (size_t)size : 4);
    return word;
}

static void note(int kind, unsigned line, unsigned spelt, const void *a, int a_size, const void *b,
                 int b_size, const void *result, int size) {
    if (!events_left && --patience == 0) exit(0);
    for (int i = 0; i < (size > 8 ? size / 4 : 1) && i < MOST_LANES && events_left > 0; i++) {
        uint32_t record[4 + DEPTH] = {(uint32_t)kind, lane(a, a_size, i), lane(b, b_size, i),
                                      lane(result, size, i)};
        if (kind != XOR && logged++ >= 100 && (record[1] | record[2] | record[3]) < SMALL) continue;
        int count = depth < DEPTH - 2 ? depth : DEPTH - 2;
        memcpy(record + 4, callers, 4 * (size_t)count);
        record[4 + count] = line;
        record[5 + count] = spelt == line ? 0 : spelt;
        fwrite(record, sizeof record, 1, log_file);
        if (--events_left == 0 && stops_when_full) exit(0);
    }
}

static void save_log(int signal_number) {
    fflush(log_file);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void start_log(void *library, long events, int is_main) {
    struct { __typeof__(note) *note; __typeof__(enter) *enter; __typeof__(leave) *leave; } *host =
        symbol(library, "salsalab_host");
    if (!host) return;
    host->note = note, host->enter = enter, host->leave = leave;
    log_file = fopen("salsalab.trace", "wb");
    events_left = log_file ? events : 0, stops_when_full = is_main, depth = logged = 0;
    patience = 5000000;
    signal(SIGSEGV, save_log), signal(SIGABRT, save_log);
}

static void end_log(void) {
    if (log_file) fclose(log_file);
    log_file = NULL, events_left = 0;
}
