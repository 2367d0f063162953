/* Runs harness.c on simavr's ATmega328P: avr_runner FIRMWARE < rows > answers.
 *
 * The firmware reads and writes bytes at GPIOR0. It sets GPIOR1 to 1 and back to 0 around a
 * prediction, and the next eight bytes that it reads are the instructions and stack that took. */
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_io.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { GPIOR0 = 0x3e, GPIOR1 = 0x4a };

typedef struct {
    FILE *answers;
    bool ended;
    uint32_t instructions, top, lowest;
    uint64_t report;
    int report_bytes;
} simulation;

static uint32_t stack_pointer(const avr_t *avr)
{
    return avr->data[R_SPL] | (uint32_t)avr->data[R_SPH] << 8;
}

static uint8_t read_byte(avr_t *avr, avr_io_addr_t address, void *user)
{
    (void)avr, (void)address;
    simulation *s = user;
    if (s->report_bytes > 0)
        return (uint8_t)(s->report >> 8 * (8 - s->report_bytes--));
    int byte = getchar();
    s->ended = byte == EOF;
    return (uint8_t)byte;
}

static void write_byte(avr_t *avr, avr_io_addr_t address, uint8_t value, void *user)
{
    simulation *s = user;
    if (address == GPIOR0) {
        putc(value, s->answers);
    } else if (value) {
        s->instructions = 0;
        s->top = s->lowest = stack_pointer(avr);
    } else {
        s->report = s->instructions | (uint64_t)(s->top - s->lowest) << 32;
        s->report_bytes = 8;
    }
}

int main(int argc, char **argv)
{
    static elf_firmware_t firmware;
    simulation s = {.answers = fdopen(dup(STDOUT_FILENO), "wb")};
    dup2(STDERR_FILENO, STDOUT_FILENO); /* simavr prints what it loads */
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    if (argc != 2 || !s.answers || !avr || elf_read_firmware(argv[1], &firmware) || avr_init(avr))
        return 1;
    avr_load_firmware(avr, &firmware);
    avr_register_io_read(avr, GPIOR0, read_byte, &s);
    avr_register_io_write(avr, GPIOR0, write_byte, &s);
    avr_register_io_write(avr, GPIOR1, write_byte, &s);
    for (int steady = 0; !s.ended; s.instructions++) {
        uint32_t before = stack_pointer(avr);
        if (avr_run(avr) != cpu_Running)
            return 1;
        /* A frame sets the pointer's two bytes apart, so a long jump must last to be believed. */
        uint32_t after = stack_pointer(avr);
        steady = after == before ? steady + (steady < 2) : before - after <= 2 ? 2 : 0;
        if (steady == 2 && after < s.lowest)
            s.lowest = after;
    }
    return fclose(s.answers) != 0;
}
