/* The program that speaks the protocol of ../program.py for C code: host LIBRARY.
 *
 * The forms of an argument:
 *   integer          a number                     bytes, odd   an array; one at an odd address
 *   text             an array that ends in zero   blank        an array of this size, to be written
 *   file             the FILE of this name        same         the argument with this number
 *   context          zeroed memory, for all steps returned     what the first step returned
 *   argv             these strings, each ending in zero
 * A call of `has` asks whether its next word names a function.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host_system.h"

#include "host_log.h"

/* The sanitizer names the line that touches a guard. Without it, as for assembly, we can still
 * see afterwards that a guard was written. */
#ifdef SANITIZED
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, size) (void)0
#endif

enum { GUARD = 4096, UNWRITTEN = 0xa5, CONTEXT_SIZE = 1 << 16, STEPS = 16, ARGUMENTS = 8 };

/* Pointers and integers travel alike, and a function ignores arguments beyond its own. */
typedef uintptr_t arg;
typedef void *function(arg, arg, arg, arg, arg, arg, arg, arg);
typedef struct { uint8_t *allocated, *data, *original, guard; size_t size, end; } buffer;
static struct step {
    function *call;
    int count, borrows[ARGUMENTS]; /* 1 for what was returned; -1 - n for argument n */
    arg values[ARGUMENTS];
    buffer buffers[ARGUMENTS];
    uint8_t *returned;
} steps[STEPS];
static int step_count;
static buffer context;
static void *library;
static FILE *replies;

static void *find(const char *name) {
    char pointer[300];
    snprintf(pointer, sizeof pointer, "salsalab_%s", name);
    void **found = symbol(library, pointer);
    return found ? *found : symbol(library, name);
}

static int digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

static void from_hex(uint8_t *to, const char *hex, size_t size) {
    for (size_t i = 0; i < size; i++)
        to[i] = (uint8_t)(digit(hex[2 * i]) << 4 | digit(hex[2 * i + 1]));
}

/* Guards differ between buffers and are never zero, so that copying or xoring them shows. */
static arg make_buffer(buffer *b, size_t size, const char *hex, int fill, int zeros, int offset) {
    static unsigned made;
    size_t whole = size + 3 * GUARD;
    *b = (buffer){.size = size, .end = size + (size_t)zeros, .guard = (uint8_t)(0x31 + made++ % 97)};
    b->allocated = memset(malloc(whole), b->guard, whole);
    b->data = b->allocated + -(uintptr_t)b->allocated % 64 + GUARD + offset;
    memset(b->data, fill, b->end);
    if (hex) from_hex(b->data, hex, size);
    b->original = memcpy(malloc(size + 1), b->data, size);
    ASAN_POISON_MEMORY_REGION(b->data - GUARD, GUARD);
    ASAN_POISON_MEMORY_REGION(b->data + b->end, GUARD);
    return (arg)b->data;
}

/* Returns whether its guards were written. */
static int release(buffer *b) {
    int trespassed = 0;
    if (b->allocated) ASAN_UNPOISON_MEMORY_REGION(b->data - GUARD, b->end + 2 * GUARD);
    for (int i = 0; b->allocated && i < GUARD; i++)
        trespassed |= b->data[-1 - i] != b->guard || b->data[b->end + (size_t)i] != b->guard;
    free(b->allocated), free(b->original);
    *b = (buffer){0};
    return trespassed;
}

static void read_argument(struct step *s, const char *form, const char *hex) {
    static char *argv[ARGUMENTS + 2];
    int i = s->count++;
    size_t size = strlen(hex) / 2;
    uint64_t number = 0;
    buffer *b = &s->buffers[i];
    from_hex((uint8_t *)&number, hex, size < 8 ? size : 8);
    if (!strcmp(form, "integer")) s->values[i] = (arg)number;
    else if (!strcmp(form, "context")) s->values[i] = (arg)context.data;
    else if (!strcmp(form, "returned")) s->borrows[i] = 1;
    else if (!strcmp(form, "same")) s->borrows[i] = -1 - (int)number;
    else if (!strcmp(form, "blank")) s->values[i] = make_buffer(b, number, NULL, UNWRITTEN, 0, 0);
    else s->values[i] = make_buffer(b, size, hex, 0, *form == 't' || *form == 'f', !strcmp(form, "odd"));
    if (!strcmp(form, "file")) {
        s->values[i] = (arg)fopen((char *)b->data, "r+b");
    } else if (!strcmp(form, "argv")) {
        memset(argv, 0, sizeof argv);
        for (size_t at = 0, n = 0; at < size; at += strlen(argv[n++]) + 1)
            argv[n] = strcpy(calloc(GUARD, 1), (char *)b->data + at);
        s->values[i] = (arg)argv;
    }
}

__attribute__((noinline)) void call_submission(void) {
    for (struct step *s = steps; s < steps + step_count; s++) {
        arg *a = s->values;
        for (int i = 0; i < s->count; i++)
            if (s->borrows[i])
                a[i] = s->borrows[i] > 0 ? (arg)steps[0].returned : a[-1 - s->borrows[i]];
        s->returned = s->call(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    }
}

static void repeat(uint64_t loops) {
    while (loops--)
        call_submission();
}

static void send(const uint8_t *data, size_t size) {
    char *hex = calloc(2 * size + 1, 1);
    for (size_t i = 0; data && i < 2 * size; i++)
        hex[i] = "0123456789abcdef"[data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    fputs(hex, replies);
    free(hex);
}

/* `place` is an argument's number, "returned" or "context". */
static void send_place(const char *place, size_t size) {
    fprintf(replies, " %s:", place);
    for (struct step *s = steps; s < steps + step_count; s++) {
        buffer *b = &s->buffers[atoi(place)];
        if (s->call != steps[step_count - 1].call) continue;
        if (*place == 'r' || *place == 'c') send(*place == 'r' ? s->returned : context.data, size);
        else send(b->data, b->size);
    }
}

static void serve(char *word) {
    char *want = "";
    size_t size = 0;
    long events = 0;
    uint64_t times = 1;
    int is_main = 0, trespassed = 0, process = getpid();
    memset(steps, 0, sizeof steps);
    step_count = 0;
    make_buffer(&context, CONTEXT_SIZE, NULL, 0, 0, 0); /* only its header knows the true size */
    for (char *colon; word; word = strtok(NULL, " \n")) {
        if (!strncmp(word, "@want=", 6)) want = word + 6;
        else if (!strncmp(word, "@size=", 6)) size = strtoull(word + 6, NULL, 10);
        else if (!strncmp(word, "@observe=", 9)) events = atol(word + 9);
        else if (*word == '@' || *word == ';') continue;
        else if (*word <= '9' && *word >= '0') times = strtoull(word, NULL, 10);
        else if ((colon = strchr(word, ':'))) *colon = 0, read_argument(&steps[step_count - 1], word, colon + 1);
        else is_main = !strcmp(word, "main"), steps[step_count++].call = (function *)find(word);
    }
    /* The position in its input shows whether the code reads more than was typed. */
    if (!freopen("salsalab.typed", "a+b", stdin)) exit(4);
    int is_empty = fseek(stdin, 0, SEEK_END) || !ftell(stdin);
    if (is_empty) fputc('\n', stdin);
    rewind(stdin);
    start_log(library, events, is_main);
    double seconds = timed(repeat, times);
    if (getpid() != process) _exit(0); /* the code has forked, and one answer is enough */
    end_log();
    fflush(NULL);

    struct step *last = &steps[step_count - 1];
    fprintf(replies, "= seconds=%g asked=%d", seconds, is_empty && ftell(stdin) > 0);
    for (char *place = strtok(want, ","); place; place = strtok(NULL, ","))
        send_place(place, size);
    fputs(" changed=", replies);
    for (buffer *b = last->buffers; b < last->buffers + last->count; b++)
        if (b->data && memcmp(b->data, b->original, b->size)) fprintf(replies, "%d", (int)(b - last->buffers));
    for (struct step *s = steps; s <= last; s++)
        for (int i = 0; i < s->count; i++)
            trespassed |= release(&s->buffers[i]);
    release(&context);
    fprintf(replies, " trespassed=%d", trespassed);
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
    /* The protocol moves aside, so that the code may print and read as it likes. */
    FILE *requests = fdopen(dup(0), "r");
    replies = fdopen(dup(1), "w");
    setvbuf(requests, NULL, _IOFBF, 1 << 20), setvbuf(replies, NULL, _IOFBF, 1 << 20);
    dup2(2, 1);
    if (!(library = load_library(argv[1]))) return 3;
    start_log(library, 0, 0);
    end_log();
    void *set_up;
    if ((set_up = find("ECRYPT_init")) || (set_up = find("sodium_init"))) ((void (*)(void))set_up)();
    for (char *line; (line = read_line(requests)); fputc('\n', replies), fflush(replies)) {
        char *word = strtok(line, " ");
        if (!strcmp(word, "has")) fprintf(replies, "= %d", find(strtok(NULL, " \n")) != NULL);
        else serve(word);
    }
    return 0;
}
