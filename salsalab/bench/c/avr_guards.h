/* The part of avr_harness.c that is for a reader's code: it says why a run could not finish. */
#include <stddef.h>

static uint8_t *heap_top = &__heap_start;

/* The letters are explained in arduino_run.py. */
__attribute__((noreturn)) static void stop(char why) {
    cli();
    SP = RAMEND; /* the old stack may lie among the variables */
    UCSR0B = _BV(TXEN0);
    put('@'), put('!'), put(why), put('\n');
    for (;;)
        sleep_mode();
}

/* The secret key is in place already. Ports disagree on the type of the length, so it is unread. */
int randombytes(void) { return 0; }

/* The linker sends calls of malloc here, so that the heap is not taken for the stack. */
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) {
    uint8_t *block = __real_malloc(size);
    if (!block)
        stop('m');
    if (block + size > heap_top)
        heap_top = block + size;
    return block;
}

__attribute__((destructor)) static void notice_exit(void) { stop('e'); }

__attribute__((constructor)) static void start_guards(void) {
    if (GPIOR0++) /* unlike a variable, this register survives a jump to address 0 */
        stop('r');
#ifdef MAX_CYCLES
    TIMSK0 = _BV(TOIE0);
    TCCR0B = _BV(CS00);
#endif
}

#ifdef MAX_CYCLES
/* Every 256 cycles, which spoils the timing: this is for the trial run only. */
ISR(TIMER0_OVF_vect) {
    if (SP < (uintptr_t)heap_top + 256) /* stop while the variables are still whole */
        stop('m');
    if (overflows > MAX_CYCLES >> 16)
        stop('h');
}
#endif
