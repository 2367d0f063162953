# Builds main.c for a Cortex-M, and runs it under QEMU. BOARD is one of QEMU's names below.
BOARD ?= microbit
CPU_microbit = -mcpu=cortex-m0
CPU_mps2-an385 = -mcpu=cortex-m3
CPU_mps2-an386 = -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
SUPPORT := $(dir $(lastword $(MAKEFILE_LIST)))

run: $(BOARD).elf
	qemu-system-arm -M $(BOARD) -display none -monitor none -serial none -chardev file,id=out,path=/dev/stdout,append=on -semihosting-config enable=on,chardev=out -kernel $<

$(BOARD).elf: main.c $(SUPPORT)board.c $(HEADERS)
	arm-none-eabi-gcc $(CPU_$(BOARD)) -mthumb -std=c99 -Os -Wall -Wextra -Werror -I$(SUPPORT) \
	    -ffunction-sections -Wl,--gc-sections -nostartfiles --specs=nano.specs \
	    -T $(SUPPORT)board.ld main.c $(SUPPORT)board.c -lm -o $@

.PHONY: run
