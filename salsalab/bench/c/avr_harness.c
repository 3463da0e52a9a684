/* Runs one of the six operations on an AVR and prints its result, cycles and free memory.
 * arduino_run.py writes inputs.h: the arrays named harness_..., and OPERATION. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

#include "salsalab.h"

#include "inputs.h"

enum { PAINT = 0xc5 };
extern uint8_t __heap_start; /* the end of the variables; the stack grows down towards it */
static volatile uint16_t overflows;

ISR(TIMER1_OVF_vect) { overflows++; }

static void put(char c) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = c;
}

/* Each byte is two letters from a to p on a line marked @, apart from the simulator's chatter. */
static void report(const void *data, size_t size) {
    for (const uint8_t *byte = data; size--; byte++)
        put('@'), put('a' + (*byte >> 4)), put('a' + (*byte & 15)), put('\n');
}

#ifdef GUARDED
#include "avr_guards.h"
#else
static uint8_t *const heap_top = &__heap_start;
#endif

int main(void) {
    UCSR0B = _BV(TXEN0);
    /* Whatever paint is left afterwards, the stack never reached. */
    for (volatile uint8_t *place = &__heap_start; (uintptr_t)place < SP; place++)
        *place = PAINT;

    TIMSK1 = _BV(TOIE1);
    sei();
    TCCR1B = _BV(CS10); /* count every cycle */
    int8_t status = (OPERATION);
    cli();
    uint16_t count = TCNT1;
    uint32_t cycles = (uint32_t)(overflows + (TIFR1 & _BV(TOV1) && count < 256)) << 16 | count;

    uint16_t untouched = 0;
    while (heap_top[untouched] == PAINT)
        untouched++;
    report(&cycles, 4), report(&untouched, 2), report(&status, 1);
    report(harness_out, sizeof harness_out);
    sleep_mode(); /* with interrupts off, this ends the simulation */
    return 0;
}
