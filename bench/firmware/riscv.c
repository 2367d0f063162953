/* QEMU's `virt` board with a 32-bit RISC-V, as much of examples/cortex-m/board.h as the harness
 * needs. */
#include "board.h"

enum { EXIT = 0x20, NORMAL_END = 0x20026 };

int main(void);

/* The three instructions must be uncompressed, and in one page. */
__asm__(".text\n .balign 16\n .global board_semihost\n .option push\n .option norvc\n"
        "board_semihost: slli x0, x0, 0x1f\n ebreak\n srai x0, x0, 7\n ret\n .option pop\n"
        ".section .vectors, \"ax\"\n .global reset\n reset: la sp, stack_top\n j start\n .text");

/* QEMU loads the data and clears the rest. */
__attribute__((used)) static void start(void)
{
    const int32_t reason[] = {NORMAL_END, main()};
    for (;;)
        board_semihost(EXIT, reason);
}
