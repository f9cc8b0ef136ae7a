/* Scans a program that matiec has compiled, at 10 ms. Prints the seconds taken and its checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "iec_std_lib.h"
#include "accessor.h"

TIME __CURRENT_TIME;
BOOL __DEBUG;
extern __IEC_DINT_t CELL__CHECKSUM;
void config_init__(void);
void config_run__(unsigned long tick);

int main(int argc, char **argv) {
    long scans = argc > 1 ? atol(argv[1]) : 0;
    struct timespec start, end;
    config_init__();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long scan = 0; scan < scans; scan++) {
        __CURRENT_TIME.tv_sec = scan / 100;
        __CURRENT_TIME.tv_nsec = scan % 100 * 10000000;
        config_run__(scan);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.9f %d\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9, CELL__CHECKSUM.value);
    return 0;
}
