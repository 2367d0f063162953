/* A bare Cortex-M that talks to QEMU, or to a debugger, by semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

int32_t board_semihost(int32_t operation, const void *argument);
void board_print(const char *text);

/* Prints value / 10^decimals. */
void board_print_number(int32_t value, int decimals);

#endif
