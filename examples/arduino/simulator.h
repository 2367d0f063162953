/* As much of Arduino.h as the sketch needs, so that it builds with avr-gcc alone. The Arduino IDE
 * does not read this file. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>

static struct {
    void begin(long baud)
    {
        UCSR0A = 1 << U2X0;
        UBRR0 = (F_CPU / 4 / baud - 1) / 2;
        UCSR0B = 1 << TXEN0;
    }
    void print(const char *text)
    {
        for (; *text; text++) {
            loop_until_bit_is_set(UCSR0A, UDRE0);
            UDR0 = *text;
        }
    }
    void println(const char *text)
    {
        print(text);
        print("\n");
    }
    void println(float value, int decimals)
    {
        char text[48];
        println(dtostrf(value, 0, decimals, text));
    }
} Serial;

void setup();
void loop();

int main()
{
    setup();
    for (int turn = 0; turn < 100; turn++)
        loop();
    cli(); /* sleeping with interrupts off ends simavr */
    sleep_mode();
}
