/* Runs a raw flash image on simavr for a number of instructions.
 * After each it writes the cycle count, the program counter, SREG, SP and the registers; at the end, the RAM. */
#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    static uint8_t flash[32768];
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    FILE *image = count == 4 ? fopen(arguments[1], "rb") : NULL;
    FILE *trace = count == 4 ? fopen(arguments[2], "wb") : NULL;
    if (!avr || !image || !trace) return 1;
    avr_init(avr);
    avr_loadcode(avr, flash, fread(flash, 1, sizeof flash, image), 0);
    memset(avr->data, 0, 32);
    for (long step = atol(arguments[3]); step > 0; step--) {
        uint8_t sreg;
        avr_run(avr);
        READ_SREG_INTO(avr, sreg);
        uint8_t row[] = {avr->cycle, avr->cycle >> 8, avr->pc, avr->pc >> 8, sreg, avr->data[0x5D], avr->data[0x5E]};
        fwrite(row, 1, sizeof row, trace);
        fwrite(avr->data, 1, 32, trace);
    }
    fwrite(avr->data + 0x100, 1, 2048, trace);
    return fclose(trace);
}
