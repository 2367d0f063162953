/* Feeds rows to subject() on the host or an emulated board. Each row is INPUTS values of type
 * VALUE; each answer is the class, the ticks and the stack used (32 bits each), and OUTPUTS values.
 */
#include <stddef.h>
#include <stdint.h>

int subject(const VALUE *in, VALUE *out);

static VALUE in[INPUTS], out[OUTPUTS];
static int32_t answer[3];

#if defined(__AVR__)
/* avr_runner.c stands behind these registers, and takes the measurements itself. */
#include <avr/io.h>

static int receive(void *bytes, size_t count)
{
    for (uint8_t *byte = bytes; count--;)
        *byte++ = GPIOR0;
    return 1;
}

static void send(const void *bytes, size_t count)
{
    for (const uint8_t *byte = bytes; count--;)
        GPIOR0 = *byte++;
}

static void predict(void)
{
    GPIOR1 = 1;
    answer[0] = subject(in, out);
    GPIOR1 = 0;
    receive(answer + 1, 2 * sizeof *answer);
}

#elif defined(__riscv) || (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M')
#include "board.h"

enum { OPEN = 1, WRITE = 5, READ = 6, PAINT = 0x5a17c3e9, TICKS = 0xffffff };
extern uint32_t bss_end[];

static int transfer(int32_t operation, const void *bytes, size_t count)
{
    static const uintptr_t names[2][3] = {{(uintptr_t) "rows", 1, 4},
                                          {(uintptr_t) "answers", 5, 7}};
    static int32_t files[2];
    int32_t *file = &files[operation == WRITE];
    if (!*file)
        *file = board_semihost(OPEN, names[operation == WRITE]);
    const uintptr_t request[] = {(uintptr_t)*file, (uintptr_t)bytes, count};
    return board_semihost(operation, request) == 0;
}

#define receive(bytes, count) transfer(READ, bytes, count)
#define send(bytes, count) transfer(WRITE, bytes, count)

static void predict(void)
{
    volatile uint32_t *top, *word;
#ifdef __riscv
    uint32_t start, end;
    __asm__ volatile("mv %0, sp" : "=r"(top));
    for (word = bss_end; word < top; word++)
        *word = PAINT;
    __asm__ volatile("rdinstret %0" : "=r"(start));
    answer[0] = subject(in, out);
    __asm__ volatile("rdinstret %0" : "=r"(end));
    answer[1] = (int32_t)(end - start);
#else
    volatile uint32_t *systick = (volatile uint32_t *)0xe000e010;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = bss_end; word < top; word++)
        *word = PAINT;
    systick[1] = TICKS;
    systick[0] = 5; /* on, from the processor's clock */
    uint32_t start = systick[2];
    answer[0] = subject(in, out);
    answer[1] = (int32_t)((start - systick[2]) & TICKS);
#endif
    for (word = bss_end; word < top && *word == PAINT;)
        word++;
    answer[2] = 4 * (top - word);
}

#else
#include <stdio.h>

#define receive(bytes, count) (fread(bytes, count, 1, stdin) == 1)
#define send(bytes, count) fwrite(bytes, count, 1, stdout)

static void predict(void)
{
    answer[0] = subject(in, out);
}
#endif

int main(void)
{
    while (receive(in, sizeof in)) {
        predict();
        send(answer, sizeof answer);
        send(out, sizeof out);
    }
    return 0;
}
