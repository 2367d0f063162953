/* The serial port of a BBC micro:bit (an nRF51), with frames as SLIP (RFC 1055) marks them. */
#ifndef SERIAL_H
#define SERIAL_H

#include <stddef.h>
#include <stdint.h>

void serial_start(void);
void serial_print(const char *text);

/* Waits for the end of a frame, and returns its length. Bytes past `room` are counted and dropped.
 */
size_t serial_receive(uint8_t *frame, size_t room);

#endif
