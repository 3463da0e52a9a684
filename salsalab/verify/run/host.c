/* The program that speaks the protocol for C code: host LIBRARY.
 *
 * Beside `crypt` it takes `has NAME`, `watch` and `use PLAN`. A plan is words:
 *   :name  starts a step, a call of that function     #12  a number as its next argument
 *   K N M O C X S  a buffer as its next argument       H    the second half of the key
 *   R      what the first step returned                =O   where the result is (or =M, =X, =R)
 *   %hex   what S, the constants, holds
 *   +      every buffer ends in a zero, as a string does
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host_system.h"

/* The sanitizer names the line that touches a guard. Without it, as for assembly, we can still
 * see afterwards that a guard was written. */
#ifdef SANITIZED
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, size) (void)0
#endif

enum { KEY, NONCE, MESSAGE, OUTPUT, COUNTER, STATE, CONSTANTS, BUFFERS };
enum { GUARD = 4096, UNWRITTEN = 0xa5, CONTEXT_SIZE = 1 << 16, STEPS = 16, ARGUMENTS = 8 };
static const char letters[] = "KNMOCXS";
static const char *const names[] = {"key", "nonce", "message", "output", "counter", "context",
                                    "constants"};

/* Pointers and integers travel alike, and a function ignores arguments beyond its own. */
typedef uintptr_t arg;
typedef void *function(arg, arg, arg, arg, arg, arg, arg, arg);
static struct { function *call; int count; char kinds[ARGUMENTS]; arg values[ARGUMENTS]; } steps[STEPS];
static int step_count, terminated, watching;
static char result, constants[129];

static void *library;
static FILE *replies;
static uint8_t *allocated[BUFFERS], *buffers[BUFFERS], *originals[BUFFERS];
static uint8_t *first_returned, *last_returned;
static size_t sizes[BUFFERS];

static void *find(const char *name) {
    char pointer[300];
    snprintf(pointer, sizeof pointer, "salsalab_%s", name);
    void **found = symbol(library, pointer);
    return found ? *found : symbol(library, name);
}

static void read_plan(void) {
    memset(steps, 0, sizeof steps);
    step_count = terminated = 0;
    for (char *word; (word = strtok(NULL, " \n"));) {
        if (*word == '=') result = word[1];
        else if (*word == '%') snprintf(constants, sizeof constants, "%s", word + 1);
        else if (*word == '+') terminated = 1;
        else if (*word == ':') steps[step_count++].call = (function *)find(word + 1);
        else {
            int at = steps[step_count - 1].count++;
            steps[step_count - 1].kinds[at] = *word;
            steps[step_count - 1].values[at] = strtoull(word + 1, NULL, 10);
        }
    }
}

static uint8_t *place(char letter) {
    if (letter == 'H') return buffers[KEY] + sizes[KEY] / 2;
    return buffers[strchr(letters, letter) - letters];
}

/* Code built with -fsanitize-coverage=trace-pc calls this between any two branches. It reports
 * each word of the stack and the context that has changed, as PLACE:VALUE, and then a comma. */
enum { WATCHED = 1 << 14, MOST_CHANGES = 200000 };
static uint32_t *stack_top, last_seen[3][WATCHED];

static void report_changes(int region, const uint32_t *end, long count) {
    for (long i = count < WATCHED ? count : WATCHED - 1; i > 0 && watching < MOST_CHANGES; i--)
        if (end[-i] != last_seen[region][i]) {
            fprintf(replies, " %lx:%x", (region + 1L) * WATCHED - i, last_seen[region][i] = end[-i]);
            watching++;
        }
}

static void watch_a_step(void) {
    int before = watching;
    if (!watching) return;
    report_changes(0, stack_top, stack_top - (uint32_t *)__builtin_frame_address(0));
    report_changes(1, (uint32_t *)buffers[STATE] + 256, 256);
    if (first_returned && steps[step_count - 1].kinds[0] == 'R')
        report_changes(2, (uint32_t *)first_returned + 64, 64);
    if (watching > before) fputc(',', replies);
}

__attribute__((noinline)) void call_submission(void) {
    stack_top = __builtin_frame_address(0);
    first_returned = NULL;
    for (int s = 0; s < step_count; s++) {
        arg *a = steps[s].values;
        for (int i = 0; s && i < steps[s].count; i++)
            if (steps[s].kinds[i] == 'R') a[i] = (arg)first_returned;
        last_returned = steps[s].call(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
        if (s == 0) first_returned = last_returned;
    }
}

static void repeat(uint64_t loops) {
    while (loops--)
        call_submission();
}

/* Differs between buffers and is never zero, so that copying or xoring guards shows. */
static uint8_t guard_byte(int b) { return (uint8_t)(0x31 + 0x13 * b); }

static int digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

/* A buffer with a guard zone on each side, filled from hex if there is any. */
static void make_buffer(int b, size_t size, const char *hex) {
    size_t whole = (size + 3 * GUARD) / GUARD * GUARD;
    free(allocated[b]);
    free(originals[b]);
    allocated[b] = memset(malloc(whole + 64), guard_byte(b), whole + 64);
    buffers[b] = allocated[b] + -(uintptr_t)allocated[b] % 64 + GUARD; /* aligned for any vector */
    memset(buffers[b], 0, size + terminated);
    memset(buffers[b], b == OUTPUT ? UNWRITTEN : 0, size);
    for (size_t i = 0; hex && i < size; i++)
        buffers[b][i] = (uint8_t)(digit(hex[2 * i]) << 4 | digit(hex[2 * i + 1]));
    originals[b] = memcpy(malloc(size + 1), buffers[b], sizes[b] = size);
    ASAN_POISON_MEMORY_REGION(buffers[b] - GUARD, GUARD);
    ASAN_POISON_MEMORY_REGION(buffers[b] + size + terminated, whole - GUARD - size - terminated);
}

static uint64_t read_request(void) {
    char *key = strtok(NULL, " "), *nonce = strtok(NULL, " ");
    uint64_t counter = strtoull(strtok(NULL, " "), NULL, 10);
    char *message = strtok(NULL, " ");
    make_buffer(KEY, strlen(key) / 2, key);
    make_buffer(NONCE, strlen(nonce) / 2, nonce);
    make_buffer(MESSAGE, strlen(message) / 2, message);
    make_buffer(OUTPUT, sizes[MESSAGE], NULL);
    make_buffer(STATE, CONTEXT_SIZE, NULL); /* only its own header knows the true size */
    make_buffer(CONSTANTS, strlen(constants) / 2, constants);
    make_buffer(COUNTER, sizeof counter, NULL);
    memcpy(buffers[COUNTER], &counter, sizeof counter);
    for (int s = 0; s < step_count; s++)
        for (int i = 0; i < steps[s].count; i++)
            if (!strchr("#R", steps[s].kinds[i])) steps[s].values[i] = (arg)place(steps[s].kinds[i]);
    return strtoull(strtok(NULL, " \n"), NULL, 10);
}

static const char *trespassed(void) {
    const char *found = NULL;
    for (int b = 0; b < BUFFERS; b++) {
        uint8_t *before = buffers[b] - GUARD, *after = buffers[b] + sizes[b] + terminated;
        ASAN_UNPOISON_MEMORY_REGION(before, sizes[b] + terminated + 2 * GUARD);
        for (int i = 0; i < GUARD; i++)
            if (before[i] != guard_byte(b) || after[i] != guard_byte(b)) found = names[b];
    }
    return found;
}

static void reply(double seconds) {
    const uint8_t *data = result == 'R' ? last_returned : place(result);
    const char *buffer = trespassed(), *changed = "";
    size_t size = sizes[MESSAGE];
    if (lseek(0, 0, SEEK_CUR) > 0) {
        fputs("! [waits-for-input] read from standard input", replies);
    } else if (buffer) {
        fprintf(replies, "! [out-of-bounds] wrote outside its %s", buffer);
    } else if (!data && size) {
        fputs("! [result] returned NULL", replies);
    } else {
        char *hex = calloc(2 * size + 1, 1);
        for (size_t i = 0; i < 2 * size; i++)
            hex[i] = "0123456789abcdef"[data[i / 2] >> (i % 2 ? 0 : 4) & 15];
        for (int b = KEY; b <= MESSAGE; b++)
            if (buffers[b] != data && memcmp(buffers[b], originals[b], sizes[b])) changed = names[b];
        fprintf(replies, "= %s seconds=%g changed=%s", hex, seconds, changed);
        free(hex);
    }
}

/* The next line, of any length, or NULL at the end. */
static char *read_line(FILE *file) {
    static char *line;
    static size_t room;
    for (size_t used = 0; !used || line[used - 1] != '\n'; used += strlen(line + used)) {
        if (room - used < 2) line = realloc(line, room = 2 * room + 4096);
        if (!fgets(line + used, (int)(room - used), file)) return NULL;
    }
    return line;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    /* The protocol moves aside. The code's input is a file, whose position shows if it reads. */
    FILE *requests = fdopen(dup(0), "r"), *typed = temporary_file();
    replies = fdopen(dup(1), "w");
    setvbuf(requests, NULL, _IOFBF, 1 << 20), setvbuf(replies, NULL, _IOFBF, 1 << 20);
    fputc('\n', typed);
    rewind(typed);
    dup2(fileno(typed), 0);
    dup2(2, 1);
    if (!(library = load_library(argv[1]))) return 3;
    void (**watcher)(void) = symbol(library, "salsalab_watcher");
    if (watcher) *watcher = watch_a_step;
    void *set_up;
    if ((set_up = find("ECRYPT_init")) || (set_up = find("sodium_init"))) ((void (*)(void))set_up)();

    int process = getpid();
    for (char *line; (line = read_line(requests)); fflush(replies)) {
        const char *verb = strtok(line, " ");
        if (!strcmp(verb, "use")) {
            read_plan();
            continue;
        }
        if (!strcmp(verb, "has")) {
            fprintf(replies, "= %d", find(strtok(NULL, " \n")) != NULL);
        } else if (!strcmp(verb, "watch")) {
            read_request();
            memset(last_seen, 0, sizeof last_seen);
            fputs("= ", replies);
            watching = 1;
            call_submission();
            watching = 0;
        } else {
            double seconds = timed(repeat, read_request());
            if (getpid() != process) _exit(0); /* the code has forked, and one answer is enough */
            reply(seconds);
        }
        fputc('\n', replies);
    }
    return 0;
}
