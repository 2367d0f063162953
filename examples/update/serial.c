#include "serial.h"

#define UART(offset) (((volatile uint32_t *)0x40002000)[(offset) / 4])

enum { START_RX = 0x000, START_TX = 0x008, RX_READY = 0x108, TX_READY = 0x11c, ENABLE = 0x500 };
enum { TX_PIN = 0x50c, RX_PIN = 0x514, RX_DATA = 0x518, TX_DATA = 0x51c, BAUD_RATE = 0x524 };
enum { END = 0xc0, ESCAPE = 0xdb, ESCAPED_END = 0xdc };

void serial_start(void)
{
    UART(ENABLE) = 4;
    UART(TX_PIN) = 24;
    UART(RX_PIN) = 25;
    UART(BAUD_RATE) = 0x01d7e000; /* 115200 */
    UART(START_RX) = 1;
    UART(START_TX) = 1;
}

void serial_print(const char *text)
{
    for (; *text; text++) {
        UART(TX_READY) = 0;
        UART(TX_DATA) = (uint8_t)*text;
        while (!UART(TX_READY)) {
        }
    }
}

static uint8_t receive_byte(void)
{
    while (!UART(RX_READY)) {
    }
    UART(RX_READY) = 0;
    return (uint8_t)UART(RX_DATA);
}

size_t serial_receive(uint8_t *frame, size_t room)
{
    size_t length = 0;
    for (uint8_t byte, last = 0; (byte = receive_byte()) != END; last = byte) {
        if (byte == ESCAPE)
            continue;
        if (length < room)
            frame[length] = last != ESCAPE ? byte : byte == ESCAPED_END ? END : ESCAPE;
        length++;
    }
    return length;
}
