/* Drives on until the ranger finds something near, then turns until the way is clear. A bump backs it off.
 *
 *   avr-gcc -mmcu=atmega328p -Os -nostdlib avoid.c -o avoid.elf && avr-objcopy -O ihex avoid.elf avoid.hex
 */
#include "robot.h"

enum { TRIG = PB0, ECHO = PB1, BUMPER = PB2 };
enum { CRUISE = 130, TURN = 95 };

/* In counts of timer 1. Sound takes 58 us to go a centimetre and back. */
#define MILLISECONDS(n) ((n) * 250u)
#define CENTIMETRES(n) ((n) * 58u / 4)

static void wait(uint16_t counts) {
    for (TCNT1 = 0; TCNT1 < counts;) {}
}

static uint16_t ping(void) {
    wait(MILLISECONDS(30));
    PORTB |= _BV(TRIG);
    wait(4);
    PORTB &= ~_BV(TRIG);
    loop_until_bit_is_set(PINB, ECHO);
    TCNT1 = 0;
    loop_until_bit_is_clear(PINB, ECHO);
    return TCNT1;
}

int main(void) {
    begin();
    DDRB = _BV(TRIG);
    PORTB = _BV(BUMPER);
    for (;;) {
        drive(CRUISE, CRUISE);
        while (ping() > CENTIMETRES(30) && bit_is_set(PINB, BUMPER)) {}
        if (bit_is_clear(PINB, BUMPER)) {
            print(PSTR("bumped\n"));
            drive(-CRUISE, -CRUISE);
            wait(MILLISECONDS(250));
            wait(MILLISECONDS(250));
        }
        print(PSTR("turning\n"));
        drive(-TURN, TURN);
        while (ping() < CENTIMETRES(50)) {}
        wait(MILLISECONDS(250));
    }
}
