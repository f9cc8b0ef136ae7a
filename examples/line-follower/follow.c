/* Steers in proportion to the difference between two sensors that sit over the edges of the tape.
 *
 *   avr-gcc -mmcu=atmega328p -Os -nostdlib follow.c -o follow.elf && avr-objcopy -O ihex follow.elf follow.hex
 */
#include "robot.h"

enum { LEFT_EYE, RIGHT_EYE, GAIN_KNOB };
enum { CRUISE = 85, SAMPLES = 128, WHITE = 760, PATIENCE = 50000 /* 0.2 s */ };

static int16_t measure(uint8_t input) {
    ADMUX = _BV(REFS0) | input;
    ADCSRA = _BV(ADEN) | _BV(ADSC) | 7;
    loop_until_bit_is_clear(ADCSRA, ADSC);
    return ADC;
}

int main(void) {
    begin();
    print(PSTR("following\n"));
    while (TCNT1 < PATIENCE) {
        /* A darker surface gives a higher voltage. A mean over 27 ms smooths it, and delays it. */
        uint16_t left = 0, right = 0;
        for (uint8_t sample = 0; sample < SAMPLES; sample++) {
            left += measure(LEFT_EYE) / 2;
            right += measure(RIGHT_EYE) / 2;
        }
        left /= SAMPLES / 2;
        right /= SAMPLES / 2;
        int16_t steer = (int16_t)(left - right) / 4 * (measure(GAIN_KNOB) / 8) / 16;
        drive(steer < CRUISE ? CRUISE - steer : 0, -steer < CRUISE ? CRUISE + steer : 0);
        if (left > WHITE || right > WHITE) TCNT1 = 0;
    }
    drive(0, 0);
    print(PSTR("lost the line\n"));
    for (;;) {}
}
