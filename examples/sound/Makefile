# From made-up WAV files to firmware. Run it in an empty folder:
#   make -f examples/sound/Makefile [model.h | cortex-m0]
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SLIMELM ?= slimelm
BOARD := $(HERE)../cortex-m

cortex-m0: cortex-m0.elf
	qemu-system-arm -M microbit -display none -monitor none -serial none -kernel $< \
	    -chardev file,id=out,path=/dev/stdout,append=on -semihosting-config enable=on,chardev=out

sounds: $(HERE)record.c $(HERE)whistles.h
	$(CC) $< -o record && mkdir -p sounds && ./record

whistles.json: | sounds
	$(SLIMELM) train sounds --name-pattern '{class}_{group}_*' --window 1s -o $@

model.h: whistles.json
	$(SLIMELM) export $< -o $@ --precision int8 --self-test --force

cortex-m0.elf: $(HERE)main.c $(HERE)whistles.h model.h
	arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -std=c99 -Os -Wall -Wextra -Werror -I. -I$(BOARD) \
	    -ffunction-sections -Wl,--gc-sections -nostartfiles --specs=nano.specs \
	    -T $(BOARD)/board.ld $< $(BOARD)/board.c -o $@

.PHONY: cortex-m0
.DELETE_ON_ERROR:
