#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x20, NORMAL_END = 0x20026 };

extern uint32_t data_source[], data_start[], data_end[], bss_end[], stack_top[];
int main(void);

int32_t board_semihost(int32_t operation, const void *argument)
{
    int32_t result;
    __asm__ volatile("mov r0, %1\n mov r1, %2\n bkpt 0xab\n mov %0, r0"
                     : "=r"(result)
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
    return result;
}

void board_print(const char *text)
{
    board_semihost(WRITE_TEXT, text);
}

void board_print_number(int32_t value, int decimals)
{
    char text[24], *first = text + sizeof text;
    uint32_t size = value < 0 ? 0 - (uint32_t)value : (uint32_t)value;
    *--first = '\0';
    for (int place = 0; size || place <= decimals; place++, size /= 10) {
        if (place == decimals && place > 0)
            *--first = '.';
        *--first = (char)('0' + size % 10);
    }
    if (value < 0)
        *--first = '-';
    board_print(first);
}

static void stop(int32_t status)
{
    const int32_t reason[] = {NORMAL_END, status};
    for (;;)
        board_semihost(EXIT, reason);
}

static void fault(void)
{
    stop(70);
}

void reset(void)
{
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20; /* turns the floating-point unit on */
    __asm__ volatile("dsb\n isb");
#endif
    const uint32_t *from = data_source;
    for (volatile uint32_t *to = data_start; to != bss_end; to++)
        *to = (uintptr_t)to < (uintptr_t)data_end ? *from++ : 0;
    stop(main());
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
