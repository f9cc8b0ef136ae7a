/* Start-up, the serial port and the H-bridge, on the bare chip: nothing is linked in, and nothing may be global. */
#include <avr/io.h>
#include <avr/pgmspace.h>

__attribute__((naked, used, section(".vectors"))) static void reset(void) { __asm__("clr r1\n jmp main"); }

static void begin(void) {
    UBRR0 = 8; /* 115200 baud, near enough */
    UCSR0B = _BV(TXEN0);
    DDRD = _BV(2) | _BV(3) | _BV(4) | _BV(5) | _BV(6) | _BV(7);
    TCCR0A = _BV(COM0A1) | _BV(COM0B1) | _BV(WGM00); /* phase-correct PWM on D5 and D6 */
    TCCR0B = _BV(CS01) | _BV(CS00);                  /* at 490 Hz */
    TCCR1B = _BV(CS11) | _BV(CS10);                  /* TCNT1 counts every 4 us */
}

/* Takes a PSTR. */
static void print(const char *text) {
    for (char character; (character = pgm_read_byte(text)); text++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = character;
    }
}

static uint8_t duty(int16_t power) { return power > 255 || power < -255 ? 255 : power < 0 ? -power : power; }

/* Each from -255 to 255. */
static void drive(int16_t left, int16_t right) {
    PORTD = (left < 0 ? _BV(3) : _BV(2)) | (right < 0 ? _BV(7) : _BV(4));
    OCR0B = duty(left);
    OCR0A = duty(right);
}
